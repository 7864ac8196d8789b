package linters

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/go/analysis"
)

type lllSettings struct{ LineLength, TabWidth int }

var lllLinter = &Linter{
	Name: "lll", Summary: "report long lines",
	URL: "https://golangci-lint.run/docs/linters/configuration/#lll",
	build: configured(lllSettings{LineLength: 120, TabWidth: 1}, func(s lllSettings, _ *Env) (*analysis.Analyzer, error) {
		return eachFile("lll", func(p *pass, f *File) error {
			inImports, number := false, 0
			for line := range strings.Lines(string(f.clean())) {
				line, number = strings.TrimSuffix(line, "\n"), number+1
				length := utf8.RuneCountInString(line) + strings.Count(line, "\t")*(s.TabWidth-1)
				switch {
				case strings.HasPrefix(line, "import"):
					inImports = strings.HasSuffix(line, "(")
				case inImports:
					inImports = line != ")"
				case length > s.LineLength && !strings.HasPrefix(line, "//go:"):
					p.Reportf(f.At(number, 1), "The line is %d characters long, which exceeds the maximum of %d characters.", length, s.LineLength)
				}
			}
			return nil
		}), nil
	}),
}
