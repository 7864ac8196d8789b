package builtin

import (
	"slices"

	"github.com/diffgate/diffgate/analyzers/c"
	"github.com/diffgate/diffgate/diffgate"
)

// It has no settings, so that it runs once however many variants there are.
var cAnalyzer = &Descriptor{
	Name: "c",
	IsDefault: func(s *Setup) bool {
		return s.hasC() && slices.ContainsFunc(s.Files, func(file diffgate.File) bool { return c.Covers(file.Path) })
	},
	New: func(s *Setup) *diffgate.Analyzer { return c.New(s.cProject().Order) },
}
