package flow

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

type builder struct {
	graph        *Graph
	neverReturns func(callee string) bool

	last         *Node // whose successor comes next; nil after a jump
	nodes        []*Node
	free         []Node
	stmt, parent *syntax.Stmt
	asserting    bool
	computing    bool

	scope   []*Place
	globals map[string]*Place
	terms   map[uint64]*Place
	reads   []*Place // every place that was evaluated, in order

	labels       map[string]*Node
	onBreak      *Node
	onContinue   *Node
	breaksSwitch bool
	cases        *[]switchCase
}

type switchCase struct {
	stmt *syntax.Stmt
	node *Node
}

// Build returns the graph of a function's body.
func Build(params []syntax.Variable, body *syntax.Stmt, neverReturns func(callee string) bool) *Graph {
	b := &builder{graph: &Graph{}, neverReturns: neverReturns, globals: map[string]*Place{}, terms: map[uint64]*Place{}, labels: map[string]*Node{}}
	for _, param := range params {
		b.graph.Params = append(b.graph.Params, b.declare(param, Param))
	}
	entry := b.emit(Pass, body.Pos)
	entry.Stmt = body
	b.statement(body)
	b.emit(Return, max(body.End-1, 0)).Value.Signs = Any
	b.finish(entry)
	return b.graph
}

// label makes a node that does nothing, to be placed later.
func (b *builder) label() *Node {
	if len(b.free) == 0 {
		b.free = make([]Node, min(len(b.nodes)+8, 64))
	}
	n := &b.free[0]
	b.free = b.free[1:]
	return n
}

func (b *builder) place(n *Node) {
	b.goTo(n)
	b.last, b.nodes = n, append(b.nodes, n)
}

func (b *builder) goTo(n *Node) {
	if b.last != nil {
		b.last.Next[0] = n
	}
	b.last = nil
}

func (b *builder) emit(op Op, pos syntax.Pos) *Node {
	n := b.label()
	n.Op, n.Pos, n.Stmt, n.Parent = op, pos, b.stmt, b.parent
	n.Expanded = b.stmt != nil && b.stmt.Expanded
	b.place(n)
	if op == Return || op == Stop {
		b.last = nil
	}
	return n
}

func (b *builder) named(label string) *Node {
	if b.labels[label] == nil {
		b.labels[label] = b.label()
	}
	return b.labels[label]
}

func (b *builder) statement(s *syntax.Stmt) {
	if s == nil {
		return
	}
	stmt, parent := b.stmt, b.parent
	b.stmt, b.parent = s, stmt
	switch s.Kind {
	case syntax.Block, syntax.Sequence:
		depth := len(b.scope)
		for _, inner := range s.List {
			b.statement(inner)
		}
		if s.Kind == syntax.Block {
			b.scope = b.scope[:depth]
		}
	case syntax.Simple:
		b.discard(s.Expr)
	case syntax.Declare:
		b.declaration(s)
	case syntax.If:
		b.either(s.Expr, func() { b.statement(s.Body) }, func() { b.statement(s.Else) })
	case syntax.Each:
		// A macro that is given no variable has none to step.
		if slices.ContainsFunc(s.Expr.List, func(arg *syntax.Expr) bool { return arg.Kind != syntax.String }) {
			b.loop(s)
		} else {
			b.statement(s.Body)
		}
	case syntax.Loop, syntax.DoWhile:
		b.loop(s)
	case syntax.Switch:
		b.switchOn(s)
	case syntax.Case:
		if b.cases != nil {
			*b.cases = append(*b.cases, switchCase{s, b.label()})
			b.place((*b.cases)[len(*b.cases)-1].node)
		}
	case syntax.Label:
		if slices.Contains(b.nodes, b.named(s.Label)) { // a macro that is used twice may repeat one
			delete(b.labels, s.Label)
		}
		b.place(b.named(s.Label))
	case syntax.Goto:
		b.jump(b.named(s.Label))
	case syntax.Continue:
		b.jump(b.onContinue)
	case syntax.Break:
		if b.breaksSwitch {
			b.goTo(b.onBreak)
		} else {
			b.jump(b.onBreak)
		}
	case syntax.Return:
		b.returnValue(s.Expr)
	case syntax.Opaque:
		b.emit(Stop, s.Pos)
	}
	b.stmt, b.parent = stmt, parent
}

func (b *builder) declaration(s *syntax.Stmt) {
	switch {
	case s.Variable.Static:
		b.declare(s.Variable, Global)
	case s.Expr != nil:
		b.assign(b.declare(s.Variable, Local), s.Expr)
	default:
		b.declare(s.Variable, Local)
	}
}

func (b *builder) jump(to *Node) {
	b.emit(Jump, b.stmt.Pos)
	b.goTo(to)
}

