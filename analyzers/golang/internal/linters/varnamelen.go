package linters

import "github.com/blizzy78/varnamelen"

type varnamelenSettings struct {
	MaxDistance, MinNameLength                             int
	CheckReceiver, CheckReturn, CheckTypeParam             bool
	IgnoreTypeAssertOk, IgnoreMapIndexOk, IgnoreChanRecvOk bool
	IgnoreNames, IgnoreDecls                               []string
}

var varnamelenLinter = &Linter{
	Name: "varnamelen", Summary: "report names that are too short for their scope",
	URL:   "https://github.com/blizzy78/varnamelen",
	build: byFlags(varnamelenSettings{MaxDistance: 5, MinNameLength: 3}, varnamelen.NewAnalyzer),
}
