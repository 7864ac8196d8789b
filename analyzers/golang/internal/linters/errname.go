package linters

import "github.com/Antonboom/errname/pkg/analyzer"

var errnameLinter = &Linter{
	Name: "errname", Summary: "report errors not named ErrX and error types not named XError",
	URL:   "https://github.com/Antonboom/errname",
	build: fixed(analyzer.New),
}
