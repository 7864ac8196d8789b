// Package lostwrite defines an Analyzer that reports a dropped error from
// flushing or closing a file that was written.
package lostwrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/diffgate/diffgate/analyzers/internal/passutil"
)

// Analyzer reports a write whose last chance to fail is ignored.
var Analyzer = &analysis.Analyzer{
	Name: "lostwrite",
	Doc: `report a dropped error from flushing or closing a written file

A buffer is written when it is flushed, and a file system may report a failed
write only on Close. If that error is dropped, a full disk leaves a short file
and a green job. Return the error of the last Flush or Close; a deferred Close
can stay for the paths that have already failed.

The check looks at main and at functions that return an error. Not reported: a
call on a path that has failed, an explicit "_ =", a file that is synced, read
back, removed or only appended to, and tests.`,
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

// Bad is code that the analyzer reports.
const Bad = `package report

import "os"

func save(data []byte) error {
	f, err := os.Create("report.json")
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(data)
	return err
}
`

// Good is the repair of [Bad].
const Good = `package report

import "os"

func save(data []byte) error {
	f, err := os.Create("report.json")
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Close()
}
`

// A writer is a variable that must be finished for its data to be safe.
type writer struct {
	passutil.Local
	finish string   // the method that finishes it
	checks []string // the methods whose error tells that it was
}

func run(pass *analysis.Pass) (any, error) {
	root := pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root()
	writers := map[types.Object]bool{}
	for c := range root.Preorder((*ast.CallExpr)(nil)) {
		w, ok := writerOf(pass.TypesInfo, c, writers)
		if !ok || writers[w.Var] || passutil.InTest(pass, c.Node()) || !canFail(pass, w.Function) {
			continue
		}
		writers[w.Var] = true
		if call := w.dropped(pass.TypesInfo); call != nil {
			pass.ReportRangef(call, "the error of %s.%s is dropped, so a failed write goes unnoticed", w.Var.Name(), w.finish)
		}
	}
	return nil, nil
}

// writerOf recognises a call that opens a file for writing or wraps one.
func writerOf(info *types.Info, c inspector.Cursor, known map[types.Object]bool) (w writer, ok bool) {
	args := c.Node().(*ast.CallExpr).Args
	wraps := true
	switch passutil.Callee(info, c.Node()) {
	case "os.OpenFile":
		if len(args) < 2 || !replacesContents(args[1]) {
			return w, false
		}
		fallthrough
	case "os.Create", "os.CreateTemp", "io/ioutil.TempFile":
		w.finish, w.checks, wraps = "Close", []string{"Close", "Sync"}, false
	case "bufio.NewWriter", "bufio.NewWriterSize", "text/tabwriter.NewWriter":
		w.finish, w.checks = "Flush", []string{"Flush"}
	case "encoding/csv.NewWriter":
		w.finish, w.checks = "Flush", []string{"Error", "WriteAll"}
	case "compress/gzip.NewWriter", "compress/gzip.NewWriterLevel", "compress/zlib.NewWriter",
		"archive/tar.NewWriter", "archive/zip.NewWriter":
		w.finish, w.checks = "Close", []string{"Close"}
	default:
		return w, false
	}
	if wraps {
		id, ok := args[0].(*ast.Ident)
		if !ok || !known[info.Uses[id]] && (info.TypeOf(id) == nil || info.TypeOf(id).String() != "*os.File") {
			return w, false
		}
	}
	w.Local, ok = passutil.AssignedTo(info, c)
	return w, ok
}

// replacesContents tells the flags for a result from those for a log, a lock
// or a device.
func replacesContents(flags ast.Expr) bool {
	text := types.ExprString(flags)
	return (strings.Contains(text, "O_CREAT") || strings.Contains(text, "O_TRUNC")) &&
		(strings.Contains(text, "O_WRONLY") || strings.Contains(text, "O_RDWR")) &&
		!strings.Contains(text, "O_APPEND") && !strings.Contains(text, "O_SYNC")
}

// canFail reports whether a function has a way to pass an error on.
func canFail(pass *analysis.Pass, function inspector.Cursor) bool {
	var results *ast.FieldList
	switch node := function.Node().(type) {
	case *ast.FuncDecl:
		results = node.Type.Results
	case *ast.FuncLit:
		results = node.Type.Results
	}
	return passutil.IsMain(pass, function.Node()) ||
		results.NumFields() > 0 && passutil.IsError(pass.TypesInfo.TypeOf(results.List[len(results.List)-1].Type))
}

// dropped returns the call that finishes a written w with no one looking, if
// nothing else checks it.
func (w writer) dropped(info *types.Info) (call ast.Node) {
	written := false
	for _, use := range w.Uses(info) {
		method := passutil.Selected(use)
		switch {
		case method == "":
			switch handedTo(info, use) {
			case toWriter:
				written = true
			case toOwner:
				return nil
			}
		case method == "Seek" || strings.HasPrefix(method, "Read") && method != "ReadFrom", method == "Name" && isRemoval(info, use):
			return nil
		case method == w.finish && isDiscarded(use):
			if !w.onFailure(info, use) {
				call = use.Parent().Parent().Node()
			}
		case slices.Contains(w.checks, method) && !isDiscarded(use) && !w.onFailure(info, use):
			return nil
		case strings.HasPrefix(method, "Write") || strings.HasPrefix(method, "Create") || method == "ReadFrom" || method == "AddFS":
			written = true
		}
	}
	if !written {
		return nil
	}
	return call
}

type recipient int

const (
	toNobody recipient = iota
	toWriter           // code that writes to it and leaves it open
	toOwner            // code that may finish it
)

func handedTo(info *types.Info, use inspector.Cursor) recipient {
	kind, i := use.ParentEdge()
	if kind == edge.BinaryExpr_X {
		return toNobody
	}
	if kind != edge.CallExpr_Args {
		return toOwner
	}
	call := use.Parent().Node().(*ast.CallExpr)
	signature, ok := info.TypeOf(call.Fun).(*types.Signature)
	switch {
	case !ok || strings.HasPrefix(passutil.Callee(info, call), "runtime/"): // profiles are best effort
		return toOwner
	case i < signature.Params().Len() && signature.Params().At(i).Type().String() == "io.Writer":
		return toWriter
	}
	return toOwner
}

// isDiscarded reports whether the method that is selected from a use is called
// as a statement, or deferred.
func isDiscarded(use inspector.Cursor) bool {
	kind, _ := use.Parent().Parent().ParentEdge()
	return kind == edge.ExprStmt_X || kind == edge.DeferStmt_Call
}

// isRemoval reports whether "f.Name()" is what a deferred os.Remove removes.
func isRemoval(info *types.Info, use inspector.Cursor) bool {
	for deferred := range use.Enclosing((*ast.DeferStmt)(nil)) {
		return strings.HasPrefix(passutil.Callee(info, deferred.Node().(*ast.DeferStmt).Call), "os.Remove")
	}
	return false
}

// onFailure reports whether a use runs only once an error has been met.
func (w writer) onFailure(info *types.Info, use inspector.Cursor) bool {
	for block := range use.Enclosing((*ast.BlockStmt)(nil)) {
		body := block.Node().(*ast.BlockStmt)
		if body.Pos() < w.Var.Pos() {
			return false
		}
		if kind, _ := block.ParentEdge(); kind != edge.IfStmt_Body {
			continue
		}
		if passutil.FailedError(info, block.Parent().Node().(*ast.IfStmt).Cond) != nil {
			return true
		}
		if exit, ok := body.List[len(body.List)-1].(*ast.ReturnStmt); ok && len(exit.Results) > 0 {
			switch passutil.Callee(info, exit.Results[len(exit.Results)-1]) {
			case "errors.New", "fmt.Errorf":
				return true
			}
		}
	}
	return false
}
