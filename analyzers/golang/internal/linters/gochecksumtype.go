package linters

import (
	"errors"
	"strings"

	sumtype "github.com/alecthomas/go-check-sumtype"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

var gochecksumtypeLinter = &Linter{
	Name: "gochecksumtype", Summary: "report type switches that miss a variant of a sum type",
	URL: "https://github.com/alecthomas/go-check-sumtype",
	build: configured(sumtype.Config{DefaultSignifiesExhaustive: true}, func(s sumtype.Config, _ *Env) (*analysis.Analyzer, error) {
		return newPass("gochecksumtype", func(p *pass) error {
			for _, err := range sumtype.Run([]*packages.Package{p.loaded()}, s) {
				placed, ok := errors.AsType[sumtype.Error](err)
				if !ok {
					return err
				}
				p.reportAt(placed.Pos(), "%s", strings.TrimPrefix(placed.Error(), placed.Pos().String()+": "))
			}
			return nil
		}), nil
	}),
}
