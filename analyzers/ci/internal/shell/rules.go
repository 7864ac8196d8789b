package shell

import "github.com/diffgate/diffgate/diffgate"

const ruleSyntax = "shell-syntax"

var shellSyntax = diffgate.Rule{
	ID:       ruleSyntax,
	Severity: diffgate.SeverityError,
	Summary:  "A script does not parse",
	Help: `A shell runs the commands before a syntax error and then stops, and no other rule can be applied ` +
		`to the script. Scripts are read as bash, of which POSIX sh is a part. A script that is committed with CRLF ` +
		`line ends is reported too, since a shell takes each carriage return for part of a word.`,
	Bad: `#!/bin/bash
if [ -f Makefile ]; then
  make
`,
	Good: `#!/bin/bash
if [ -f Makefile ]; then
  make
fi
`,
}

// Rules describes the rules of this package.
func Rules() []diffgate.Rule {
	rules := []diffgate.Rule{
		errorWithoutFailure, lostExitStatus, silencedFailure,
		lostBackgroundStatus, staleExitStatus, noLongerChecked, shellSyntax,
	}
	for i := range rules {
		rules[i].Language = "sh"
		if rules[i].Severity == "" {
			rules[i].Severity = diffgate.SeverityWarning
		}
	}
	return rules
}
