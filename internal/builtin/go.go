package builtin

import (
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/golang"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var goAnalyzer = &Descriptor{
	Name:     "go",
	Settings: []config.Section{config.SectionOf[golang.Options]("go")},
	IsDefault: func(s *Setup) bool {
		return s.Sections.Has("go") || len(goRulesGivenASeverity(s)) > 0 || slices.ContainsFunc(s.Files, isGo)
	},
	New: func(s *Setup) *diffgate.Analyzer {
		options := config.Get[golang.Options](s.Sections, "go")
		options.Enable = append(options.Enable, goRulesGivenASeverity(s)...)
		return golang.New(options, s.Passes...)
	},
}

func isGo(file diffgate.File) bool {
	return path.Base(file.Path) == "go.mod" || path.Ext(file.Path) == ".go"
}

// goRulesGivenASeverity lists the rules that the key "rules" names, which
// switches the optional ones on.
func goRulesGivenASeverity(s *Setup) (names []string) {
	for _, rule := range s.Rules {
		if name, ok := strings.CutPrefix(string(rule.Match), "go/"); ok && rule.Severity != "off" && !rule.Match.IsPattern() {
			names = append(names, name)
		}
	}
	return names
}
