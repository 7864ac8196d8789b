package builtin

import (
	"github.com/diffgate/diffgate/analyzers/compiler"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var compilerAnalyzer = &Descriptor{
	Name:      "compiler",
	Settings:  cSettings[compiler.Options]("c.compiler"),
	IsDefault: func(s *Setup) bool { return s.Sections.Has("c.compiler") || s.hasC() },
	New: func(s *Setup) *diffgate.Analyzer {
		if s.isUnasked("c.compiler") {
			return compiler.Default(s.cProject())
		}
		return compiler.New(s.cProject(), config.Get[compiler.Options](s.Sections, "c.compiler"))
	},
	// The build's own compiler is there already, unless a clang was chosen.
	Programs: func(llvmSuffix string) []string {
		if llvmSuffix == "" {
			return nil
		}
		return []string{"clang" + llvmSuffix}
	},
	Diagnose: diagnoseBuild,
}
