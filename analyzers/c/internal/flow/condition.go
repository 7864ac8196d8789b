package flow

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

func isTest(e *syntax.Expr) bool {
	switch e.Text {
	case "!", "&&", "||", "==", "!=", "<", "<=", ">", ">=":
		return e.Kind == syntax.Unary || e.Kind == syntax.Binary
	}
	return false
}

// condition emits the branches of a test.
func (b *builder) condition(e *syntax.Expr, yes, no *Node) {
	e = unwrap(e)
	zero, firstRead := Value{Constant: "0", Signs: Zero}, len(b.reads)
	var n *Node
	switch {
	case e.Kind == syntax.Call && len(e.List) == 1 && e.X.Text == "IS_ERR":
		n = b.compare(e, "<", b.value(e.List[0]), zero, yes, no)
	case e.Kind == syntax.Call && len(e.List) == 1 && e.X.Text == "IS_ERR_OR_NULL":
		n = b.compare(e, "<=", b.value(e.List[0]), zero, yes, no)
	case e.Kind == syntax.Call && len(e.List) > 0 && isTest(e.List[0]) && syntax.IsUpper(e.X.Text):
		b.condition(e.List[0], yes, no) // a hint for the optimiser
	case !isTest(e):
		n = b.compare(e, "==", b.value(e), zero, no, yes)
	case e.Text == "!":
		b.condition(e.X, no, yes)
	case e.Text == "&&" || e.Text == "||":
		second := b.label()
		if e.Text == "&&" {
			b.condition(e.X, second, no)
		} else {
			b.condition(e.X, yes, second)
		}
		b.place(second)
		b.condition(e.Y, yes, no)
	default:
		n = b.compare(e, e.Text, b.value(e.X), b.value(e.Y), yes, no)
	}
	// A test that signs cannot express may still be asked twice.
	if n != nil && n.term == nil && (n.Place == nil || n.Place.Kind == Temporary || n.Holds[0]&n.Holds[1] != 0) && isRepeatable(e) {
		n.term = b.termOf(testHash(e), b.reads[firstRead:])
	}
}

func (b *builder) branch(e *syntax.Expr, yes, no *Node) *Node {
	n := b.emit(Branch, e.Pos)
	n.Expr, n.Next, n.Holds, n.Value, n.Asserted = e, [2]*Node{yes, no}, [2]Signs{Any, Any}, unknown, b.asserting
	n.Expanded, n.IsValue = n.Expanded || e.Expanded, b.computing
	b.last = nil
	return n
}

// compare emits the branch for "x operator y" as one of ==, < and <=. It returns
// nil if the result is constant.
func (b *builder) compare(e *syntax.Expr, operator string, x, y Value, yes, no *Node) *Node {
	if x.Constant != "" && y.Constant == "" {
		x, y, operator = y, x, mirrored[operator]
	}
	if opposite, ok := opposites[operator]; ok {
		operator, yes, no = opposite, no, yes
	}
	holds := signsOfTest(operator, y)
	if x.Constant != "" && (x.Signs&holds[0] == 0 || x.Signs&holds[1] == 0) {
		if x.Signs&holds[0] == 0 {
			yes = no
		}
		b.goTo(yes)
		return nil
	}
	n := b.branch(e, yes, no)
	if x.Is(x.Place) {
		n.Place, n.Value, n.Holds, n.Equality = x.Place, y, holds, operator == "=="
		if n.Equality && y.Constant != "" && holds[0]&holds[1] != 0 {
			n.term = b.equalityOf(x.Place, y.Constant)
		}
	}
	return n
}

var (
	mirrored  = map[string]string{"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
	opposites = map[string]string{"!=": "==", ">=": "<", ">": "<="}
)

// signsOfTest returns what x may be if "x operator y" holds, and if it does not.
func signsOfTest(operator string, y Value) [2]Signs {
	switch {
	case y.Constant == "":
		return [2]Signs{Any, Any}
	case operator == "==" && y.Signs == Zero:
		return [2]Signs{Zero, NonZero}
	case operator == "<" && y.Signs == Zero, operator != "<" && y.Constant == "-1":
		return [2]Signs{Negative, Zero | Positive}
	case operator == "<=" && y.Signs == Zero, operator == "<" && y.Constant == "1":
		return [2]Signs{Negative | Zero, Positive}
	case operator == "==" || y.Signs == Negative:
		return [2]Signs{y.Signs, Any}
	case y.Signs == Positive:
		return [2]Signs{Any, Positive}
	}
	return [2]Signs{Any, Any}
}

func (b *builder) termOf(hash uint64, reads []*Place) *Place {
	if b.terms[hash] == nil {
		b.terms[hash] = b.temporary()
		b.terms[hash].reads = slices.Clip(reads)
	}
	return b.terms[hash]
}

func (b *builder) equalityOf(p *Place, constant string) *Place {
	if i := slices.IndexFunc(p.terms, func(term *Place) bool { return term.constant == constant }); i >= 0 {
		return p.terms[i]
	}
	term := b.temporary()
	term.reads, term.constant, p.terms = []*Place{p}, constant, append(p.terms, term)
	return term
}

// isRepeatable reports whether a test gives the same answer while its variables stay.
func isRepeatable(e *syntax.Expr) bool {
	switch {
	case e == nil:
		return true
	case e.Kind == syntax.Assign || e.Kind == syntax.BlockExpr || e.Text == "++" || e.Text == "--":
		return false
	case e.Kind == syntax.Call:
		name := e.X.Text
		return syntax.IsUpper(name) || strings.HasPrefix(name, "is") || strings.HasSuffix(name, "cmp") ||
			containsAny(name, "_is_", "Is", "has_", "need", "enabled", "support", "use_")
	}
	return isRepeatable(e.X) && isRepeatable(e.Y) && isRepeatable(e.Z)
}

// testHash is equal for a comparison and its opposite, which become one branch.
func testHash(e *syntax.Expr) uint64 {
	if opposite, ok := opposites[e.Text]; ok && isTest(e) {
		turned := *e
		turned.Text = opposite
		return Hash(&turned)
	}
	return Hash(e)
}

var seed = maphash.MakeSeed()

// Hash is equal for expressions that are written alike. It holds for one run.
func Hash(e *syntax.Expr) uint64 {
	if e == nil {
		return 0
	}
	const prime = 1099511628211
	hash := (((maphash.String(seed, e.Text)+uint64(e.Kind))*prime+Hash(e.X))*prime+Hash(e.Y))*prime + Hash(e.Z)
	for _, element := range e.List {
		hash = hash*prime + Hash(element)
	}
	return hash
}
