// Package unwaited defines an Analyzer that reports commands that are started
// and never waited for.
package unwaited

import (
	"go/ast"
	"go/constant"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/diffgate/diffgate/analyzers/internal/passutil"
)

// Analyzer reports a started command whose exit status is never collected.
var Analyzer = &analysis.Analyzer{
	Name: "unwaited",
	Doc: `report a started command whose exit status is never collected

exec.Cmd.Start says only that the program began. Without Wait its failure is
lost, and so is whatever it had yet to write. Call Wait, or Run in place of
Start.

Not reported: a command that leaves the function, one whose Process is used
(to kill or release it, say), one that is set up as a daemon or spoken of as a
server, and a launcher such as xdg-open.`,
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

// Bad is code that the analyzer reports.
const Bad = `package build

import "os/exec"

func generate() error {
	cmd := exec.Command("go", "generate")
	return cmd.Start()
}
`

// Good is the repair of [Bad].
const Good = `package build

import "os/exec"

func generate() error {
	cmd := exec.Command("go", "generate")
	return cmd.Run()
}
`

const message = "the command is started but never waited for, so its failure is lost"

func run(pass *analysis.Pass) (any, error) {
	info := pass.TypesInfo
	root := pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root()
	reported := map[types.Object]bool{}
	for c := range root.Preorder((*ast.CallExpr)(nil)) {
		if name := passutil.Callee(info, c.Node()); name != "os/exec.Command" && name != "os/exec.CommandContext" ||
			passutil.InTest(pass, c.Node()) || isLauncher(info, c) {
			continue
		}
		if passutil.Selected(c) == "Start" {
			pass.ReportRangef(c.Parent().Node(), message)
		} else if cmd, ok := passutil.AssignedTo(info, c); ok && !reported[cmd.Var] {
			if start, ok := abandonedStart(info, cmd); ok && !isServer(start) {
				reported[cmd.Var] = true
				pass.ReportRangef(start.Node(), message)
			}
		}
	}
	return nil, nil
}

// abandonedStart returns the Start of a command if nothing can wait for it.
func abandonedStart(info *types.Info, cmd passutil.Local) (start inspector.Cursor, found bool) {
	for _, use := range cmd.Uses(info) {
		switch passutil.Selected(use) {
		case "Start":
			start, found = use.Parent(), true
		case "", "Wait", "Process", "SysProcAttr", "ExtraFiles":
			return start, false
		}
	}
	return start, found
}

// isServer goes by the words of "if err := cmd.Start(); err != nil {...}".
func isServer(start inspector.Cursor) bool {
	for check := range start.Enclosing((*ast.IfStmt)(nil)) {
		for c := range check.Preorder((*ast.BasicLit)(nil)) {
			if text := strings.ToLower(c.Node().(*ast.BasicLit).Value); strings.Contains(text, "server") || strings.Contains(text, "daemon") {
				return true
			}
		}
		break
	}
	return false
}

// isLauncher reports whether the function around a command opens something on
// the user's desktop, which is meant to outlive the program.
func isLauncher(info *types.Info, command inspector.Cursor) bool {
	for function := range command.Enclosing((*ast.FuncDecl)(nil)) {
		if name := strings.ToLower(function.Node().(*ast.FuncDecl).Name.Name); strings.Contains(name, "browse") {
			return true
		}
		for c := range function.Preorder((*ast.BasicLit)(nil)) {
			value := info.Types[c.Node().(ast.Expr)].Value
			if value != nil && value.Kind() == constant.String && slices.Contains(
				[]string{"xdg-open", "rundll32", "explorer", "notify-send"}, strings.TrimSuffix(path.Base(constant.StringVal(value)), ".exe")) {
				return true
			}
		}
	}
	return slices.ContainsFunc(command.Node().(*ast.CallExpr).Args, func(arg ast.Expr) bool {
		value := info.Types[arg].Value
		return value != nil && (value.String() == `"open"` || value.String() == `"start"` && isWindowsShell(info, command))
	})
}

func isWindowsShell(info *types.Info, command inspector.Cursor) bool {
	value := info.Types[command.Node().(*ast.CallExpr).Args[0]].Value
	return value != nil && strings.HasPrefix(value.String(), `"cmd`)
}
