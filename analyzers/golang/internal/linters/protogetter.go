package linters

import (
	"github.com/ghostiam/protogetter"
	"golang.org/x/tools/go/analysis"
)

var protogetterLinter = &Linter{
	Name: "protogetter", Summary: "report fields of protobuf messages that are read without their getters",
	URL: "https://github.com/ghostiam/protogetter",
	build: configured(protogetter.Config{}, func(s protogetter.Config, _ *Env) (*analysis.Analyzer, error) {
		return protogetter.NewAnalyzer(&s), nil
	}),
}
