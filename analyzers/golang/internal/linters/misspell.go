package linters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/golangci/misspell"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/internal/cache"
)

type misspellSettings struct {
	Locale, Mode string
	IgnoreRules  []string
	ExtraWords   []struct{ Typo, Correction string }
}

var misspellLinter = &Linter{
	Name: "misspell", Summary: "report commonly misspelled English words", URL: "https://github.com/golangci/misspell",
	subject: "^`(.*?)`",
	build:   configured(misspellSettings{}, newMisspell),
}

// misspellers are shared by all modules and sides, since one takes long to compile.
var misspellers cache.Flights[string, *misspell.Replacer]

func newMisspell(s misspellSettings, _ *Env) (*analysis.Analyzer, error) {
	locale, ok := map[string][]string{"": nil, "US": misspell.DictAmerican, "UK": misspell.DictBritish, "GB": misspell.DictBritish}[strings.ToUpper(s.Locale)]
	if !ok {
		return nil, fmt.Errorf("locale is %q, which is neither US nor UK", s.Locale)
	}
	compile := func() (*misspell.Replacer, error) {
		replacer := &misspell.Replacer{Replacements: slices.Concat(misspell.DictMain, locale)}
		for _, word := range s.ExtraWords {
			replacer.AddRuleList([]string{strings.ToLower(word.Typo), strings.ToLower(word.Correction)})
		}
		replacer.RemoveRule(s.IgnoreRules)
		replacer.Compile()
		return replacer, nil
	}
	return eachFile("misspell", func(p *pass, f *File) error {
		replacer, err := misspellers.Do(fmt.Sprint(s), compile)
		replace := replacer.Replace
		if strings.EqualFold(s.Mode, "restricted") {
			replace = replacer.ReplaceGo
		}
		_, diffs := replace(string(f.Text))
		for _, d := range diffs {
			from, to := f.At(d.Line, d.Column+1), f.At(d.Line, d.Column+1+len(d.Original))
			p.Report(analysis.Diagnostic{
				Pos: from, End: to, Message: fmt.Sprintf("`%s` is a misspelling of `%s`", d.Original, d.Corrected),
				SuggestedFixes: replacement("Write "+d.Corrected, from, to, d.Corrected),
			})
		}
		return err
	}), nil
}
