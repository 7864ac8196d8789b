package golang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestBrokenCode(t *testing.T) {
	g := newGate(t, files{"store/store.go": flushQuiet, "cart/cart.go": callsFlush("cart", store)}, files{})
	for _, test := range []struct {
		head files
		want string
	}{
		{files{"store/store.go": "package store\n"}, `^cart/cart.go:5: undefined: store.Flush`},
		{files{"store/store.go": flushQuiet + "func (\n"}, `^store/store.go:4: expected`},
		{files{"store/store.go": "\xff\xfep\x00a\x00"}, `^store/store.go:1: illegal UTF-8`},
		{files{"store/b.go": "package other\n"}, `^store/store.go:1: package store; expected`},
		{files{"store/b.go": "package store\n\nimport _ \"example.com/shop/cart\"\n"}, `:3: .*import cycle not allowed`},
		{files{"store/b_test.go": "package store\n\nimport _ \"example.com/shop/cart\"\n"}, `import cycle not allowed in test`},
		{files{"store/b.go": "package store\n\nimport _ \"nosuchpackage\"\n"}, `^store/b.go:3: cannot import nosuchpackage: .*not in std`},
		{files{"store/b.go": "package store\n\nimport _ \"./...\"\n"}, `^store/b.go:3: .*no valid import path`},
		{files{"store/b.go": "//go:build a &&\n\npackage store\n"}, `^store/b.go: .*go:build`},
		{files{"cart/b.go": "package cart\n\nvar B = inTest\n", "cart/b_test.go": "package cart\n\nconst inTest = 1\n"}, `^cart/b.go:3: undefined: inTest`},
		{files{"store/store.go": "//go:build special\n\n" + flushQuiet}, `^cart/cart.go:3: .*build constraints exclude all Go files in store`},
		{files{"store/internal/a.go": flushQuiet, "cart/cart.go": callsFlush("cart", store+"/internal")}, `^cart/cart.go:3: .*internal package`},
		{files{"go.mod": goMod + "requier x\n"}, `^go.mod:4: unknown directive`},
		{files{"go.work": "use (\n"}, `^go.work:`},
		{files{"staticcheck.conf": "checks = [\n"}, `staticcheck.conf: .*line`},
	} {
		g.Write(test.head)
		g.wantProblem(test.want)
		g.Git("checkout", "-q", ".")
		g.Git("clean", "-qfd")
	}
}

func TestImportersShareTheFirstError(t *testing.T) {
	g := newGate(t, files{"store/store.go": flushQuiet, "cart/cart.go": callsFlush("cart", store)},
		files{"store/store.go": "package store\n\nimport \"unsafe\"\n\nfunc Flush() { unsaef.Sizeof(1) }\n"})
	problem := g.wantProblem(`^store/store.go:5: undefined: unsaef`)
	if !slices.Equal(problem.Units, []string{"cart", "store"}) || problem.Command != "go vet ./..." {
		t.Errorf("%+v", problem)
	}
}

func TestBadOptions(t *testing.T) {
	g := newGate(t, files{}, files{"a.go": "package a\n"})
	for want, options := range map[string]Options{
		`no rule matches "SA99\*"`: {Enable: []string{"SA99*"}},
		`"a,b" is not a build tag`: {Tags: []string{"a,b"}},
		`unsupported GOOS/GOARCH`:  {GOOS: "linus"},
	} {
		g.options = options
		g.wantProblem(want)
	}
}

func TestPassThatCrashes(t *testing.T) {
	g := newGate(t, files{}, files{"a.go": "package a\n"})
	g.extra = []*analysis.Analyzer{{Name: "fragile", Doc: "crash", Run: func(*analysis.Pass) (any, error) { panic("oops") }}}
	g.wantProblem(`the pass fragile crashed: oops`)
	g.options.Disable = []string{"fragile"}
	g.wantNew()
}

func TestPassThatHangs(t *testing.T) {
	g := newGate(t, files{}, files{"a.go": "package a\n"})
	hang := &analysis.Analyzer{Name: "hang", Doc: "hang", Run: func(*analysis.Pass) (any, error) {
		<-t.Context().Done()
		return nil, nil
	}}
	result, err := diffgate.Check(t.Context(), diffgate.Options{
		Dir: g.Dir, Base: "main", Timeout: time.Second, Analyzers: []*diffgate.Analyzer{New(Options{}, hang)},
	})
	if err != nil || result.Verdict != diffgate.VerdictError || !strings.Contains(result.Problems[0].Message, "time limit of 1s") {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestGoIsNeededOnlyForAffectedUnits(t *testing.T) {
	g := newGate(t, files{"a.go": "package a\n"}, files{"README.md": "text\n"})
	bin := t.TempDir()
	if err := os.Symlink(testkit.Need(t, "git"), filepath.Join(bin, "git")); err != nil {
		t.Skip(err)
	}
	t.Setenv("PATH", bin)
	g.wantNew()
	g.Write(files{"b.go": "package a\n"})
	g.wantProblem(`go command is not on PATH`)
}
