package builtin

import (
	"github.com/diffgate/diffgate/analyzers/cppcheck"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var cppcheckAnalyzer = &Descriptor{
	Name:      "cppcheck",
	Settings:  cSettings[cppcheck.Options]("c.cppcheck"),
	IsDefault: func(s *Setup) bool { return s.Sections.Has("c.cppcheck") || s.hasC() },
	New: func(s *Setup) *diffgate.Analyzer {
		return cppcheck.New(s.cProject(), config.Get[cppcheck.Options](s.Sections, "c.cppcheck"))
	},
	Programs: func(string) []string { return []string{"cppcheck"} },
	Propose:  proposeBuild,
	Diagnose: diagnoseBuild,
}
