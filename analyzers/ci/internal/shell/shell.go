// Package shell finds the failures that a shell script loses.
//
// A script is parsed and indexed (program.go), then walked in the order in
// which it would run (walk.go). The walk knows the options that hold at each
// command, and what becomes of its status and output (fate.go). It enters
// functions where they are called, sourced files for their options and
// functions, and the scripts of inner shells (inner.go) with fresh options.
//
// Then each command that matters (weight.go, role.go) is supposed to fail, and
// that failure is followed to the script's end (pursuit.go). An announced error
// is followed in a like way (trail.go). The remaining rules each look at one
// construct that hides a status, such as a pipe, a trap or "wait".
//
// Where the script's meaning cannot be known, the rules stay silent.
package shell

import (
	"errors"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// The limits on a script.
const (
	maxNesting = 500       // of commands, counting each link of a chain
	maxShells  = 8         // of shells within shells, and of sourced files
	maxSteps   = 2_000_000 // of the analysis
	maxEffort  = 1_000_000 // of all pursuits, after which the rest find nothing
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

	// Foreign says that the text is for another program, and must not be checked.
	Foreign bool

	// InCI says that the script runs with nobody watching its output.
	InCI bool

	// Recipe says that it is one line of a Makefile or a Dockerfile, where a
	// pipe mostly feeds the program that matters.
	Recipe bool

	// After is the rest of the recipe, which other shells run next.
	After string

	// Sourced says that the script is, or may be, a part of another, whose
	// options it then has.
	Sourced bool

	// MayBeSh says that sh stands in where bash is not installed.
	MayBeSh bool

	// Indent is what the file has before each line of the script. It is nil
	// unless a line of the one is a line of the other.
	Indent *string

	// CarriageReturns are the offsets of the line feeds that are stored as CRLF.
	CarriageReturns []int

	// Compared asks for the result's Commands.
	Compared bool

	unwatched bool // the outer script goes on whatever the status
	captured  bool // the outer script takes what it prints
}

// ErrSyntax is the error for a script that does not parse. Unless the script
// is Doubtful, a finding says where.
var ErrSyntax = errors.New("the script does not parse")

// A Result is what is known of a script and its inner scripts.
type Result struct {
	Findings []text.Finding
	Commands []Command

	End       int  // the offset in the script's text past which the shell never reads
	RunsCheck bool // it runs tests or a linter
	MayFail   bool // it holds a command whose purpose is to fail
	Works     bool // it does more than print and test
}

// Check applies the rules to a script. Sourced holds the contents of the files
// that it may source, by what [SourcedPaths] calls them. The error is
// [ErrSyntax], [text.ErrTemplate] or a [text.LimitError].
func Check(script Script, sourced map[string]string) (Result, error) {
	a := &analysis{sourced: sourced, libraries: map[string]*program{}}
	w := a.check(script, 0)
	switch {
	case a.err != nil:
		return Result{}, a.err
	case w == nil:
		return Result{Findings: a.findings}, ErrSyntax
	}
	result := Result{Findings: a.findings, Commands: a.commands, End: w.end}
	for _, c := range w.candidates {
		result.RunsCheck = result.RunsCheck || c.role == roleCheck
		result.Works = result.Works || w.weigh(c.stmt).weight > weightRead || writesRecord(c.stmt)
	}
	for _, s := range w.file.Stmts {
		result.MayFail = result.MayFail || w.mayFail(s) || anyStmt(s, func(s *syntax.Stmt) bool {
			name, _ := simple(s)
			return (isAssertion(s) || name == "jq") && !w.inCondition(s)
		})
	}
	return result, nil
}

// An analysis is what a script shares with its inner scripts.
type analysis struct {
	sourced   map[string]string
	libraries map[string]*program // by the path that sources them; nil if unreadable
	findings  []text.Finding
	commands  []Command
	steps     int
	effort    int
	err       error
}

// spend is like step for work whose limit is no reason to refuse a script.
func (a *analysis) spend() bool {
	a.effort++
	return a.effort <= maxEffort && a.err == nil
}

// step accounts for a piece of work and reports whether to go on.
func (a *analysis) step() bool {
	if a.steps++; a.steps > maxSteps && a.err == nil {
		a.err = errSteps
	}
	return a.err == nil
}

// check returns nil for a script that does not parse.
func (a *analysis) check(script Script, depth int) (w *walker) {
	if depth > maxShells {
		a.err = errShells
		return nil
	}
	p, err := parse(script.Text)
	var limit text.LimitError
	switch {
	case errors.As(err, &limit):
		a.err = err
	case depth == 0 && (err == nil && p.templated || err != nil && isTemplate(script.Text, err)):
		a.err = text.ErrTemplate
	case err == nil:
		w = newWalker(a, script, p, depth)
		w.run()
	case !script.Doubtful:
		offset, message := describeError(err)
		a.findings = append(a.findings, text.Finding{
			Rule: ruleSyntax, Offset: script.Text.Origin(offset), Function: script.Name,
			Message: "the script does not parse: " + message, Fatal: true,
		})
	}
	return w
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
