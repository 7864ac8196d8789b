package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (t *trail) namesClue(root syntax.Node) bool {
	found := false
	t.visit(root, func(node syntax.Node) {
		if lit, ok := node.(*syntax.Lit); ok && t.clues[lit.Value] {
			found = true
		}
	})
	return found
}

// visit calls f for the nodes of root and of the functions that it calls.
func (t *trail) visit(root syntax.Node, f func(syntax.Node)) {
	seen := map[*syntax.FuncDecl]bool{}
	for queue := []syntax.Node{root}; len(queue) > 0; queue = queue[1:] {
		for node := range syntax.Preorder(queue[0]) {
			if !t.step() {
				return
			}
			f(node)
			if s, ok := node.(*syntax.Stmt); ok {
				name, _ := simple(s)
				if function := t.defined[name]; function != nil && !seen[function] {
					seen[function] = true
					queue = append(queue, function.Body)
				}
			}
		}
	}
}

// gatherClues notes what leads to s and what is set beside it. It reports
// whether the error is put on record for someone to act on.
func (t *trail) gatherClues(s *syntax.Stmt) (recorded bool) {
	subshell, branch := t.subshellAround(s), t.branchOf(s)
	for _, beside := range branch {
		t.visit(beside, func(node syntax.Node) {
			stmt, ok := node.(*syntax.Stmt)
			if !ok || lists(stmt.Cmd) != nil {
				return
			}
			recorded = recorded || writesRecord(stmt)
			for _, name := range assignedBy(stmt) {
				if subshell != nil && t.onlyCounts(name, subshell) {
					continue // the flag ends with the subshell
				}
				t.clues[name] = true
				t.flagged = t.flagged || slices.ContainsFunc(t.readsAfter(name, s), func(r read) bool {
					elsewhere := offset(r.node) < offset(branch[0]) || !branch[len(branch)-1].End().After(r.node.Pos())
					_, trap := r.node.(*syntax.Stmt)
					recorded = recorded || trap
					return elsewhere && (r.kind == readTested || r.kind == readUsed && !t.onlyCounts(name, t.file))
				})
			}
		})
	}
	for node := syntax.Node(s); node != nil; node = t.parents[node] {
		for _, guard := range t.guards(node) {
			t.visit(guard, func(node syntax.Node) {
				switch node := node.(type) {
				case *syntax.ParamExp:
					if node.Param != nil {
						t.clues[node.Param.Value] = true
					}
				case *syntax.Assign:
					if node.Name != nil {
						t.clues[node.Name.Value] = true
					}
				case *syntax.Word:
					if lit := node.Lit(); t.isArithmetic(node) && syntax.ValidName(lit) ||
						len(lit) > 2 && strings.ContainsAny(lit, "./") && lit != nullDevice {
						t.clues[lit] = true
					}
				}
			})
		}
	}
	delete(t.clues, "?")
	return recorded
}

// onlyCounts reports whether, within a node, a variable is read only to be
// logged or to give itself a new value.
func (t *trail) onlyCounts(name string, node syntax.Node) bool {
	return !slices.ContainsFunc(t.reads[name], func(r read) bool {
		if !t.step() || r.kind == readLogged || !within(r.node, node) {
			return false
		}
		assign := enclosing[*syntax.Assign](t.program, r.node)
		return assign == nil || assign.Name == nil || assign.Name.Value != name
	})
}

// subshellAround returns the stage of a pipe that holds the branch of s.
func (t *trail) subshellAround(s *syntax.Stmt) *syntax.Stmt {
	if len(t.calls["shopt"]) > 0 && strings.Contains(t.text.Value, "lastpipe") {
		return nil
	}
	for s = enclosing[*syntax.Stmt](t.program, s); s != nil; s = enclosing[*syntax.Stmt](t.program, s) {
		if isPipe(t.parents[s]) && !isPipe(s.Cmd) {
			return s
		}
	}
	return nil
}

// branchOf returns the statements that run if and only if s does. Of a whole
// script or function, only those that follow s are meant.
func (t *trail) branchOf(s *syntax.Stmt) []*syntax.Stmt {
	guarded := false
	for {
		chain, ok := t.parents[s].(*syntax.BinaryCmd)
		if !ok {
			break
		}
		guarded = guarded || guardsOperand(chain, s)
		s = t.parents[chain].(*syntax.Stmt)
	}
	if guarded {
		return []*syntax.Stmt{s}
	}
	list, i := t.siblings(s)
	if _, top := t.parents[s].(*syntax.File); top {
		return list[i:]
	}
	return list
}

// guards returns what decides whether a node runs, among its siblings.
func (t *trail) guards(node syntax.Node) (guards []syntax.Node) {
	var stmts []*syntax.Stmt
	switch parent := t.parents[node].(type) {
	case *syntax.IfClause:
		stmts = parent.Cond
	case *syntax.WhileClause:
		stmts = parent.Cond
	case *syntax.ForClause:
		guards = append(guards, parent.Loop)
	case *syntax.CaseClause:
		guards = append(guards, parent.Word)
	case *syntax.BinaryCmd:
		if parent.Y == node {
			stmts = []*syntax.Stmt{parent.X}
		}
	case *syntax.Stmt:
		for _, r := range parent.Redirs {
			if isLoop(node) {
				guards = append(guards, r)
			}
		}
	}
	for _, s := range stmts {
		guards = append(guards, s)
	}
	return guards
}

// guardsOperand reports whether a chain runs s only on a condition.
func guardsOperand(chain *syntax.BinaryCmd, s *syntax.Stmt) bool {
	return chain.Y == s && !isPipe(chain) && !alwaysSucceeds(chain.X)
}
