package flow

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

var unknown = Value{Signs: Any}

// value emits what an expression does, and returns what it yields.
func (b *builder) value(e *syntax.Expr) Value {
	if e == nil {
		return unknown
	}
	switch e.Kind {
	case syntax.Number:
		if strings.Trim(e.Text, "0xXuUlL.") == "" || e.Text == `'\0'` {
			return Value{Constant: "0", Signs: Zero}
		}
		return Value{Constant: e.Text, Signs: Positive}
	case syntax.String:
		return Value{Constant: e.Text, Signs: Positive}
	case syntax.Name:
		if signs, ok := constantSigns(e.Text); ok && b.declared(e.Text) == nil {
			return Value{Constant: e.Text, Signs: signs}
		}
		return b.read(e)
	case syntax.Member, syntax.Arrow, syntax.Index:
		return b.read(e)
	case syntax.Unary:
		return b.unary(e)
	case syntax.Binary:
		return b.binary(e)
	case syntax.Assign:
		return b.assignment(e)
	case syntax.Call, syntax.Choice, syntax.Aggregate:
		if inner := unwrap(e); inner != e {
			return b.value(inner)
		}
		result := b.temporary()
		if e.Kind == syntax.Call {
			result.Text = e.X.Text + "()"
		}
		return b.assign(result, e)
	case syntax.BlockExpr:
		return b.blockValue(e.Block)
	}
	return unknown
}

func (b *builder) read(e *syntax.Expr) Value {
	p := b.locate(e, false)
	if p != nil {
		b.reads = append(b.reads, p)
	}
	if e.Kind == syntax.Name && e.Text == "errno" {
		return Value{Place: p, Signs: Positive}
	}
	return Value{Place: p, Signs: Any}
}

// constantSigns judges a constant by its name, since its value is seldom at hand.
func constantSigns(name string) (signs Signs, isConstant bool) {
	switch {
	case name == "NULL" || name == "nullptr" || name == "false" || name == "FALSE":
		return Zero, true
	case name == "__func__" || name == "true" || name == "TRUE":
		return Positive, true
	case len(name) < 2 || !syntax.IsUpper(name):
		return Any, false
	case name == "OK" || strings.HasSuffix(name, "_OK") || strings.HasSuffix(name, "SUCCESS") || containsAny(name, "ERR_NONE", "ERROR_NONE", "NO_ERR"):
		return Zero, true
	case name[0] == 'E' && !strings.Contains(name, "_") && name != "EOF":
		return Positive, true
	case containsAny(name, "ERR", "FAIL", "INVAL", "NOMEM", "_MEMORY", "FATAL", "BAD", "_ENO", "_NOENT", "NOTFOUND"):
		return NonZero, true
	}
	return Any, true
}

func (b *builder) unary(e *syntax.Expr) Value {
	switch e.Text {
	case "*":
		return b.read(e)
	case "&":
		return Value{Place: b.locate(e.X, true), Address: true, Signs: Positive}
	case "!":
		return b.assign(b.temporary(), e)
	case "++", "--":
		return b.update(e)
	}
	v := b.value(e.X)
	switch {
	case e.Text != "-":
		return unknown
	case v.Signs == Zero:
		return v
	case v.Constant != "":
		return Value{Constant: "-" + v.Constant, Signs: Negative}
	case v.Signs == Positive:
		return Value{Signs: Negative}
	}
	return unknown
}

func (b *builder) binary(e *syntax.Expr) Value {
	if isTest(e) {
		return b.assign(b.temporary(), e)
	}
	if e.Text == "," {
		b.discard(e.X)
		return b.value(e.Y)
	}
	x := b.value(e.X)
	b.value(e.Y)
	if e.Text == "+" || e.Text == "-" || e.Text == "|" { // the last tags a pointer
		return Value{Place: x.Place, Address: x.Address, Interior: true, Signs: Any}
	}
	return unknown
}

func (b *builder) assignment(e *syntax.Expr) Value {
	if e.Text != "=" {
		b.value(e.Y)
		return b.update(e)
	}
	if p := b.locate(e.X, false); p != nil {
		return b.assign(p, e.Y)
	}
	return b.assign(b.variable("?"), e.Y) // somewhere out of sight
}

// update emits an operator such as ++ or +=, which derives a place's value from itself.
func (b *builder) update(e *syntax.Expr) Value {
	p := b.locate(e.X, false)
	if p == nil {
		return unknown
	}
	derived := Value{Place: p, Interior: true, Signs: Any}
	b.store(p, derived, e)
	return derived
}

func (b *builder) store(p *Place, v Value, e *syntax.Expr) {
	n := b.emit(Assign, e.Pos)
	n.Place, n.Value, n.Expr = p, v, e
}

