package linters

import "github.com/manuelarte/funcorder/analyzer"

type funcorderSettings struct{ Constructor, StructMethod, Alphabetical, Function bool }

var funcorderLinter = &Linter{
	Name: "funcorder", Summary: "check the order of constructors and methods",
	URL:   "https://github.com/manuelarte/funcorder",
	build: byFlags(funcorderSettings{Constructor: true, StructMethod: true}, analyzer.NewAnalyzer),
}
