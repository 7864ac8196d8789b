package builtin

import (
	"github.com/diffgate/diffgate/analyzers/clangformat"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/config"
)

var clangFormatAnalyzer = &Descriptor{
	Name:      "clang-format",
	Settings:  cSettings[clangformat.Options]("c.clang-format"),
	IsDefault: func(s *Setup) bool { return s.Sections.Has("c.clang-format") },
	New: func(s *Setup) *diffgate.Analyzer {
		return clangformat.New(config.Get[clangformat.Options](s.Sections, "c.clang-format"))
	},
	Programs: func(llvmSuffix string) []string { return []string{"clang-format" + llvmSuffix} },
}
