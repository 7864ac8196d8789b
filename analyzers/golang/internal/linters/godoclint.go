package linters

import (
	"path/filepath"

	"github.com/godoc-lint/godoc-lint/pkg/compose"
	"github.com/godoc-lint/godoc-lint/pkg/config"
	"golang.org/x/tools/go/analysis"
)

type godoclintSettings struct {
	Default         string
	Enable, Disable []string
	Options         struct {
		MaxLen        struct{ Length *uint }
		RequireDoc    struct{ IgnoreExported, IgnoreUnexported *bool }
		StartWithName struct{ IncludeUnexported *bool }
	}
}

var godoclintLinter = &Linter{
	Name: "godoclint", Summary: "check doc comments",
	URL: "https://github.com/godoc-lint/godoc-lint",
	build: configured(godoclintSettings{Default: "basic"}, func(s godoclintSettings, _ *Env) (*analysis.Analyzer, error) {
		plain := &config.PlainConfig{Default: &s.Default, Enable: s.Enable, Disable: s.Disable, Options: &config.PlainRuleOptions{
			MaxLenLength: s.Options.MaxLen.Length, StartWithNameIncludeUnexported: s.Options.StartWithName.IncludeUnexported,
			RequireDocIgnoreExported: s.Options.RequireDoc.IgnoreExported, RequireDocIgnoreUnexported: s.Options.RequireDoc.IgnoreUnexported,
			MaxLenIncludeTests: new(true), SinglePkgDocIncludeTests: new(true), RequireDocIncludeTests: new(true), NoUnusedLinkIncludeTests: new(true),
			RequireStdlibDoclinkIncludeTests: new(true), MaxLenIgnorePatterns: []string{`^\+kubebuilder:`},
		}}
		return newPass("godoclint", func(p *pass) error {
			if len(p.files) == 0 {
				return nil
			}
			// With the package's own folder as its base, it looks for no settings on disk.
			parts := compose.Compose(compose.CompositionConfig{BaseDir: filepath.Dir(p.files[0].Name()), BaseDirPlainConfig: plain})
			inner, inspection := *p.Pass, parts.Inspector.GetAnalyzer()
			inner.Files = nil
			for _, f := range p.files {
				inner.Files = append(inner.Files, f.Syntax)
			}
			inspected, err := inspection.Run(&inner)
			if err == nil {
				inner.ResultOf = map[*analysis.Analyzer]any{inspection: inspected}
				_, err = parts.Analyzer.GetAnalyzer().Run(&inner)
			}
			return err
		}), plain.Validate()
	}),
}
