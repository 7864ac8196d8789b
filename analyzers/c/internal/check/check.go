// Package check holds the rules of the analyzer c.
//
// Each rule follows one place at a time along a function's paths, and has two
// kinds of evidence. The code itself shows what is owned and what may be null:
// another path releases the value, or other callers test it. And where a
// function has changed, its earlier version shows what it used to do. The rule
// then walks both versions under looser terms, which would be too noisy alone,
// and reports only where the same step was safe before and is not now.
package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// The rules.
const (
	MissingRelease  = "missing-release"
	NullDereference = "null-dereference"
	UseAfterRelease = "use-after-release"
	DoubleRelease   = "double-release"
)

// mostNodes bounds the size of a function. Only a generator writes a larger one.
const mostNodes = 20_000

// A file is one version of a source while it is checked.
type file struct {
	*program.Source
	before *file // the base's version, if it differs
	change *Change
	isTest bool
	habits func() habits

	findings []diffgate.Finding
	holdings flow.Walk[holding] // memory for walks
	nulls    flow.Walk[nullness]
	lives    flow.Walk[life]
}

var testPath = regexp.MustCompile(`(^|/)(t|\w*tests?|unit-?tests?|testsuite|regress|fuzz)/|(^|/)tests?[_-][^/]*$|[_-]tests?\.c$`)

// IsTest reports whether a path is named like that of a test.
func IsTest(path string) bool { return testPath.MatchString(path) }

func newFile(source *program.Source) *file {
	f := &file{Source: source, isTest: IsTest(source.Path)}
	f.habits = sync.OnceValue(f.learnHabits)
	return f
}

// File checks a source. If the change touches it, before is the base's version.
func File(source, before *program.Source, change *Change) []diffgate.Finding {
	f := newFile(source)
	if before != nil {
		f.before, f.change = newFile(before), change
	}
	for _, defined := range source.Functions {
		f.check(defined)
	}
	slices.SortStableFunc(f.findings, func(a, b diffgate.Finding) int { return a.Line - b.Line })
	return f.findings
}

func (f *file) check(defined *program.Function) {
	earlier := f.earlier(defined)
	isOld := earlier != nil && earlier.Text() == defined.Text()
	var formers []*flow.Graph
	if earlier != nil && !isOld {
		formers = earlier.Graphs()
	}
	graphs := defined.Graphs()
	for i, graph := range graphs {
		if len(graph.Nodes) > mostNodes {
			continue
		}
		fn := f.newFunction(defined, graph)
		fn.isOld = isOld
		if len(formers) > 0 {
			fn.before = f.before.newFunction(earlier, formers[min(i, len(formers)-1)])
			fn.was = flow.Align(fn.before.Graph, graph)
			fn.isComparable = !fn.isTest() && len(formers) == len(graphs) && !fn.isExplained()
		}
		fn.checkReleases()
		// A test's macros, such as skip and fail, end it in ways that cannot be seen.
		if !fn.isTest() {
			fn.checkNulls()
			fn.checkLives()
		}
	}
}

// earlier finds a function in the base. Several may have its name, under different conditions.
func (f *file) earlier(now *program.Function) *program.Function {
	if f.before == nil {
		return nil
	}
	then, current := f.before.Defines(now.Name), f.Defines(now.Name)
	if i := slices.IndexFunc(then, func(other *program.Function) bool { return other.Text() == now.Text() }); i >= 0 {
		return then[i]
	}
	if len(then) != len(current) {
		return nil
	}
	return then[slices.Index(current, now)]
}

// A function is one configuration of one version of a definition.
type function struct {
	*flow.Graph
	defined *program.Function
	file    *file
	failure flow.Signs // the results that mean failure

	isOld  bool         // the base has the same text
	before *function    // the base's version, if it differs
	was    []*flow.Node // by ID, the nodes of before

	// isComparable says that what before did and this does not may be a mistake.
	isComparable bool

	callees []*program.Callee // by ID
}

func (f *file) newFunction(defined *program.Function, graph *flow.Graph) *function {
	fn := &function{Graph: graph, defined: defined, file: f, callees: make([]*program.Callee, len(graph.Nodes))}
	fn.failure = fn.failureSigns()
	return fn
}

// isTest reports whether the function may leak on its way to a failure, and trust what it has set up.
func (f *function) isTest() bool {
	name := f.defined.Name
	return f.file.isTest || strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "_test")
}

// isMain reports whether the program ends with the function, which releases everything.
func (f *function) isMain() bool {
	name := f.defined.Name
	return name == "main" || hasAny(name, "main") && len(f.Params) >= 2 && f.Params[0].Name == "argc"
}

