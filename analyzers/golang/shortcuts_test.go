package golang

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
	"github.com/diffgate/diffgate/diffgate"
)

// With every rule and linter on, a cache that has seen all earlier edits must
// give the answers of one that knows only the standard library. A linter that
// reads something which no key covers, or reads the work tree, fails here.
func TestShortcutsKeepTheAnswersOfAllLinters(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/shortcuts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	steps := map[string]files{}
	for _, file := range archive.Files {
		step, name, _ := strings.Cut(file.Name, "/")
		if steps[step] == nil {
			steps[step] = files{}
		}
		steps[step][name] = string(file.Data)
	}
	options := Options{Enable: append(linters.Names(), "all")}
	standard := newGate(t, files{"go.mod": steps["0"]["go.mod"]}, files{"a.go": "package a\n\nimport _ \"context\"\n"})
	standard.options, standard.cacheDir = options, t.TempDir()
	standard.check()
	newCache := func() string {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(standard.cacheDir)); err != nil {
			t.Fatal(err)
		}
		return dir
	}

	g, warm := newGate(t, steps["0"], files{}), newCache()
	changes := func(run diffgate.Options) (found []string) {
		run.Dir, run.Base, run.Analyzers = g.Dir, "edited~1", []*diffgate.Analyzer{New(options)}
		result, err := diffgate.Check(t.Context(), run)
		if err != nil || len(result.Problems) > 0 {
			t.Fatalf("%v: %+v", err, result)
		}
		for _, f := range result.Findings {
			if f.State != diffgate.StateExisting {
				found = append(found, fmt.Sprintf("%s %s %s: %s", f.State, f.Linter, f.Position(), f.Message))
			}
		}
		return found
	}
	g.Git("branch", "edited")
	for _, step := range slices.Sorted(maps.Keys(steps))[1:] {
		g.Git("checkout", "-q", "edited")
		g.Commit(steps[step])
		want := changes(diffgate.Options{CacheDir: newCache(), All: true, Jobs: 1})
		g.Git("checkout", "-q", "main")
		if diff := cmp.Diff(want, changes(diffgate.Options{CacheDir: warm, Head: "edited", Jobs: 4})); diff != "" {
			t.Errorf("%s (-without shortcuts +with):\n%s", step, diff)
		}
		if _, linter, _ := strings.Cut(step, " "); !slices.ContainsFunc(want, func(f string) bool { return strings.HasPrefix(f, "new "+linter+" ") }) {
			t.Errorf("%s has nothing new among %q", linter, want)
		}
	}
}
