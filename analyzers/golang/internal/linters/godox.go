package linters

import (
	"strings"

	"github.com/matoous/godox"
	"golang.org/x/tools/go/analysis"
)

type godoxSettings struct{ Keywords []string }

var godoxLinter = &Linter{
	Name: "godox", Summary: "report comments with words such as TODO",
	URL: "https://github.com/matoous/godox",
	build: configured(godoxSettings{}, func(s godoxSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("godox", func(p *pass, f *File) error {
			messages, err := godox.Run(f.Syntax, p.Fset, s.Keywords...)
			for _, message := range messages {
				_, words, _ := strings.Cut(message.Message, "Line contains ") // after a place on disk
				p.reportAt(message.Pos, "Line contains %s", words)
			}
			return err
		}), nil
	}),
}
