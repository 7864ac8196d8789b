package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A read is a place where a variable's value is taken.
type read struct {
	node syntax.Node
	kind readKind
}

type readKind int

const (
	readLogged readKind = iota // printed for people
	readUsed                   // given to a command, a file or another variable
	readTested                 // it decides a branch or the exit status, or has a default
)

func (p *program) indexVariables(node syntax.Node) {
	add := func(name string, kind readKind) { p.reads[name] = append(p.reads[name], read{node, kind}) }
	switch node := node.(type) {
	case *syntax.Assign:
		if node.Name == nil {
			return
		}
		if !node.Naked {
			p.assigns[node.Name.Value] = append(p.assigns[node.Name.Value], node)
		}
		if decl, ok := p.parents[node].(*syntax.DeclClause); ok && decl.Variant.Value == "export" {
			add(node.Name.Value, readUsed)
		}
	case *syntax.ParamExp:
		if node.Param != nil {
			add(node.Param.Value, p.kindOfRead(node))
		}
	case *syntax.Word:
		if p.isArithmetic(node) && syntax.ValidName(node.Lit()) {
			add(node.Lit(), p.kindOfRead(node))
		}
	case *syntax.Stmt:
		if name, args := simple(node); name == "trap" && len(args) > 0 {
			for _, word := range strings.FieldsFunc(value(args[0]), isNotNameChar) {
				add(word, readTested)
			}
		}
	}
}

func isNotNameChar(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

func (p *program) isArithmetic(word *syntax.Word) bool {
	switch p.parents[word].(type) {
	case *syntax.BinaryArithm, *syntax.UnaryArithm, *syntax.ParenArithm, *syntax.ArithmCmd, *syntax.ArithmExp:
		return true
	}
	return false
}

func (p *program) kindOfRead(node syntax.Node) readKind {
	if param, ok := node.(*syntax.ParamExp); ok && handlesEmpty(param) {
		return readTested
	}
	s := enclosing[*syntax.Stmt](p, node)
	if outer := enclosing[*syntax.ParamExp](p, node); outer != nil && within(outer, s) && handlesEmpty(outer) {
		return readTested // a last resort, which may be empty
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.TestClause, *syntax.CaseClause:
		return readTested
	case *syntax.ForClause:
		if slices.ContainsFunc(cmd.Do, cleansUp) {
			return readTested // with nothing to clean up, nothing is missed
		}
	case *syntax.WhileClause:
		return readTested // its input, of which it expects any number of lines
	case *syntax.ArithmCmd:
		if len(assignedBy(cmd)) == 0 {
			return readTested
		}
		return readLogged // a counter that only counts itself
	}
	name, args := simple(s)
	if among(name, "[ test exit return") || isQuietGrep(append([]string{name}, values(args)...)) || p.inCondition(s) && p.isFilterTest(s) {
		return readTested
	}
	if (isPrint(name) || isLogger(name)) && p.printsToLog(s) {
		return readLogged
	}
	return readUsed
}

func isQuietGrep(line []string) bool {
	i := slices.Index(line, "grep")
	return i >= 0 && hasFlag(line[i:], "q", "--quiet")
}

func cleansUp(s *syntax.Stmt) bool {
	if chain, ok := s.Cmd.(*syntax.BinaryCmd); ok {
		return cleansUp(chain.X)
	}
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && slices.ContainsFunc(call.Args, func(arg *syntax.Word) bool { return among(arg.Lit(), "rm rmi delete kill stop") })
}

func handlesEmpty(param *syntax.ParamExp) bool {
	if param.Exp == nil {
		return false
	}
	switch param.Exp.Op {
	case syntax.ErrorUnsetOrNull, syntax.AlternateUnsetOrNull:
		return true
	case syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull:
		return param.Exp.Word != nil
	}
	return false
}

func isLogger(name string) bool {
	return among(name, "log info debug warn warning") || strings.HasPrefix(name, "log_")
}

// isFilterTest reports whether s only passes on or searches a value.
func (p *program) isFilterTest(s *syntax.Stmt) bool {
	name, _ := simple(s)
	return isPrint(name) || among(name, "grep egrep jq")
}

// inCondition reports whether s is, or is a part of, what an "if", a loop,
// "&&" or "||" tests.
func (p *program) inCondition(s *syntax.Stmt) bool {
	for {
		switch parent := p.parents[s].(type) {
		case *syntax.IfClause:
			return slices.Contains(parent.Cond, s)
		case *syntax.WhileClause:
			return slices.Contains(parent.Cond, s)
		case *syntax.BinaryCmd:
			if !isPipe(parent) && parent.X == s {
				return true
			}
			s = p.parents[parent].(*syntax.Stmt)
		default:
			return false
		}
	}
}

// printsToLog reports whether nothing around s takes its output.
func (p *program) printsToLog(s *syntax.Stmt) bool {
	for node := syntax.Node(s); node != nil; node = p.parents[node] {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.Stmt:
			if stdout, _ := destinations(node); stdout != nil {
				return !isFile(stdout)
			}
			if pipe := p.parents[node]; isPipe(pipe) && pipe.(*syntax.BinaryCmd).X == node {
				name, _ := simple(pipe.(*syntax.BinaryCmd).Y)
				return name == "tee"
			}
		}
	}
	return true
}

