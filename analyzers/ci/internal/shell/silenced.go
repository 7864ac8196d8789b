package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/diffgate"
)

const ruleSilenced = "silenced-failure"

var silencedFailure = diffgate.Rule{
	ID:      ruleSilenced,
	Summary: "A command's status and error message are both thrown away, and its result is then used",
	Help: `After "2>/dev/null || true" a failure leaves an empty value or file and no trace in the log. ` +
		`Whatever uses the result breaks later, far from the cause.

Let the command fail, or test the result before using it.

Not reported: a result that the script tests or gives a default, a fallback such as "|| echo unknown", ` +
		`a result that is unused or only shown, and commands such as grep that fail to say "none".`,
	Bad: `#!/bin/bash
set -e
zone=$(gcloud config get-value compute/zone 2>/dev/null || true)
./deploy.sh --zone "$zone"
`,
	Good: `#!/bin/bash
set -e
zone=$(gcloud config get-value compute/zone)
./deploy.sh --zone "$zone"
`,
}

// checkSilenced looks at "X || Y", where Y accepts any failure.
func (w *walker) checkSilenced(s *syntax.Stmt, or *syntax.BinaryCmd, f fate) {
	if !isNoop(or.Y) && !printsNothing(or.Y) && !assignsEmpty(or.Y) {
		return
	}
	command := or.X
	if assign, subst := soleSubstitution(command); subst != nil {
		command, f = subst, fate{captured: true, variable: assign}
	}
	lost := w.weigh(command)
	all := stages(command)
	last := all[len(all)-1]
	if _, stderr := destinations(last); lost.weight < weightRead || !w.isMuted(lost.stmt, s) || isFile(stderr) {
		return
	}
	// The script expects to find nothing at times: after grep, in
	// "${name:-$(...)}", and where it spells out a default for a missing file.
	if name, _ := simple(last); name == "grep" || enclosing[*syntax.ParamExp](w.program, s) != nil ||
		lost.weight == weightRead && printsNothing(or.Y) {
		return
	}
	const message = `the status and the errors of %q are thrown away, and %s is then used unchecked; ` +
		`let it fail, or test the result`
	switch file := outputFile(command); {
	case file != nil:
		if w.fileIsUsed(file, s) {
			w.report(ruleSilenced, lost.stmt, message, lost.name, "the file that it writes")
		}
	case f.variable != nil:
		if w.isReliedOn(f.variable, lost.weight == weightWork, 0) {
			w.report(ruleSilenced, lost.stmt, message, lost.name, "$"+f.variable.Name.Value)
		}
	case f.captured && f.status != statusWaived:
		if subst := enclosing[*syntax.CmdSubst](w.program, s); subst != nil && w.relies(subst, false, 0) {
			w.report(ruleSilenced, lost.stmt, message, lost.name, "its output")
		}
	}
}

// isReliedOn reports whether the value of an assignment goes, unchecked, where
// an empty one does harm. An array is a list, which may well be empty.
func (w *walker) isReliedOn(assign *syntax.Assign, evenLogged bool, depth int) bool {
	if assign.Name == nil || assign.Array != nil || depth > 3 || w.isChecked(assign) {
		return false
	}
	if call, ok := w.parents[assign].(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return true // it is for the command that follows it
	}
	reads := w.readsAfter(assign.Name.Value, assign)
	return !slices.ContainsFunc(reads, w.leadsToTest) &&
		slices.ContainsFunc(reads, func(r read) bool { return w.relies(r.node, evenLogged, depth) })
}

// leadsToTest reports whether a value is read to work out something that the
// script then tests.
func (w *walker) leadsToTest(r read) bool {
	if subst := enclosing[*syntax.CmdSubst](w.program, r.node); subst != nil && w.kindOfRead(subst) == readTested {
		return true
	}
	derived := enclosing[*syntax.Assign](w.program, r.node)
	return w.isChecked(derived) && w.weigh(enclosing[*syntax.Stmt](w.program, r.node)).weight == weightNone
}

