package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// A program is a parsed script with the indexes that the rules need.
type program struct {
	text      text.Text
	file      *syntax.File
	parents   map[syntax.Node]syntax.Node
	functions []*syntax.FuncDecl
	calls     map[string][]*syntax.Stmt // by the command's name
	assigns   map[string][]*syntax.Assign
	reads     map[string][]read
	templated bool
	end       int // of the text that the shell reads
}

func parseStrictly(t text.Text) (*program, error) {
	file, size := &syntax.File{}, len(t.Value)
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(t.Value)) {
		if err == nil {
			file.Stmts = append(file.Stmts, stmt)
			continue
		}
		if strings.Contains(err.Error(), "nesting is deeper") {
			return nil, errNesting
		}
		// The shell never reads what follows its exit, such as an archive.
		end := slices.IndexFunc(file.Stmts, endsScript)
		if end < 0 {
			return nil, err
		}
		file.Stmts, size = file.Stmts[:end+1], int(file.Stmts[end].End().Offset())
		break
	}
	p := &program{
		text: t, file: file, end: min(size, len(t.Value)),
		parents: map[syntax.Node]syntax.Node{},
		calls:   map[string][]*syntax.Stmt{},
		assigns: map[string][]*syntax.Assign{},
		reads:   map[string][]read{},
	}
	return p, p.index()
}

func endsScript(s *syntax.Stmt) bool {
	name, args := simple(s)
	if name == "eval" { // as in a Perl program that opens as a shell script
		line := strings.Fields(strings.Join(values(args), " "))
		return len(line) > 1 && line[0] == "exec"
	}
	if chain, ok := s.Cmd.(*syntax.BinaryCmd); ok && !isPipe(chain) {
		first, _ := simple(chain.X)
		return endsScript(chain.X) || chain.Op == syntax.AndStmt && among(first, "eval true :") && endsScript(chain.Y)
	}
	return name == "exit" || name == "exec" && len(args) > 0
}

func (p *program) index() (err error) {
	var stack []syntax.Node
	depth := 0
	syntax.Walk(p.file, func(node syntax.Node) bool {
		if node == nil {
			if _, ok := stack[len(stack)-1].(*syntax.Stmt); ok {
				depth--
			}
			stack = stack[:len(stack)-1]
			return true
		}
		if depth > maxNesting || len(stack) > 8*maxNesting {
			err = errNesting
			return false
		}
		if _, leaf := node.(*syntax.Lit); !leaf && len(stack) > 0 {
			p.parents[node] = stack[len(stack)-1]
		}
		stack = append(stack, node)
		switch node := node.(type) {
		case *syntax.Stmt:
			depth++
			if name, _ := simple(node); name != "" {
				p.calls[name] = append(p.calls[name], node)
			}
		case *syntax.FuncDecl:
			if node.Name != nil {
				p.functions = append(p.functions, node)
			}
		case *syntax.Word:
			p.templated = p.templated || p.opensTemplate(node)
		}
		p.indexVariables(node)
		return true
	})
	return err
}

// opensTemplate reports whether a word holds, unquoted, what only a template
// language would write.
func (p *program) opensTemplate(word *syntax.Word) bool {
	if r, ok := p.parents[word].(*syntax.Redirect); ok && r.Hdoc == word || len(word.Parts) == 0 {
		return false
	}
	lit, ok := word.Parts[len(word.Parts)-1].(*syntax.Lit)
	if !ok {
		return false
	}
	if _, inExpansion := p.parents[word].(*syntax.ParamExp); inExpansion {
		return false
	}
	value := strings.TrimSuffix(lit.Value, "-")
	return value == "{%" || strings.HasSuffix(value, "{{") && !strings.HasSuffix(value, `\{{`)
}

// source returns the text of a node.
func (p *program) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(p.text.Value))
	return p.text.Value[min(offset(node), end):end]
}

func offset(node syntax.Node) int { return int(node.Pos().Offset()) }

func within(inner, outer syntax.Node) bool {
	return !outer.Pos().After(inner.Pos()) && outer.End().After(inner.Pos())
}

// enclosing returns the closest node of type T around node, or nil.
func enclosing[T syntax.Node](p *program, node syntax.Node) (found T) {
	for node = p.parents[node]; node != nil; node = p.parents[node] {
		if found, ok := node.(T); ok {
			return found
		}
	}
	return found
}

// siblings returns the list of statements that s is in, and its index. The
// list is nil for an operand, and for the body of a function.
func (p *program) siblings(s *syntax.Stmt) ([]*syntax.Stmt, int) {
	for _, list := range lists(p.parents[s]) {
		i, found := slices.BinarySearchFunc(list, offset(s), func(s *syntax.Stmt, at int) int { return offset(s) - at })
		if found {
			return list, i
		}
	}
	return nil, 0
}

func lists(node syntax.Node) [][]*syntax.Stmt {
	switch node := node.(type) {
	case *syntax.File:
		return [][]*syntax.Stmt{node.Stmts}
	case *syntax.Block:
		return [][]*syntax.Stmt{node.Stmts}
	case *syntax.Subshell:
		return [][]*syntax.Stmt{node.Stmts}
	case *syntax.CmdSubst:
		return [][]*syntax.Stmt{node.Stmts}
	case *syntax.CaseItem:
		return [][]*syntax.Stmt{node.Stmts}
	case *syntax.ForClause:
		return [][]*syntax.Stmt{node.Do}
	case *syntax.IfClause:
		return [][]*syntax.Stmt{node.Then, node.Cond}
	case *syntax.WhileClause:
		return [][]*syntax.Stmt{node.Do, node.Cond}
	}
	return nil
}