// readsAfter lists the reads that may meet the value which a variable has at a node.
func (w *walker) readsAfter(name string, at syntax.Node) (reads []read) {
	function, loop := enclosing[*syntax.FuncDecl](w.program, at), w.outerLoop(at)
	local := function != nil && w.isLocal(name, function)
	for _, r := range w.reads[name] {
		if !w.step() {
			break
		}
		if local && !within(r.node, function) {
			continue
		}
		reader := enclosing[*syntax.FuncDecl](w.program, r.node)
		_, trap := r.node.(*syntax.Stmt)
		if trap || reader != function || offset(r.node) >= offset(at) || loop != nil && within(r.node, loop) {
			reads = append(reads, r)
		}
	}
	return reads
}

// isChecked reports whether the script looks at what an assignment got.
func (w *walker) isChecked(assign *syntax.Assign) bool {
	return assign != nil && assign.Name != nil &&
		slices.ContainsFunc(w.readsAfter(assign.Name.Value, assign), func(r read) bool { return r.kind == readTested })
}

func (w *walker) isLocal(name string, function *syntax.FuncDecl) bool {
	body, ok := function.Body.Cmd.(*syntax.Block)
	return ok && slices.ContainsFunc(body.Stmts, func(s *syntax.Stmt) bool {
		decl, ok := s.Cmd.(*syntax.DeclClause)
		return w.step() && ok && decl.Variant.Value == "local" &&
			slices.ContainsFunc(decl.Args, func(a *syntax.Assign) bool { return a.Name != nil && a.Name.Value == name })
	})
}

func (p *program) outerLoop(node syntax.Node) (loop syntax.Node) {
	for ; node != nil; node = p.parents[node] {
		if isLoop(node) {
			loop = node
		}
	}
	return loop
}

func isLoop(node syntax.Node) bool {
	switch node.(type) {
	case *syntax.ForClause, *syntax.WhileClause:
		return true
	}
	return false
}

// assignedBy lists the variables that get a value anywhere in a node.
func assignedBy(root syntax.Node) (names []string) {
	target := func(x syntax.ArithmExpr) {
		if word, ok := x.(*syntax.Word); ok {
			name, _, _ := strings.Cut(word.Lit(), "[")
			names = append(names, name)
		}
	}
	for node := range syntax.Preorder(root) {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && !node.Naked {
				names = append(names, node.Name.Value)
			}
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				target(node.X)
			}
		case *syntax.BinaryArithm:
			if node.Op == syntax.Assgn || node.Op == syntax.AddAssgn || node.Op == syntax.OrAssgn {
				target(node.X)
			}
		case *syntax.LetClause:
			for _, expr := range node.Exprs {
				if word, ok := expr.(*syntax.Word); ok {
					if quoted := strings.FieldsFunc(value(word), isNotNameChar); len(quoted) > 0 {
						names = append(names, quoted[0])
					}
				}
			}
		}
	}
	return names
}

// firstRead returns the read of a variable in a node, or nil.
func (p *program) firstRead(name string, node syntax.Node) syntax.Node {
	reads := p.reads[name]
	i, _ := slices.BinarySearchFunc(reads, offset(node), func(r read, at int) int { return offset(r.node) - at })
	if i < len(reads) && within(reads[i].node, node) {
		return reads[i].node
	}
	return nil
}

// statusRead returns the "$?" by which s reads the status of the statement
// before it, or nil.
func (p *program) statusRead(s *syntax.Stmt) syntax.Node {
	var first []*syntax.Stmt
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		read := p.firstRead("?", cmd)
		if read != nil && enclosing[*syntax.Stmt](p, read) != s {
			return nil
		}
		return read
	case *syntax.CaseClause:
		return p.firstRead("?", cmd.Word)
	case *syntax.BinaryCmd:
		return p.statusRead(cmd.X)
	case *syntax.IfClause:
		first = cmd.Cond
	case *syntax.WhileClause:
		first = cmd.Cond
	case *syntax.Block:
		first = cmd.Stmts
	case *syntax.Subshell:
		first = cmd.Stmts
	}
	if len(first) == 0 {
		return nil
	}
	return p.statusRead(first[0])
}
