package linters

import mnd "github.com/tommy-muehle/go-mnd/v2"

type mndSettings struct{ Checks, IgnoredNumbers, IgnoredFiles, IgnoredFunctions []string }

var mndLinter = &Linter{
	Name: "mnd", Summary: "report magic numbers",
	URL:   "https://github.com/tommy-muehle/go-mnd",
	build: byGlobalFlags(mndSettings{}, just(mnd.Analyzer)),
}
