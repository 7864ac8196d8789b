package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// replace returns a fix that puts a value in place of a part of the script.
func (w *walker) replace(message string, start, end int, value string) *text.Fix {
	if w.script.Doubtful {
		return nil
	}
	return &text.Fix{Message: message, Edits: []text.Edit{w.text.Edit(start, end, value)}}
}

// setPipefail sets the option before the script's first command. Only bash is
// sure to have it, and a sourced file would set it for others.
func (w *walker) setPipefail() *text.Fix {
	if w.script.Shell != "bash" || w.script.MayBeSh || w.script.Sourced || strings.Contains(w.text.Value, "+o pipefail") {
		return nil
	}
	const command = "set -o pipefail"
	at := offset(w.file.Stmts[0])
	if w.script.Indent == nil {
		return w.replace("Set pipefail", at, at, command+"; ")
	}
	indent := w.text.Value[strings.LastIndexByte(w.text.Value[:at], '\n')+1 : at]
	return w.replace("Set pipefail", at, at, command+"\n"+*w.script.Indent+indent)
}

// assignApart splits "local name=$(...)" or "export name=$(...)" in two.
func (w *walker) assignApart(decl *syntax.DeclClause) *text.Fix {
	if list, _ := w.siblings(enclosing[*syntax.Stmt](w.program, decl)); list == nil || len(decl.Args) != 1 || decl.Args[0].Append {
		return nil
	}
	assign := decl.Args[0]
	name := assign.Name.Value
	// A local would hide the outer variable that its own value reads.
	if !among(decl.Variant.Value, "local export") || assign.Value != nil && w.firstRead(name, assign.Value) != nil {
		return nil
	}
	return w.replace("Assign in a statement of its own", offset(assign), offset(assign), name+"; ")
}
