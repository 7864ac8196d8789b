package builtin

import (
	"context"
	"path"
	"slices"

	"github.com/diffgate/diffgate/analyzers/clangtidy"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
	"github.com/diffgate/diffgate/internal/cproject"
)

var clangTidyAnalyzer = &Descriptor{
	Name:     "clang-tidy",
	Settings: cSettings[clangtidy.Options]("c.clang-tidy"),
	// CodeChecker runs clang's analyzer itself.
	IsDefault: func(s *Setup) bool {
		return s.Sections.Has("c.clang-tidy") || s.hasC() && !s.Sections.Has("c.codechecker")
	},
	New: func(s *Setup) *diffgate.Analyzer {
		if s.isUnasked("c.clang-tidy") {
			return clangtidy.Default(s.cProject())
		}
		return clangtidy.New(s.cProject(), config.Get[clangtidy.Options](s.Sections, "c.clang-tidy"))
	},
	Programs: func(llvmSuffix string) []string { return []string{"clang-tidy" + llvmSuffix} },
	Propose:  proposeClangTidy,
	Diagnose: diagnoseClangTidy,
}

func proposeClangTidy(p *Proposal) error {
	if !p.Has("c") {
		return nil
	}
	if _, err := cproject.FindTool("clang-tidy"); err != nil {
		p.Notef("clang's analyzer finds more than cppcheck alone, but %v.", err)
		return nil
	}
	isConfigured := slices.ContainsFunc(p.Files, func(file diffgate.File) bool { return path.Base(file.Path) == ".clang-tidy" })
	// CodeChecker runs clang-tidy itself.
	if _, hasCodeChecker := detectCodeChecker(p); hasCodeChecker || !isConfigured {
		p.Notef("With these compile commands, clang's analyzer (clang-tidy) and the build's compiler run by default.")
		return nil
	}
	if err := clangtidy.Verify(p.Context, p.Head); err != nil {
		p.Notef("The project's .clang-tidy is left out: %v", err)
		return nil
	}
	return p.Set("c.clang-tidy", clangtidy.Options{})
}

func diagnoseClangTidy(ctx context.Context, s *Setup, work diffgate.Work, toolErr error) []Check {
	checks := diagnoseBuild(ctx, s, work, toolErr)
	if _, err := cproject.FindTool("clang-tidy"); err != nil && s.isUnasked("c.clang-tidy") && len(work.Units) > 0 {
		return append([]Check{{Status: Warning, Text: "a check goes on without it, since " + err.Error()}}, checks...)
	}
	return checks
}