func (f *function) callee(n *flow.Node) *program.Callee {
	if f.callees[n.ID] == nil {
		f.callees[n.ID] = f.file.Callee(n)
	}
	return f.callees[n.ID]
}

// counterpart returns what a place of the base's version is called now, or nil.
// A member that the function no longer mentions is made up.
func (f *function) counterpart(old *flow.Place) *flow.Place {
	isNamesake := func(p *flow.Place) bool {
		return p.Text == old.Text && p.Kind == old.Kind && p.Root.Variable.Pointer == old.Root.Variable.Pointer
	}
	rank := 0 // among the variables of its name, in different blocks
	for _, p := range f.before.Places {
		if p == old {
			break
		} else if isNamesake(p) {
			rank++
		}
	}
	for _, p := range f.Places {
		if isNamesake(p) {
			rank--
			if rank < 0 {
				return p
			}
		}
	}
	made := &flow.Place{Text: old.Text, Name: old.Name, Kind: old.Kind, Indirect: old.Indirect}
	if old.Parent == nil {
		made.Root = made
		if old.Kind != flow.Global || f.additions() > 0 {
			return nil
		}
		return made
	}
	made.Parent = f.counterpart(old.Parent)
	if made.Parent == nil {
		return nil
	}
	made.Root, made.Mask = made.Parent.Root, made.Parent.Mask
	return made
}

func (f *function) step(pos syntax.Pos, format string, args ...any) diffgate.Step {
	line, column := f.file.Position(pos)
	return diffgate.Step{Path: f.file.Path, Line: line, Column: column, Message: fmt.Sprintf(format, args...)}
}

// turn describes the side of a branch that a path takes.
func (f *function) turn(n *flow.Node, side int) diffgate.Step {
	// The graph has turned these tests round.
	switch n.Expr.Text {
	case "!=", ">", ">=":
		side = 1 - side
	case "==", "<", "<=":
	default:
		if n.Equality && n.Stmt.Kind != syntax.Switch {
			side = 1 - side
		}
	}
	text := strings.Join(strings.Fields(f.text(n.Expr)), " ")
	if len(text) > 60 || strings.Count(text, "(") != strings.Count(text, ")") || n.Expanded || n.Stmt.Kind == syntax.Switch ||
		n.Stmt.Kind == syntax.Each || n.Expr.Kind == syntax.Binary && n.Expr.X.Kind == syntax.Number {
		return f.step(n.Pos, "the paths part here")
	}
	return f.step(n.Pos, "'%s' is %s", text, [2]string{"true", "false"}[side])
}

func (f *function) text(e *syntax.Expr) string { return f.file.Text[e.Pos:max(e.Pos, e.End)] }

// report adds a finding, unless another configuration or kind of evidence has.
func (f *function) report(rule string, subject *flow.Place, at diffgate.Step, trace []diffgate.Step, fixes ...diffgate.Fix) {
	if !slices.ContainsFunc(f.file.findings, func(known diffgate.Finding) bool {
		return known.Rule == rule && known.Line == at.Line && known.Subject == subject.Text
	}) {
		f.file.findings = append(f.file.findings, diffgate.Finding{
			Rule: rule, Severity: diffgate.SeverityWarning, Path: at.Path, Line: at.Line, Column: at.Column, Message: at.Message,
			Function: f.defined.Name, Subject: subject.Text, Trace: trace, Fixes: fixes,
		})
	}
}

// isTracked reports whether a place is one that a rule can follow and name.
func isTracked(p *flow.Place) bool {
	return p != nil && p.Kind != flow.Temporary && !p.Root.Variable.Cleanup && p.Name != "?"
}

func maskOf(places ...*flow.Place) (mask uint64) {
	for _, p := range places {
		if p != nil {
			mask |= p.Mask
		}
	}
	return mask
}

// hasAny reports whether a name holds one of some words, in any case.
func hasAny(name string, words ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

// isStable reports whether a place changes only where the function names it:
// its index is plain, and its address is stored nowhere.
func (f *function) isStable(p *flow.Place) bool {
	return !p.IsComputed() && !slices.ContainsFunc(f.Nodes, func(n *flow.Node) bool { return n.Op == flow.Assign && n.Value.Address && n.Value.Place == p })
}

// isReported reports whether the function has a finding about a place.
func (f *function) isReported(rule string, p *flow.Place) bool {
	for _, known := range f.file.findings {
		if known.Rule == rule && known.Function == f.defined.Name && known.Subject == p.Text {
			return true
		}
	}
	return false
}

func (f *file) isReportedAt(line int, rules ...string) bool {
	return slices.ContainsFunc(f.findings, func(known diffgate.Finding) bool { return known.Line == line && slices.Contains(rules, known.Rule) })
}
