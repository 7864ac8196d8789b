package cproject

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/tool"
)

// A Diagnostic is one line of gcc's or clang's output.
type Diagnostic struct {
	File         string // as printed
	Line, Column int
	Level        string // "error", "warning" or "note"
	Message      string
}

var diagnosticLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\S.*?):(\d{1,9}):(?:(\d{1,9}):)? (?:fatal )?(error|warning|note): (.*)$`)
})

// ParseDiagnostic reads a line of the form "file:line:column: level: message".
func ParseDiagnostic(line string) (Diagnostic, bool) {
	match := diagnosticLine().FindStringSubmatch(strings.TrimRight(line, "\r\n"))
	if match == nil {
		return Diagnostic{}, false
	}
	number, _ := strconv.Atoi(match[2])
	column, _ := strconv.Atoi(match[3])
	return Diagnostic{File: match[1], Line: number, Column: column, Level: match[4], Message: match[5]}, true
}

// FirstError returns the first error in a compiler's output. Later ones mostly
// follow from it, and the last line says only that there were some.
func (l *Layout) FirstError(output []byte) diffgate.Failure {
	failure := diffgate.Failure{Kind: diffgate.FailureBroken}
	first := ""
	for line := range strings.Lines(strings.ToValidUTF8(string(output), "\uFFFD")) {
		diagnostic, placed := ParseDiagnostic(line)
		if placed && diagnostic.Level == "error" {
			failure.Message = l.Scrub(diagnostic.Message)
			if path, ok := l.Rel(diagnostic.File); ok {
				failure.Path, failure.Line = path, diagnostic.Line
			} else {
				failure.Message += l.Scrub(" (in " + diagnostic.File + ")")
			}
			return failure
		}
		line = strings.TrimSpace(line)
		if !placed && strings.Contains(strings.ToLower(line), "error: ") {
			failure.Message = l.Scrub(line)
			return failure
		}
		first = cmp.Or(first, line)
	}
	failure.Message = cmp.Or(l.Scrub(first), "it failed without a message")
	return failure
}

// RunFailure returns the failure of a command that did not run to its end.
func RunFailure(command tool.Command, err error) *diffgate.Failure {
	failure := diffgate.FailureOf(err)
	failure.Command = command.String()
	return failure
}

// NoSpace returns the failure of a temporary file that could not be written.
func NoSpace(err error) *diffgate.Failure {
	return &diffgate.Failure{Kind: diffgate.FailureCrashed, Message: err.Error(), Remedy: "free some space or point TMPDIR elsewhere"}
}

// OnlySilences reports whether a note's fix-it hides a warning without repairing anything.
func OnlySilences(note string) bool { return strings.Contains(note, "silence") }
