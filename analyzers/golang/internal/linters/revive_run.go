package linters

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mgechev/revive/lint"
	"golang.org/x/tools/go/analysis"
)

// Left to itself, revive would start the go command to find imports, and would
// judge files in goroutines of its own, where their order decides some results
// and a panic ends the process. So it is given stand-ins for its rules. Ahead of
// them goes the run itself, as a rule that holds each file's goroutine until all
// have come. The last type-checks the package and runs the real rules in order.
// Revive still parses the files and applies its //revive:disable comments.

type reviveRun struct {
	*pass
	rules  []lint.Rule
	config lint.Config

	arrived  atomic.Int64
	done     chan struct{}
	pkg      *lint.Package
	failures map[reviveJob][]lint.Failure
	err      error
}

type reviveJob struct{ rule, file string }

type reviveStandIn struct {
	name string
	run  *reviveRun
}

func (s reviveStandIn) Name() string { return s.name }

func (s reviveStandIn) Apply(file *lint.File, _ lint.Arguments) []lint.Failure {
	return s.run.failures[reviveJob{s.name, file.Name}]
}

func (r *reviveRun) Name() string { return "run" }

func (r *reviveRun) Apply(file *lint.File, _ lint.Arguments) []lint.Failure {
	if int(r.arrived.Add(1)) == len(file.Pkg.Files()) {
		r.applyRules(file.Pkg)
		close(r.done)
	}
	<-r.done
	return nil
}

func runRevive(p *pass, config lint.Config, env *Env) error {
	rules, err := newReviveRules(config)
	if err != nil {
		return err
	}
	if strings.TrimSuffix(p.Pkg.Path(), "_test") == env.Module { // which the rule would look for on disk
		rules = slices.DeleteFunc(rules, func(r lint.Rule) bool { return r.Name() == "package-directory-mismatch" })
	}
	run := &reviveRun{pass: p, rules: rules, config: config, done: make(chan struct{}), failures: map[reviveJob][]lint.Failure{}}
	standIns := []lint.Rule{run}
	for _, rule := range rules {
		standIns = append(standIns, reviveStandIn{rule.Name(), run})
	}
	files := map[string]*File{}
	for i, f := range p.files {
		files[env.absolute(f.Path)] = &p.files[i]
	}
	linter := lint.New(func(name string) ([]byte, error) { return files[name].clean(), nil }, 0)
	failures, err := linter.Lint([][]string{slices.Sorted(maps.Keys(files))}, standIns, config)
	if err != nil {
		return err
	}
	for failure := range failures {
		if failure.IsInternal() {
			err = errors.New(failure.Failure)
		} else if f := files[failure.Position.Start.Filename]; f != nil {
			p.Report(reviveDiagnostic(f, &failure))
		}
	}
	if run.pkg != nil { // one rule keeps every package for ever
		clear(run.pkg.Files())
		if info := run.pkg.TypesInfo(); info != nil {
			*info = types.Info{}
		}
	}
	return cmp.Or(run.err, err)
}

func reviveDiagnostic(f *File, failure *lint.Failure) analysis.Diagnostic {
	start := failure.Position.Start
	d := analysis.Diagnostic{Pos: f.At(start.Line, start.Column), Message: failure.RuleName + ": " + failure.Failure}
	if line := failure.ReplacementLine; line != "" {
		d.SuggestedFixes = replacement("Replace the line", f.At(start.Line, 1), f.At(start.Line+1, 1), strings.TrimSuffix(line, "\n")+"\n")
	}
	return d
}

func (r *reviveRun) applyRules(pkg *lint.Package) {
	defer func() {
		if cause := recover(); cause != nil {
			r.err = fmt.Errorf("a rule crashed: %v", cause)
		}
	}()
	r.pkg = pkg
	files := slices.SortedFunc(maps.Values(pkg.Files()), func(a, b *lint.File) int { return strings.Compare(a.Name, b.Name) })
	r.typeCheck(files)
	for _, rule := range r.rules {
		own := r.config.Rules[rule.Name()]
		for _, file := range files {
			if !own.MustExclude(file.Name) {
				r.failures[reviveJob{rule.Name(), file.Name}] = rule.Apply(file, own.Arguments)
			}
		}
	}
}

// typeCheck fills in revive's types. It lets revive check empty files, which
// imports nothing and marks the work as done, and then adds the real ones.
func (r *reviveRun) typeCheck(files []*lint.File) {
	var syntax []*ast.File
	fset := token.NewFileSet() // revive's is private, so this one gets the same ranges
	for _, file := range files {
		whole := file.AST
		syntax = append(syntax, whole)
		fset.AddFile(file.Name, int(whole.FileStart), int(whole.FileEnd-whole.FileStart))
		file.AST = &ast.File{Package: whole.Package, Name: whole.Name}
	}
	_ = r.pkg.TypeCheck() // empty files have no errors
	for i, file := range files {
		file.AST = syntax[i]
	}
	if slices.ContainsFunc(r.rules, reviveNeedsTypes) {
		config := &types.Config{Importer: standardImports(r.Pkg.Imports()), Error: func(error) {}}
		_ = types.NewChecker(config, fset, r.pkg.TypesPkg(), r.pkg.TypesInfo()).Files(syntax) // revive expects partial types
	}
}

// standardImports offers what revive finds under golangci-lint: the standard library alone.
type standardImports []*types.Package

func (s standardImports) Import(path string) (*types.Package, error) {
	if i := slices.IndexFunc(s, func(pkg *types.Package) bool { return pkg.Path() == path }); i >= 0 && isStandard(path) {
		return s[i], nil
	}
	return nil, errors.New("not in the standard library")
}
