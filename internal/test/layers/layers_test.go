package layers

import (
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/diffgate/diffgate/"

// layers are listed from the top. A folder stands for all below it, unless a
// higher layer has named one of those.
var layers = []struct {
	name    string
	folders []string
}{
	{"tests", []string{"bench", "internal/test", "internal/c/ctest", "internal/forge/githubtest", "report/internal/webtest", "report/service/internal/pgtest"}},
	{"entry", []string{"cmd", "diffgate/cli"}},
	{"wiring", []string{"internal/builtin", "internal/action"}},
	{"outputs", []string{"report", "sarif", "internal/forge", "internal/service"}},
	{"analyzers", []string{"analyzers", "internal/c", "internal/cproject", "internal/sariflog"}},
	{"settings", []string{"internal/config"}},
	{"core", []string{"diffgate"}},
	{"steps", []string{"internal/judge", "internal/revisions", "internal/cienv"}},
	{"ground", []string{"internal/git", "internal/workspace", "internal/tool", "internal/cache", "internal/text", "internal/version"}},
}

func layerOf(pkg string) int {
	for i, layer := range layers {
		if slices.ContainsFunc(layer.folders, func(folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }) {
			return i
		}
	}
	return -1
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-tags", "bench", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		from := layerOf(pkg)
		if from < 0 {
			t.Errorf("%s is in no layer: add it here and to docs/architecture.md", pkg)
			continue
		}
		for _, path := range paths[1:] {
			imported, isOurs := strings.CutPrefix(path, module)
			switch to := layerOf(imported); {
			case !isOurs || to < 0:
			case to < from:
				t.Errorf("%s (%s) imports %s (%s), which is above it", pkg, layers[from].name, imported, layers[to].name)
			case layers[from].name == "entry" && layers[to].name == "analyzers":
				t.Errorf("%s imports %s: only internal/builtin may name an analyzer", pkg, imported)
			}
		}
	}
}

// The core is one package, since its public types must be declared beside
// Check. Its three parts are layers all the same.
func TestTheCoresPartsPointDown(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, module+"diffgate")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the core: %v", err)
	}
	core := loaded[0]
	partOf := func(object interface{ Pos() token.Pos }) (part int, file string) {
		file = filepath.Base(core.Fset.Position(object.Pos()).Filename)
		return slices.IndexFunc([]string{"run", "judge", ""}, func(prefix string) bool { return strings.HasPrefix(file, prefix) }), file
	}
	for use, object := range core.TypesInfo.Uses {
		if object.Pkg() != core.Types {
			continue
		}
		from, user := partOf(use)
		if to, home := partOf(object); to < from {
			t.Errorf("%s uses %s of %s, which is above it", user, object.Name(), home)
		}
	}
}
