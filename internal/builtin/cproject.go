package builtin

// What the descriptors of the C analyzers share.

import (
	"cmp"
	"context"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
	"github.com/diffgate/diffgate/internal/cproject"
)

// cSettings declares the section "c" and an analyzer's own inside it.
func cSettings[T any](key string) []config.Section {
	return []config.Section{config.SectionOf[cproject.Options]("c"), config.SectionOf[T](key)}
}

// cProject returns the one project of a variant's C analyzers.
func (s *Setup) cProject() *cproject.Project {
	if s.project == nil {
		s.project = cproject.New(config.Get[cproject.Options](s.Sections, "c"))
		if s.HasVariants {
			s.project.Fix()
		}
	}
	return s.project
}

// hasC reports whether the C analyzers that are on by default have work.
func (s *Setup) hasC() bool { return cproject.Present(s.Files) }

// isUnasked reports whether an analyzer runs only because it is a default.
func (s *Setup) isUnasked(section string) bool {
	return s.Head != nil && s.Asked == nil && !s.Sections.Has(section)
}

// proposeBuild says how to get compile commands.
func proposeBuild(p *Proposal) error {
	if !cproject.Present(p.Files) {
		return nil
	}
	if options := cproject.Propose(p.Context, p.Head.Root(), p.Notef); options != (cproject.Options{}) {
		return p.Set("c", options)
	}
	return nil
}

// diagnoseBuild examines the compile commands, which doctor shows once however
// many analyzers ask.
func diagnoseBuild(ctx context.Context, s *Setup, work diffgate.Work, _ error) []Check {
	checks, _ := s.buildChecks.Do(s.Variant, func() (checks []Check, _ error) {
		for _, check := range s.cProject().Diagnose(ctx, work.Pass) {
			status := map[bool]Status{true: OK, false: Missing}[check.OK]
			checks = append(checks, Check{Status: status, Subject: cmp.Or(s.Variant, "c"), Text: check.Text + "\n" + check.Remedy})
		}
		return checks, nil
	})
	return checks
}