// assign evaluates an expression straight into a place, so that a rule sees
// "p = f()" as one step, also inside ?:.
func (b *builder) assign(p *Place, e *syntax.Expr) Value {
	switch e = unwrap(e); {
	case e.Kind == syntax.Call:
		b.call(e, p)
	case e.Kind == syntax.Choice && e.Y != nil:
		b.either(e.X, func() { b.assign(p, e.Y) }, func() { b.assign(p, e.Z) })
	case e.Kind == syntax.Choice:
		b.assign(p, e.X)
		no, end := b.label(), b.label()
		b.compare(e, "==", Value{Place: p}, Value{Constant: "0", Signs: Zero}, no, end)
		b.place(no)
		b.assign(p, e.Z)
		b.place(end)
	case isTest(e):
		b.computing = true
		b.either(e, func() { b.store(p, Value{Signs: Positive}, e) }, func() { b.store(p, Value{Signs: Zero}, e) })
		b.computing = false
	case e.Kind == syntax.Aggregate:
		b.store(p, Value{Constant: "{}", Signs: Any}, e)
		for _, element := range e.List {
			if v := b.value(element); v.Place != nil {
				b.store(b.child(p, ".", "?", Value{}), v, element)
			}
		}
	default:
		v := b.value(e)
		if v.Constant != "" && v.Signs == Any && p.Variable.Pointer {
			v.Signs = Positive // a macro for a string
		}
		b.store(p, v, e)
		if v.Constant != "" {
			return v
		}
	}
	return Value{Place: p, Signs: Any}
}

// discard emits an expression whose value nothing reads.
func (b *builder) discard(e *syntax.Expr) {
	if e != nil && e.Kind == syntax.Call {
		b.call(e, nil)
	} else {
		b.value(e)
	}
}

func (b *builder) blockValue(block *syntax.Stmt) Value {
	count := len(block.List)
	if count == 0 || block.List[count-1].Kind != syntax.Simple {
		b.statement(block)
		return unknown
	}
	depth := len(b.scope)
	for _, s := range block.List[:count-1] {
		b.statement(s)
	}
	v := b.value(block.List[count-1].Expr)
	b.scope = b.scope[:depth]
	return v
}

func (b *builder) call(e *syntax.Expr, result *Place) {
	target := e.X
	if target.Kind == syntax.Unary {
		target = target.X
	}
	name, indirect := target.Text, target.Kind != syntax.Name || b.declared(target.Text) != nil
	if indirect {
		if pointer := b.value(target); pointer.Is(pointer.Place) {
			n := b.emit(Deref, target.Pos)
			n.Place, n.Expr, n.Expanded = pointer.Place, target, target.Expanded
		}
	} else if result == nil && b.assertion(name, e) {
		return
	}
	args := make([]Value, len(e.List))
	for i, arg := range e.List {
		args[i] = b.value(arg)
	}
	n := b.emit(Call, e.Pos)
	n.Callee, n.Indirect, n.Args, n.Place, n.Expr, n.Expanded, n.Value = name, indirect, args, result, e, e.Expanded, unknown
	switch name {
	case "error", "error_errno", "ERR_PTR", "PTR_ERR", "RET_ERR":
		n.Value.Signs = Negative
	}
	// The GNU C library's error ends the program if it is given a status.
	exits := name == "error" && len(args) > 2 && args[0].Signs&Zero == 0 && e.List[0].Kind != syntax.String
	exits = exits || len(args) > 0 && args[0].Constant == "EXIT_FAILURE"
	if result == nil && !indirect && (exits || b.neverReturns(name)) {
		b.emit(Stop, e.Pos)
	}
}

// assertion emits a call as the test that it is, if it is one.
func (b *builder) assertion(name string, e *syntax.Expr) bool {
	isRefusal := strings.HasPrefix(name, "BUG_ON")
	if len(e.List) == 0 || !isRefusal && !containsAny(name, "assert", "Assert", "ASSERT", "VERIFY", "ASSUME") {
		return false
	}
	// One such as assert_equal compares its arguments instead.
	test := slices.IndexFunc(e.List, isTest)
	lower := strings.ToLower(name)
	isPlain := isRefusal || strings.HasSuffix(lower, "assert") || strings.HasSuffix(lower, "verify") || strings.HasSuffix(lower, "assume") ||
		containsAny(lower, "_se", "true", "nonnull", "not_null", "_msg")
	if test < 0 && !isPlain {
		return false
	}
	goOn, stop := b.label(), b.label()
	b.asserting = true
	if isRefusal {
		b.condition(e.List[0], stop, goOn)
	} else {
		b.condition(e.List[max(test, 0)], goOn, stop)
	}
	b.asserting = false
	b.place(stop)
	b.emit(Stop, e.Pos)
	b.place(goOn)
	return true
}

// unwrap looks through the macros that yield their argument.
func unwrap(e *syntax.Expr) *syntax.Expr {
	for e.Kind == syntax.Call && len(e.List) > 0 {
		name := e.X.Text
		if syntax.IsUpper(name) && len(e.List) <= 2 && (strings.HasSuffix(name, "CAST") || strings.HasSuffix(name, "CONST")) {
			e = e.List[len(e.List)-1]
			continue
		}
		if !strings.HasSuffix(name, "likely") && !strings.HasSuffix(name, "LIKELY") && !strings.HasSuffix(name, "likely_") &&
			name != "__builtin_expect" && !strings.HasPrefix(name, "WARN_ON") && !strings.HasPrefix(name, "__predict_") {
			break
		}
		e = e.List[0]
	}
	return e
}
