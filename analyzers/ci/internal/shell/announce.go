package shell

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

const ruleAnnounced = "error-without-failure"

var errorWithoutFailure = diffgate.Rule{
	ID:      ruleAnnounced,
	Summary: "An error is announced and the step or script still succeeds",
	Help: `Printing "::error" or "ERROR:" does not fail a job; only the exit status does. The finding is on ` +
		`the "exit 0" that follows the message or, where the script just runs on to its end, on the message.

Exit with another status, or set a flag and exit with it later. If the job should pass, call it a warning.

Not reported: a flag that is read later, a result handed on through a file or GITHUB_OUTPUT, a message ` +
		`that speaks of retrying or skipping, a trap, and a step that runs only when the job has failed.`,
	Bad: `#!/bin/bash
if ! ./scan.sh; then
  echo "::error::the scan found leaks"
  exit 0
fi
`,
	Good: `#!/bin/bash
if ! ./scan.sh; then
  echo "::error::the scan found leaks"
  exit 1
fi
`,
}

var (
	errorLabel = sync.OnceValue(func() *regexp.Regexp {
		const decoration = `(?:\\(?:033|e|x1b)\[[0-9;]*m|\\n|[^\pL\pN|])*`
		return regexp.MustCompile(`^` + decoration + `(?:(?i:error|fatal)(?:…|\\\w+\[0m)?\s*(?:[:\]!]|- )|(?:ERROR|FATAL) |FAIL(?:ED|URE)?\s*[:\]!])`)
	})
	tally = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\PL*(?:\pL+ (?i:count|total|lines|rate|summary|messages|entries)\b|(?:FAIL|FAILED|FAILURE): *…\PL*$)`)
	})
	tolerance = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)retry|trying|again|attempt|ignor|continu|skip|fall(ing)? ?back|default|non-?(fatal|blocking)|warn|proceed|anyway`)
	})
)

// isAnnotation reports whether a line makes a CI service show an error.
func isAnnotation(line string) bool {
	line = strings.TrimSpace(strings.TrimPrefix(line, `\n`))
	return strings.HasPrefix(line, "::error::") || strings.HasPrefix(line, "::error ") ||
		strings.HasPrefix(line, "##[error]") || strings.HasPrefix(line, "##vso[task.logissue type=error")
}

// announces reports whether s itself tells people of an error.
func (w *walker) announces(s *syntax.Stmt) bool {
	name, words := simple(s)
	args := values(words)
	switch {
	case name == "buildkite-agent":
		line := strings.Join(args, " ")
		return strings.HasPrefix(line, "annotate ") && (strings.Contains(line, "--style error") || strings.Contains(line, "--style=error"))
	case name == "cat" && len(args) == 0:
		for _, r := range s.Redirs {
			args = append(args, value(r.Hdoc))
		}
	case !isPrint(name):
		return false
	}
	for len(args) > 1 && (among(args[0], `-e -n -ne -en -- %s %s\n %b\n`)) {
		args = args[1:]
	}
	message := strings.Join(args, " ")
	if isAnnotation(message) {
		return w.printsToLog(s)
	}
	label := errorLabel().FindString(message)
	// A loop that adds only the label is showing some other program's log.
	relays := !strings.ContainsFunc(message[len(label):], unicode.IsLetter) && enclosing[*syntax.WhileClause](w.program, s) != nil
	return label != "" && !relays && !w.isTally(s, message) && !tolerance().MatchString(message) && w.printsToLog(s)
}

// isTally reports whether a message only counts errors, of which there may be none.
func (w *walker) isTally(s *syntax.Stmt, message string) bool {
	_, isUnconditional := w.parents[s].(*syntax.File)
	return isUnconditional && tally().MatchString(message)
}

func (w *walker) checkAnnouncements() {
	if w.script.Failed {
		return
	}
	var announcements []*syntax.Stmt
	for _, name := range []string{"echo", "printf", "cat", "buildkite-agent"} {
		for _, s := range w.calls[name] {
			if w.announces(s) && w.loggerAround(s) == nil {
				announcements = append(announcements, s)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.defined)) {
		if !w.isErrorLogger(w.defined[name]) {
			continue
		}
		for _, s := range w.calls[name] {
			if _, args := simple(s); !tolerance().MatchString(strings.Join(values(args), " ")) && w.loggerAround(s) == nil {
				announcements = append(announcements, s)
			}
		}
	}
	slices.SortFunc(announcements, func(a, b *syntax.Stmt) int { return offset(a) - offset(b) })

	seen := map[syntax.Node]bool{} // a message of several lines is one error
	for _, s := range announcements {
		list, i := w.siblings(s)
		if seen[s] = true; i > 0 && seen[list[i-1]] && !w.isAnnotationStmt(s) {
			continue
		}
		exit, succeeds := w.follow(s)
		switch {
		case !succeeds:
		case exit == nil || w.reported[exit]:
			w.report(ruleAnnounced, s, "an error is announced, but nothing makes the script fail; exit 1, or make it a warning")
		default:
			finding := w.report(ruleAnnounced, exit, "the script exits with status 0 after announcing an error; exit 1, or make it a warning")
			finding.Related = []text.Note{{Offset: w.text.Origin(offset(s)), Message: "the error is announced"}}
		}
	}
}

func (w *walker) isAnnotationStmt(s *syntax.Stmt) bool {
	_, args := simple(s)
	return slices.ContainsFunc(values(args), isAnnotation)
}

// loggerAround returns the function that s is in, if calling it is no more
// than a way to announce an error.
func (w *walker) loggerAround(s *syntax.Stmt) *syntax.FuncDecl {
	if block, ok := w.parents[s].(*syntax.Block); ok {
		if function, ok := w.parents[w.parents[block]].(*syntax.FuncDecl); ok && w.isErrorLogger(function) {
			return function
		}
	}
	return nil
}

func (w *walker) isErrorLogger(function *syntax.FuncDecl) bool {
	body, ok := function.Body.Cmd.(*syntax.Block)
	return ok && len(body.Stmts) <= 4 && slices.ContainsFunc(body.Stmts, w.announces) && !w.mayFail(function.Body) &&
		!slices.ContainsFunc(body.Stmts, endsScript)
}
