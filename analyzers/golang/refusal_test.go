package golang

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
)

// The go command is the oracle: the gate must refuse what it does, and no more.
func TestRefusesWhatGoRefuses(t *testing.T) {
	const (
		replace  = "\nreplace example.com/lib => ./lib\n"
		other    = "\nreplace example.com/other => ./other\n"
		vendored = "# example.com/lib v1.0.0 => ./lib\n## explicit; go 1.24\nexample.com/lib\n# example.com/lib => ./lib\n"
		program  = "package main\n\nfunc Flush() {}\n\nfunc main() {}\n"
	)
	withVendor := func(goMod string) files {
		return files{"go.mod": goMod, "vendor/modules.txt": vendored, "vendor/example.com/lib/lib.go": flushQuiet}
	}
	t.Setenv("GOPROXY", "off")
	g := newGate(t, files{
		"go.mod": needsLib + replace, "cart.go": callsFlush("cart", "example.com/lib"),
		"lib/go.mod": libMod, "lib/lib.go": flushQuiet, "other/go.mod": "module example.com/other\n", "till/main.go": program,
	}, files{})
	for name, test := range map[string]struct {
		head   files
		want   string // nothing if it builds
		remedy string // a command that the remedy names
	}{
		"requirement dropped": {files{"go.mod": goMod + replace}, `^cart.go:3: .*does not require example.com/lib`, "go mod tidy"},
		"dropped in an old module": {
			files{"go.mod": "module example.com/shop\n\ngo 1.16\n" + replace, "lib/go.mod": "module example.com/lib\n"}, `does not require`, "go mod tidy",
		},
		"spare requirement": {files{"go.mod": needsLib + "require example.com/other v1.0.0\n" + replace + other}, "", ""},
		"requirement too low": {
			files{"go.mod": needsLib + "require example.com/other v1.0.0\n" + replace + other, "lib/go.mod": libMod + "require example.com/other v1.1.0\n"},
			`requires example.com/other@v1.0.0, but example.com/lib needs v1.1.0`, "go mod tidy",
		},
		"go line too low":         {files{"lib/go.mod": "module example.com/lib\n\ngo 1.25\n"}, `needs go 1.25`, "go mod tidy"},
		"vendor in step":          {withVendor(needsLib + replace), "", ""},
		"vendor out of step":      {withVendor(strings.Replace(needsLib, "v1.0.0", "v1.1.0", 1) + replace), `inconsistent vendoring`, "go mod vendor"},
		"program imported":        {files{"cart.go": callsFlush("cart", "example.com/shop/till")}, `^cart.go:3: .*is a program`, ""},
		"program in a test":       {files{"a/a_test.go": callsFlush("a", "example.com/shop/till")}, `is a program`, ""},
		"program in its own test": {files{"till/a_test.go": callsFlush("main_test", "example.com/shop/till")}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g.t = t
			defer g.Git("clean", "-qfd")
			defer g.Git("checkout", "-q", ".")
			g.Write(test.head)
			if out, err := g.runGo("go vet ./..."); (err != nil) != (test.want != "") {
				t.Fatalf("go vet: %v: %s", err, out)
			}
			if test.want != "" {
				if problem := g.wantProblem(test.want); test.remedy == "" {
					return
				} else if out, err := g.runGo(test.remedy); err != nil || !strings.Contains(problem.Remedy, test.remedy) {
					t.Fatalf("the remedy is %q, and %s gave %v: %s", problem.Remedy, test.remedy, err, out)
				}
			}
			if result := g.check(); result.Verdict != diffgate.VerdictPass {
				t.Errorf("verdict %s, problems %+v", result.Verdict, result.Problems)
			}
		})
	}
}

func (g *gate) runGo(line string) ([]byte, error) {
	command := exec.CommandContext(g.t.Context(), "go", strings.Fields(line)[1:]...)
	command.Dir = g.Dir
	return command.CombinedOutput()
}

func TestStaleSums(t *testing.T) {
	serveLib(t, files{"v1.0.0": flushQuiet})
	t.Setenv("GOFLAGS", "-modcacherw")
	g := newGate(t, files{"a.go": "package cart\n"}, files{"go.mod": needsLib, "cart.go": callsFlush("cart", "example.com/lib")})
	if problem := g.wantProblem(`missing go.sum entry`); !strings.Contains(problem.Remedy, "go mod tidy") {
		t.Errorf("remedy: %s", problem.Remedy)
	}
	if out, err := g.runGo("go mod tidy"); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	g.wantNew()
	g.Write(files{"go.sum": "example.com/lib v1.0.0/go.mod h1:" + strings.Repeat("A", 43) + "=\n"})
	g.wantProblem(`checksum mismatch`)
}

func TestModuleNeedsNewerGo(t *testing.T) {
	t.Setenv("GOPROXY", "off") // no toolchain is fetched to find that out
	g := newGate(t, files{"go.mod": "module example.com/next\n\ngo 1.99\n", "a.go": "package a\n", "old/go.mod": goMod},
		files{"old/b.go": "package b\n" + selfAssigns})
	g.wantNew("old/b.go:4 assign")
	g.Write(files{"old/b.go": "", "b.go": "package a\n"})
	problem := g.wantProblem(`^go.mod: it needs go1.99, but this diffgate was built with go1\.`)
	if !strings.Contains(problem.Remedy, "GOTOOLCHAIN=go1.99.0 go install") {
		t.Errorf("remedy: %s", problem.Remedy)
	}
}
