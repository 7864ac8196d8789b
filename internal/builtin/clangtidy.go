package builtin

import (
	"path"
	"slices"

	"github.com/diffgate/diffgate/analyzers/clangtidy"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var clangTidyAnalyzer = &Descriptor{
	Name:      "clang-tidy",
	Settings:  cSettings[clangtidy.Options]("c.clang-tidy"),
	IsDefault: func(s *Setup) bool { return s.Sections.Has("c.clang-tidy") },
	New: func(s *Setup) *diffgate.Analyzer {
		return clangtidy.New(s.cProject(), config.Get[clangtidy.Options](s.Sections, "c.clang-tidy"))
	},
	Programs: func(llvmSuffix string) []string { return []string{"clang-tidy" + llvmSuffix} },
	Propose: func(p *Proposal) error {
		isConfigured := slices.ContainsFunc(p.Files, func(file diffgate.File) bool { return path.Base(file.Path) == ".clang-tidy" })
		// CodeChecker runs clang-tidy itself.
		if _, hasCodeChecker := detectCodeChecker(p); hasCodeChecker || !isConfigured || !p.Has("c") {
			return nil
		}
		return p.Set("c.clang-tidy", clangtidy.Options{})
	},
	Diagnose: diagnoseBuild,
}