func (b *builder) returnValue(e *syntax.Expr) {
	if e != nil && e.Kind == syntax.Choice && e.Y != nil {
		b.either(e.X, func() { b.returnValue(e.Y) }, func() { b.returnValue(e.Z) })
		return
	}
	value := b.value(e)
	n := b.emit(Return, b.stmt.Pos)
	n.Value, n.Expr = value, e
}

func (b *builder) either(test *syntax.Expr, then, otherwise func()) {
	yes, no, end := b.label(), b.label(), b.label()
	b.condition(test, yes, no)
	b.place(yes)
	then()
	b.goTo(end)
	b.place(no)
	otherwise()
	b.place(end)
}

func (b *builder) loop(s *syntax.Stmt) {
	depth, onBreak, onContinue, breaksSwitch := len(b.scope), b.onBreak, b.onContinue, b.breaksSwitch
	for _, first := range s.List {
		b.statement(first)
	}
	head, body, next, end := b.emit(Pass, s.Pos), b.label(), b.label(), b.label()
	head.Stmt = s // a label with a statement stays in the graph, so that every cycle has a node
	b.onBreak, b.onContinue, b.breaksSwitch = end, next, false
	switch {
	case s.Kind == syntax.Each:
		b.forgetCursors(s.Expr)
		b.branch(s.Expr, body, end)
	case s.Kind == syntax.Loop && s.Expr != nil:
		b.condition(s.Expr, body, end)
	}
	b.place(body)
	b.statement(s.Body)
	b.place(next)
	if s.Kind == syntax.DoWhile {
		b.condition(s.Expr, head, end)
	}
	b.discard(s.Step)
	b.goTo(head)
	b.place(end)
	b.scope, b.onBreak, b.onContinue, b.breaksSwitch = b.scope[:depth], onBreak, onContinue, breaksSwitch
}

// forgetCursors allows for a macro that loops setting any variable that it is given.
func (b *builder) forgetCursors(head *syntax.Expr) {
	for _, arg := range head.List {
		if arg.Kind == syntax.Name {
			if p := b.variable(arg.Text); p.Kind != Global {
				b.emit(Forget, arg.Pos).Place = p
			}
		}
	}
}

func (b *builder) switchOn(s *syntax.Stmt) {
	outer, onBreak, breaksSwitch := b.cases, b.onBreak, b.breaksSwitch
	subject, tests, end := b.value(s.Expr), b.label(), b.label()
	b.goTo(tests)
	var cases []switchCase
	b.cases, b.onBreak, b.breaksSwitch = &cases, end, true
	b.statement(s.Body)
	b.goTo(end)
	b.place(tests)
	otherwise := end
	for _, c := range cases {
		if c.stmt.Expr == nil {
			otherwise = c.node
			continue
		}
		next := b.label()
		b.compare(c.stmt.Expr, "==", subject, b.value(c.stmt.Expr), c.node, next)
		b.place(next)
	}
	b.goTo(otherwise)
	b.place(end)
	b.cases, b.onBreak, b.breaksSwitch = outer, onBreak, breaksSwitch
}

// finish drops labels and dead code, and numbers what is left.
func (b *builder) finish(entry *Node) {
	// What only failures lead to is reached in a second round.
	var failures []*Node
	reach := func(pending []*Node, failing bool) {
		for len(pending) > 0 {
			n := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if n == nil || n.reached {
				continue
			}
			n.reached, n.Failing = true, failing
			n.Next = [2]*Node{pastLabels(n.Next[0]), pastLabels(n.Next[1])}
			if !failing && n.Op == Jump && isFailureLabel(n.Stmt.Label) {
				failures = append(failures, n.Next[0])
			} else {
				pending = append(pending, n.Next[:]...)
			}
		}
	}
	reach([]*Node{entry}, false)
	reach(failures, true)
	b.graph.Nodes = slices.DeleteFunc(b.nodes, func(n *Node) bool { return !n.reached })
	for id, n := range b.graph.Nodes {
		n.ID, n.mentions = id, maskOf(n.Place)|maskOf(n.Value.Place)
		if n.Op == Call {
			n.mentions |= AnyCall
		}
		for _, arg := range n.Args {
			n.mentions |= maskOf(arg.Place)
		}
	}
	b.graph.chooseFacts()
}

func pastLabels(n *Node) *Node {
	for n != nil && n.Op == Pass && n.Stmt == nil {
		n = n.Next[0]
	}
	return n
}

func maskOf(p *Place) uint64 {
	if p == nil {
		return 0
	}
	return p.Mask
}

func isFailureLabel(label string) bool {
	return containsAny(strings.ToLower(label), "err", "fail", "bad", "undo", "abort", "unwind", "nomem", "oom", "inval", "free", "destroy")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
