package pair

// What Go's syntax tree knows better than statements do. They end at every
// brace, so they cut a composite literal off its call, and they cannot tell
// which value of a list, a range or a closure's call goes to which name.

import (
	"go/ast"
	"go/parser"
	"go/token"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// goSyntax is what the tree says of each statement. It is empty for a file in
// another language, and for one that does not parse.
type goSyntax struct {
	parses      bool
	assignments map[int][]assignment
	tails       map[int][]string // the tokens from a composite literal's brace on

	file     *source.File
	start    token.Pos               // of the file's text
	closures map[string]*ast.FuncLit // the latest that each name was given
}

// whole returns the statement's tokens, with those that a brace cut off.
func (s spot) whole() []string { return append(s.tokens(), s.file.goSyntax().tails[s.statement]...) }

// sameLiteral reports whether two statements go on alike after their braces.
func sameLiteral(b, h *site) bool {
	return relate(b, h).compare(termsOf(b.file.goSyntax().tails[b.statement]), termsOf(h.file.goSyntax().tails[h.statement])) != different
}

func (v *version) goSyntax() *goSyntax {
	if v.syntax != nil {
		return v.syntax
	}
	v.syntax = &goSyntax{assignments: map[int][]assignment{}, tails: map[int][]string{}, file: v.File, closures: map[string]*ast.FuncLit{}}
	if v.Language == source.Go {
		if tree, err := parser.ParseFile(token.NewFileSet(), "", v.Text, parser.SkipObjectResolution); err == nil {
			v.syntax.parses, v.syntax.start = true, tree.FileStart
			ast.PreorderStack(tree, nil, v.syntax.visit)
		}
	}
	return v.syntax
}

func (g *goSyntax) visit(node ast.Node, outer []ast.Node) bool {
	switch n := node.(type) {
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE || n.Tok == token.ASSIGN {
			for i, name := range n.Lhs {
				g.assign(name, n.Rhs[min(i, len(n.Rhs)-1)], false)
			}
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			if len(n.Values) > 0 {
				g.assign(name, n.Values[min(i, len(n.Values)-1)], false)
			}
		}
	case *ast.RangeStmt:
		g.assign(n.Key, n.X, true)
		g.assign(n.Value, n.X, true)
	case *ast.CallExpr:
		g.passArguments(n)
	case *ast.CompositeLit:
		// The first literal of a statement is where it was cut.
		if statement := g.file.StatementBefore(int(n.Lbrace - g.start)); g.tails[statement] == nil {
			g.tails[statement] = g.tokens(n.Lbrace, endOfExpression(n, outer))
		}
	}
	return true
}

// passArguments binds the parameters of a function literal that is called.
func (g *goSyntax) passArguments(call *ast.CallExpr) {
	literal, _ := call.Fun.(*ast.FuncLit)
	if name, ok := call.Fun.(*ast.Ident); ok {
		literal = g.closures[name.Name]
	}
	if literal == nil {
		return
	}
	arguments := call.Args
	for _, field := range literal.Type.Params.List {
		for _, name := range field.Names {
			if len(arguments) > 0 {
				g.assign(name, arguments[0], false)
				arguments = arguments[1:]
			}
		}
	}
}

func (g *goSyntax) assign(target, value ast.Expr, isElement bool) {
	if name, ok := target.(*ast.Ident); ok {
		g.closures[name.Name], _ = value.(*ast.FuncLit)
		statement := g.file.StatementBefore(int(name.End() - g.start))
		g.assignments[statement] = append(g.assignments[statement], assignment{name.Name, g.tokens(value.Pos(), value.End()), isElement})
	}
}

func (g *goSyntax) tokens(from, to token.Pos) []string {
	text := g.file.Text[from-g.start : to-g.start]
	return source.Tokens(source.Go, text[:min(len(text), expressionBytes)])
}

// endOfExpression returns the end of the calls that a literal is an argument of.
func endOfExpression(literal ast.Node, outer []ast.Node) token.Pos {
	end := literal.End()
	for i := len(outer) - 1; i >= 0; i-- {
		switch outer[i].(type) {
		case *ast.CallExpr, *ast.UnaryExpr, *ast.SelectorExpr:
			end = outer[i].End()
		default:
			return end
		}
	}
	return end
}
