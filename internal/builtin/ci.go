package builtin

import (
	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var ciAnalyzer = &Descriptor{
	Name:     "ci",
	Settings: []config.Section{config.SectionOf[ci.Options]("ci")},
	// Only reading a file tells a script, which this analyzer does anyway.
	IsDefault: func(*Setup) bool { return true },
	New:       func(s *Setup) *diffgate.Analyzer { return ci.New(config.Get[ci.Options](s.Sections, "ci")) },
}
