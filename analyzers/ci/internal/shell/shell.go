// Package shell finds the failures that a shell script loses.
//
// A script is parsed and indexed (program.go), then walked in the order in
// which it would run (walk.go). The walk knows the options that hold at each
// command, and what becomes of its status and output (fate.go). It enters
// functions where they are called, sourced files for their options and
// functions, and the scripts of inner shells (inner.go) with fresh options.
// Each rule is a file of its own that asks two more questions: how much a
// failure of this command matters (weight.go), and what the script does with a
// variable afterwards (variables.go).
//
// Where the script's meaning cannot be known, the rules stay silent.
package shell

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// The limits on a script.
const (
	maxNesting = 500       // of commands, counting each link of a chain
	maxShells  = 8         // of shells within shells, and of sourced files
	maxSteps   = 2_000_000 // of the analysis
)

const (
	errNesting = text.LimitError("commands are nested or chained more than 500 deep")
	errShells  = text.LimitError("shells are nested more than 8 deep")
	errSteps   = text.LimitError("the script takes more than 2 million steps to analyse")
)

// Hole is the least that stands in a script for a value that the CI service
// fills in. A run of underscores is valid wherever a value is.
const Hole = "_____"

// A Script is shell code with the circumstances in which it runs.
type Script struct {
	Text    text.Text
	Name    string // the job and step; empty for a file
	Shell   string // "bash", "sh" or "dash"
	Options Options

	// Inner says that the script's status stands for all its commands, as with
	// "bash -c", so that one which fails along the way is lost.
	Inner bool

	// Failed says that the job fails whatever the script does.
	Failed bool

	// Doubtful says that the text may be in another language, or incomplete,
	// so that a syntax error proves nothing.
	Doubtful bool

	unwatched bool // the outer script goes on whatever the status
}

// ErrSyntax is the error for a script that does not parse. Unless the script
// is Doubtful, a finding says where.
var ErrSyntax = errors.New("the script does not parse")

// Check applies the rules to a script. Sourced holds the contents of the files
// that it may source, by what [SourcedPaths] calls them. The error is
// [ErrSyntax], [text.ErrTemplate] or a [text.LimitError].
func Check(script Script, sourced map[string]string) ([]text.Finding, error) {
	a := &analysis{sourced: sourced, libraries: map[string]*program{}}
	if parsed := a.check(script, 0); a.err != nil {
		return nil, a.err
	} else if !parsed {
		return a.findings, ErrSyntax
	}
	return a.findings, nil
}

// An analysis is what a script shares with its inner scripts.
type analysis struct {
	sourced   map[string]string
	libraries map[string]*program // by the path that sources them; nil if unreadable
	findings  []text.Finding
	steps     int
	err       error
}

// step accounts for a piece of work and reports whether to go on.
func (a *analysis) step() bool {
	if a.steps++; a.steps > maxSteps && a.err == nil {
		a.err = errSteps
	}
	return a.err == nil
}

func (a *analysis) check(script Script, depth int) (parsed bool) {
	if depth > maxShells {
		a.err = errShells
		return false
	}
	p, err := parse(script.Text)
	var limit text.LimitError
	switch {
	case errors.As(err, &limit):
		a.err = err
	case depth == 0 && (err == nil && p.templated || err != nil && isTemplate(script.Text, err)):
		a.err = text.ErrTemplate
	case err == nil:
		newWalker(a, script, p, depth).run()
	case !script.Doubtful:
		offset, message := describeError(err)
		a.findings = append(a.findings, text.Finding{
			Rule: ruleSyntax, Offset: script.Text.Origin(offset), Function: script.Name,
			Message: "the script does not parse: " + message, Fatal: true,
		})
	}
	return err == nil
}

func isTemplate(t text.Text, err error) bool {
	offset, _ := describeError(err)
	return text.IsTemplate(t.Value, offset)
}

func describeError(err error) (offset int, message string) {
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(e.Pos.Offset()), e.Text
	}
	if e, ok := errors.AsType[syntax.LangError](err); ok {
		return int(e.Pos.Offset()), "bash has no " + e.Feature
	}
	return 0, err.Error()
}

var sourceCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s;&|({'"])(?:source|\.)[ \t]+((?:\$\((?:[^()]|\([^()]*\))*\)|` + "`[^`]*`" + `|[^\s;&|<>()])+)`)
})

// SourcedPaths lists, without parsing, what a script or a pipeline seems to
// source. Of "$(dirname "$0")/../lib.sh" it gives "/../lib.sh".
func SourcedPaths(contents string) []string {
	var paths []string
	for line := range strings.Lines(contents) {
		if !strings.Contains(line, "source") && !strings.Contains(line, ". ") {
			continue
		}
		for _, match := range sourceCommand().FindAllStringSubmatch(line, -1) {
			if path := spelledPath(match[1]); path != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// spelledPath returns what follows the last expansion in a path's source.
func spelledPath(word string) string {
	word = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	if last := strings.LastIndexAny(word, "$)}`"); last >= 0 {
		slash := strings.IndexByte(word[last:], '/')
		if slash < 0 {
			return ""
		}
		return word[last+slash:]
	}
	if strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~") {
		return ""
	}
	return word
}
