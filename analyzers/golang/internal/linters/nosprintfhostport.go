package linters

import "github.com/stbenjam/no-sprintf-host-port/pkg/analyzer"

var nosprintfhostportLinter = &Linter{
	Name: "nosprintfhostport", Summary: "report URLs whose host and port are joined by Sprintf",
	URL:   "https://github.com/stbenjam/no-sprintf-host-port",
	build: fixed(just(analyzer.Analyzer)),
}
