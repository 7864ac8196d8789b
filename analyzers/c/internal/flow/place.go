package flow

import "github.com/diffgate/diffgate/internal/c/syntax"

func (b *builder) newRoot(name string, kind Kind) *Place {
	p := &Place{Text: name, Name: name, Kind: kind, Mask: 1 << (len(b.graph.Places) % 63)}
	p.Root = p
	b.graph.Places = append(b.graph.Places, p)
	return p
}

func (b *builder) temporary() *Place { return b.newRoot("", Temporary) }

func (b *builder) declare(v syntax.Variable, kind Kind) *Place {
	p := b.newRoot(v.Name, kind)
	p.Variable = v
	b.scope = append(b.scope, p)
	return p
}

func (b *builder) declared(name string) *Place {
	for i := len(b.scope) - 1; i >= 0; i-- {
		if b.scope[i].Name == name {
			return b.scope[i]
		}
	}
	return nil
}

func (b *builder) variable(name string) *Place {
	if p := b.declared(name); p != nil {
		return p
	}
	if b.globals[name] == nil {
		b.globals[name] = b.newRoot(name, Global)
	}
	return b.globals[name]
}

// locate evaluates an expression that names a place, or returns nil. The
// pointer that leads to it last is not followed if only its address is wanted.
func (b *builder) locate(e *syntax.Expr, addressOnly bool) *Place {
	switch {
	case e.Kind == syntax.Name:
		return b.variable(e.Text)
	case e.Kind == syntax.Member:
		return b.child(b.locate(e.X, addressOnly), ".", e.Text, Value{})
	case e.Kind != syntax.Arrow && e.Kind != syntax.Index && (e.Kind != syntax.Unary || e.Text != "*"):
		return b.value(e).Place
	}
	pointer := b.value(e.X)
	index := b.value(e.Y)
	isArray := pointer.Place != nil && pointer.Place.Variable.Array && pointer.Place.Kind != Param
	if pointer.Place != nil && !pointer.Address && !isArray && !addressOnly {
		n := b.emit(Deref, e.Pos)
		n.Place, n.Expr, n.Expanded = pointer.Place, e, e.Expanded
	}
	switch {
	case e.Kind == syntax.Index || pointer.Interior:
		return b.child(pointer.Place, "[", "[]", index)
	case e.Kind == syntax.Arrow && pointer.Address:
		return b.child(pointer.Place, ".", e.Text, Value{})
	case e.Kind == syntax.Arrow:
		return b.child(pointer.Place, "->", e.Text, Value{})
	case pointer.Address:
		return pointer.Place
	}
	return b.child(pointer.Place, "*", "*", Value{})
}

func (b *builder) child(parent *Place, operator, name string, index Value) *Place {
	if parent == nil {
		return nil
	}
	// Two elements with computed indexes are never taken for the same.
	computed := name == "[]" && (index.Interior || index.Place == nil && index.Constant == "")
	for _, c := range parent.children {
		if !computed && c.Name == name && c.Index == index.Place && c.constant == index.Constant {
			return c
		}
	}
	p := &Place{Name: name, Parent: parent, Root: parent.Root, Kind: parent.Kind, Index: index.Place, constant: index.Constant, computed: computed}
	p.Mask = parent.Mask | maskOf(index.Place)
	p.isTarget = operator != "." && (!parent.Variable.Array || parent.Kind == Param)
	p.Indirect = parent.Indirect || p.isTarget
	outer := parent.Text
	if parent.Name == "*" {
		outer = "(" + outer + ")"
	}
	switch {
	case operator == "*":
		p.Text = "*" + parent.Text
	case operator != "[":
		p.Text = outer + operator + name
	case index.Place != nil:
		p.Text = outer + "[" + index.Place.Text + "]"
	default:
		p.Text = outer + "[" + index.Constant + "]"
	}
	if !computed {
		parent.children = append(parent.children, p)
	}
	b.graph.Places = append(b.graph.Places, p)
	return p
}
