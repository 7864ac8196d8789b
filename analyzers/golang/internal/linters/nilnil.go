package linters

import "github.com/Antonboom/nilnil/pkg/analyzer"

type nilnilSettings struct {
	OnlyTwo, DetectOpposite bool
	CheckedTypes            []string
}

var nilnilLinter = &Linter{
	Name: "nilnil", Summary: "report returns of neither a value nor an error",
	URL:   "https://github.com/Antonboom/nilnil",
	build: byFlags(nilnilSettings{OnlyTwo: true}, analyzer.New),
}
