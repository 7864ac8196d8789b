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

// RuleUnchecked is the rule of a [Command]'s finding.
const RuleUnchecked = "no-longer-checked"

var noLongerChecked = diffgate.Rule{
	ID:      RuleUnchecked,
	Summary: "A change stops checking the status of a command",
	Help: `Before the change, a failure of this command failed the script; now the script goes on. That happens ` +
		`when "set -e", pipefail or an "|| exit" is removed, or when a test gains "|| true". The other rules speak ` +
		`only of commands that they know to matter. This one takes the script's own word for it, so it reports ` +
		`only in the change that does it, once for each script or step.

Check the status again. If the command may fail, say so with "|| true" and, for a test, with a comment.`,
	Bad: `#!/bin/bash
migrate-database
echo "migrated"
`,
	Good: `#!/bin/bash
migrate-database || exit 1
echo "migrated"
`,
}