// relies reports whether a value that is read at a node reaches a program, a
// file or the environment, and is not merely shown.
func (w *walker) relies(node syntax.Node, evenLogged bool, depth int) bool {
	if _, exported := node.(*syntax.Assign); exported {
		return true
	}
	s := enclosing[*syntax.Stmt](w.program, node)
	if s == nil || !w.step() {
		return false
	}
	if loop, ok := s.Cmd.(*syntax.ForClause); ok {
		return w.heaviest(loop.Do).weight == weightWork
	}
	name, args := simple(s)
	if w.defined[name] != nil { // a function that only formats or records may well test it
		return w.weigh(s).weight >= weightOther
	}
	if w.weigh(s).weight >= weightQuery {
		return true
	}
	if derived := enclosing[*syntax.Assign](w.program, node); derived != nil {
		return w.isReliedOn(derived, evenLogged, depth+1)
	}
	if isPrint(name) && len(args) == 1 && soleVariable(args[0]) != "" {
		return true // it is the result of a script or function
	}
	if w.kindOfRead(node) == readLogged {
		return evenLogged
	}
	return enclosing[*syntax.CmdSubst](w.program, s) == nil
}

// isMuted reports whether s, or a statement around it up to outer, sends its
// errors nowhere.
func (w *walker) isMuted(s, outer *syntax.Stmt) bool {
	for ; s != nil; s = enclosing[*syntax.Stmt](w.program, s) {
		if _, stderr := destinations(s); stderr != nil {
			return isNull(stderr)
		}
		if s == outer {
			break
		}
	}
	return false
}

// soleSubstitution takes "name=$(command)" apart.
func soleSubstitution(s *syntax.Stmt) (assign *syntax.Assign, command *syntax.Stmt) {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) > 0 || len(call.Assigns) != 1 {
		return nil, nil
	}
	for node := range syntax.Preorder(call.Assigns[0]) {
		if subst, ok := node.(*syntax.CmdSubst); ok && len(subst.Stmts) == 1 {
			return call.Assigns[0], subst.Stmts[0]
		}
	}
	return nil, nil
}

func printsNothing(s *syntax.Stmt) bool {
	name, args := simple(s)
	return isPrint(name) && among(strings.Join(values(args), ""), " -n")
}

func assignsEmpty(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0 && len(call.Assigns) == 1 &&
		call.Assigns[0].Array == nil && value(call.Assigns[0].Value) == ""
}

// outputFile returns the file that a command or a pipe writes its result to.
func outputFile(s *syntax.Stmt) *syntax.Word {
	all := stages(s)
	last := all[len(all)-1]
	if stdout, _ := destinations(last); isFile(stdout) {
		return stdout
	}
	name, args := simple(last)
	i := slices.IndexFunc(values(args), func(arg string) bool {
		return name == "curl" && (arg == "--output" || hasFlag([]string{arg}, "o", "") && strings.HasSuffix(arg, "o")) ||
			name == "wget" && arg == "-O"
	})
	if i >= 0 && i+1 < len(args) && isFile(args[i+1]) {
		return args[i+1]
	}
	return nil
}

// fileIsUsed reports whether the next command after s to name a file takes it
// as input, and does not test, show or remove it.
func (w *walker) fileIsUsed(file *syntax.Word, s *syntax.Stmt) bool {
	unquote := strings.NewReplacer(`"`, "", "'", "", "{", "", "}", "")
	spelling := func(word *syntax.Word) string { return strings.TrimPrefix(unquote.Replace(w.source(word)), "./") }
	name := spelling(file)
	for node := range syntax.Preorder(w.file) {
		if !w.step() {
			break
		}
		word, ok := node.(*syntax.Word)
		if !ok || s.End().After(word.Pos()) || spelling(word) != name {
			continue
		}
		user := enclosing[*syntax.Stmt](w.program, word)
		if stdout, _ := destinations(user); stdout == word || w.kindOfRead(word) == readLogged {
			continue
		}
		command, _ := simple(user)
		shown := among(command, "cat head tail wc ls") && w.printsToLog(user)
		return !shown && w.kindOfRead(word) == readUsed && !w.inCondition(user) && !among(command, "rm grep")
	}
	return false
}
