package builtin

import (
	"context"

	"github.com/diffgate/diffgate/analyzers/codechecker"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
	"github.com/diffgate/diffgate/internal/config"
)

var codeCheckerAnalyzer = &Descriptor{
	Name:      "codechecker",
	Settings:  cSettings[codechecker.Options]("c.codechecker"),
	IsDefault: func(s *Setup) bool { return s.Sections.Has("c.codechecker") },
	New: func(s *Setup) *diffgate.Analyzer {
		options := config.Get[codechecker.Options](s.Sections, "c.codechecker")
		analyzer := codechecker.New(s.cProject(), options)
		if analyzer.IsConfig == nil {
			analyzer.IsConfig = func(name string) bool { return name == options.Config }
		}
		return analyzer
	},
	// The package clang-tidy brings clang-extdef-mapping, which CTU needs.
	Programs: func(llvmSuffix string) []string {
		return []string{"clang" + llvmSuffix, "clang-tidy" + llvmSuffix, "cppcheck"}
	},
	Propose: func(p *Proposal) error {
		if options, found := detectCodeChecker(p); found {
			return p.Set("c.codechecker", options)
		}
		return nil
	},
	Diagnose: diagnoseCodeChecker,
}

func detectCodeChecker(p *Proposal) (_ codechecker.Options, found bool) {
	if !cproject.Present(p.Files) {
		return codechecker.Options{}, false
	}
	return codechecker.Detect(p.Head.Root(), paths(p.Files))
}

func diagnoseCodeChecker(ctx context.Context, s *Setup, work diffgate.Work, toolErr error) (checks []Check) {
	tree := work.Pass.Tree
	tools, advice, err := codechecker.Diagnose(ctx, tree.Root(), paths(tree.Files()), config.Get[codechecker.Options](s.Sections, "c.codechecker"))
	if err == nil {
		checks = append(checks, Check{Status: OK, Text: tools})
	} else if toolErr == nil {
		checks = append(checks, Check{Status: Missing, Text: err.Error()})
	}
	for _, text := range advice {
		checks = append(checks, Check{Status: Warning, Text: text})
	}
	return append(checks, diagnoseBuild(ctx, s, work, toolErr)...)
}
