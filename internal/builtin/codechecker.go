package builtin

import (
	"context"
	"errors"

	"github.com/diffgate/diffgate/analyzers/codechecker"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
	"github.com/diffgate/diffgate/internal/cproject"
)

var codeCheckerAnalyzer = &Descriptor{
	Name:      "codechecker",
	Settings:  cSettings[codechecker.Options]("c.codechecker"),
	IsDefault: func(s *Setup) bool { return s.Sections.Has("c.codechecker") },
	New: func(s *Setup) *diffgate.Analyzer {
		return codechecker.NewAt(s.Head, s.cProject(), config.Get[codechecker.Options](s.Sections, "c.codechecker"))
	},
	// The package clang-tidy brings clang-extdef-mapping, which CTU needs.
	Programs: func(llvmSuffix string) []string {
		return []string{"clang" + llvmSuffix, "clang-tidy" + llvmSuffix, "cppcheck"}
	},
	Propose:  proposeCodeChecker,
	Diagnose: diagnoseCodeChecker,
}

func proposeCodeChecker(p *Proposal) error {
	options, found := detectCodeChecker(p)
	if !found {
		return nil
	}
	_, _, err := codechecker.Diagnose(p.Context, p.Head.Root(), paths(p.Head.Files()), options)
	if err == nil && !p.Has("c") && !cproject.HasDatabase(p.Head.Root()) {
		err = errors.New("there are no compile commands")
	}
	if err != nil {
		p.Notef("The project uses CodeChecker, but it is left out: %v", err)
		return nil
	}
	return p.Set("c.codechecker", options)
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
