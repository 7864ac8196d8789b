package golang

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
)

func TestEveryLinter(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/golangci.txtar")
	if err != nil {
		t.Fatal(err)
	}
	tree, want := files{}, map[string]bool{}
	for _, file := range archive.Files {
		tree[file.Name] = strings.ReplaceAll(string(file.Data), "@BIDI@", "\u202e")
		for i, line := range strings.Split(tree[file.Name], "\n") {
			if _, names, ok := strings.Cut(line, " want "); ok {
				for name := range strings.FieldsSeq(names) {
					want[fmt.Sprintf("%s:%d %s", file.Name, i+1, name)] = true
				}
			}
		}
	}
	g := newGate(t, tree, files{"README": "a"})
	g.all = true
	result := g.wantNew()

	reported := map[string]bool{}
	for _, f := range result.Findings {
		for _, name := range append([]string{f.Linter}, f.Also...) {
			name = strings.TrimPrefix(name, "go/")
			delete(want, fmt.Sprintf("%s:%d %s", f.Path, f.Line, name))
			reported[name] = true
		}
		if strings.Contains(f.Message, os.TempDir()) {
			t.Errorf("%s names a place on disk: %s", f.Rule, f.Message)
		}
	}
	if len(want) > 0 {
		t.Errorf("not reported:\n%s", strings.Join(slices.Sorted(maps.Keys(want)), "\n"))
	}
	for _, name := range linters.Names() {
		if !reported[name] && name != "gomodguard" { // TestSettingsOfEachModule has that one
			t.Errorf("%s reports nothing", name)
		}
	}
}
