//go:build bench && unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// golangciConfig gives the peer diffgate's default rules.
const golangciConfig = `version: "2"
run: {relative-path-mode: wd}
linters:
  default: none
  enable: [govet, staticcheck, unused, errcheck, ineffassign]
  settings:
    govet: {enable: [nilness]}
    staticcheck: {checks: ["SA*"]}
issues: {max-issues-per-linter: 0, max-same-issues: 0}
`

// configName is a file of the clone that git ignores, so that it is in no change.
const configName = "bench.golangci.yml"

type goBench struct {
	*replay
	modes, edit, config string
}

func goCommand(b *bench, flags *flag.FlagSet) func() error {
	g := &goBench{replay: newReplay(b, flags)}
	flags.StringVar(&g.modes, "modes", "next,no-code,staged",
		"what to measure after the first commit, which always runs with all caches empty")
	flags.StringVar(&g.edit, "edit", "", "the Go `file` whose longest function the mode staged edits (default: the largest)")
	flags.StringVar(&g.config, "golangci", "", "a .golangci.yml `file` for both tools to follow (default: diffgate's default rules)")
	return g.run
}

func (g *goBench) run() error {
	modes := map[string]func(*series) error{"next": g.nextCommits, "no-code": g.noCode, "staged": g.staged}
	chosen := strings.FieldsFunc(g.modes, func(r rune) bool { return r == ',' })
	for _, name := range chosen {
		if modes[name] == nil {
			return fmt.Errorf("unknown mode %q: choose among next, no-code and staged", name)
		}
	}
	if err := g.configure(); err != nil {
		return err
	}
	var t table
	cold := &series{name: "cold"}
	if err := g.commit(cold, 0); err != nil {
		return err
	}
	t.add(cold, "run", sum)
	for _, name := range chosen {
		s := &series{name: name}
		if err := modes[name](s); err != nil {
			return err
		}
		t.add(s, "median", median)
		if name == "next" {
			t.add(s, "sum", sum)
		}
	}
	g.finish(t)
	return nil
}

// configure makes the clone, and gives both tools the same rules.
func (g *goBench) configure() (err error) {
	text, followed := []byte(golangciConfig), "false"
	if g.config != "" {
		if text, err = os.ReadFile(g.config); err != nil {
			return err
		}
		followed = configName
	}
	if err := g.open("analyzers: [go]\ngo: {golangci: " + followed + "}\n"); err != nil {
		return err
	}
	info := filepath.Join(g.repo, ".git", "info")
	return errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "exclude"), []byte(configName), 0o600),
		os.WriteFile(filepath.Join(g.repo, configName), text, 0o600))
}

func (g *goBench) nextCommits(s *series) error {
	for n := 1; n < len(g.commits); n++ {
		if err := g.commit(s, n); err != nil {
			return err
		}
	}
	return nil
}

func (g *goBench) commit(s *series, n int) error {
	for _, commit := range []string{g.commits[n] + "~1", g.commits[n]} {
		if err := g.checkOut(commit); err != nil {
			return err
		}
		if _, err := g.output(g.repo, "go", "mod", "download"); err != nil {
			return err
		}
	}
	took, err := g.gateCommit(n)
	if err != nil {
		return err
	}
	return g.addPeer(s, g.commits[n], took, "HEAD~1")
}

func (g *goBench) addPeer(s *series, label string, gate cost, base string) error {
	peer, out, err := g.measure(command{
		dir: g.repo, ok: []int{1},
		env:  []string{"GOCACHE=" + g.path("peer-go"), "GOLANGCI_LINT_CACHE=" + g.path("peer-cache")},
		args: []string{"golangci-lint", "run", "--allow-parallel-runners", "--config", configName, "--new-from-rev", base},
	})
	if strings.Contains(out, "(typecheck)") {
		return fmt.Errorf("golangci-lint gave up at %s:\n%s", label, out)
	}
	if err == nil {
		s.add(label, gate, peer)
	}
	return err
}

func (g *goBench) noCode(s *series) error {
	for i := range g.repeat {
		err := os.WriteFile(filepath.Join(g.repo, "BENCH.md"), fmt.Appendln(nil, "Change", i), 0o600)
		if err = errors.Join(err, g.git("add", "-f", "BENCH.md"), g.git("commit", "-q", "-m", "Change no code")); err != nil {
			return err
		}
		took, _, err := g.cachedGate("--base", "HEAD~1")
		if err != nil {
			return err
		}
		if err := g.addPeer(s, strconv.Itoa(i+1), took, "HEAD~1"); err != nil {
			return err
		}
	}
	return nil
}

// staged adds a statement, each time another, to one function.
func (g *goBench) staged(s *series) error {
	name, err := g.fileToEdit()
	if err != nil {
		return err
	}
	path := filepath.Join(g.repo, name)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	function, offset, err := longestFunction(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	fmt.Printf("editing %s in %s\n", function, name)
	for i := range g.repeat {
		edited := slices.Concat(text[:offset], fmt.Appendf(nil, "\n\t_ = %d;", i), text[offset:])
		if err := errors.Join(os.WriteFile(path, edited, 0o600), g.git("add", "--", name)); err != nil {
			return err
		}
		took, _, err := g.cachedGate("--staged")
		if err != nil {
			return err
		}
		if err := g.addPeer(s, strconv.Itoa(i+1), took, "HEAD"); err != nil {
			return err
		}
	}
	return g.git("reset", "-q", "--hard")
}

func (g *goBench) fileToEdit() (string, error) {
	if g.edit != "" {
		return g.edit, nil
	}
	list, err := g.output(g.repo, "go", "list", "-f", `{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}{{"\n"}}{{end}}`, "./...")
	if err != nil {
		return "", err
	}
	largest, size := "", int64(-1)
	for path := range strings.SplitSeq(list, "\n") {
		if info, err := os.Stat(path); err == nil && info.Size() > size {
			largest, size = path, info.Size()
		}
	}
	return filepath.Rel(g.repo, largest)
}

// longestFunction returns a function's name and the offset at which its body starts.
func longestFunction(text []byte) (name string, offset int, err error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return "", 0, err
	}
	var longest token.Pos
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && fn.End()-fn.Pos() > longest {
			name, offset, longest = fn.Name.Name, int(fn.Body.Lbrace-file.FileStart)+1, fn.End()-fn.Pos()
		}
	}
	if name == "" {
		return "", 0, errors.New("it has no function; choose another with -edit")
	}
	return name, offset, nil
}
