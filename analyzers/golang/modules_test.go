package golang

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

const (
	libMod   = "module example.com/lib\n\ngo 1.24\n"
	needsLib = goMod + "\nrequire example.com/lib v1.0.0\n"
)

func TestModulesInTheTree(t *testing.T) {
	cart := callsFlush("cart", "example.com/lib")
	for name, base := range map[string]files{
		"workspace": {"go.work": "go 1.24\n\nuse (\n\t./app\n\t./lib\n)\n", "app/go.mod": goMod},
		"replace":   {"app/go.mod": needsLib + "\nreplace example.com/lib => ../lib\n"},
	} {
		t.Run(name, func(t *testing.T) {
			base["app/cart.go"], base["lib/go.mod"], base["lib/lib.go"] = cart, libMod, flushQuiet
			base["app/max.go"] = "package cart\n\nimport \"unicode/utf8\"\n\nconst Max = utf8.UTFMax\n" // for go list to run
			newGate(t, base, files{"lib/lib.go": flushFails}).wantNew("app/cart.go:5 errcheck")
		})
	}
}

func TestVendor(t *testing.T) {
	g := newGate(t, files{
		"go.mod": needsLib, "cart.go": callsFlush("cart", "example.com/lib"),
		"vendor/modules.txt":            "# example.com/lib v1.0.0\n## explicit; go 1.24\nexample.com/lib\n",
		"vendor/example.com/lib/lib.go": flushQuiet,
	}, files{"vendor/example.com/lib/lib.go": flushFails + selfAssigns})
	if result := g.wantNew("cart.go:5 errcheck"); result.Units.Total != 1 {
		t.Errorf("units: %+v", result.Units)
	}
}

func TestReplaceLeavesTheRepository(t *testing.T) {
	lib := testkit.NewRepo(t)
	lib.Write(files{"go.mod": libMod, "lib.go": flushQuiet})
	g := newGate(t, files{"go.mod": needsLib + "\nreplace example.com/lib => ../" + filepath.Base(lib.Dir) + "\n", "a.go": "package cart\n"},
		files{"cart.go": callsFlush("cart", "example.com/lib")})
	g.wantNew()
	lib.Write(files{"lib.go": flushFails})
	g.wantNew("cart.go:5 errcheck")
}

func TestIgnoredGeneratedCode(t *testing.T) {
	g := newGate(t, files{".gitignore": "/store/\n*.gen.go\n", "cart/a.go": "package cart\n\nvar A = generated\n"},
		files{"cart/cart.go": callsFlush("cart", store)})
	g.Write(files{"store/store.go": flushQuiet, "cart/a.gen.go": "package cart\n\nconst generated = 1\n" + selfAssigns})
	g.wantNew()
	g.Write(files{"store/store.go": flushFails})
	g.wantNew("cart/cart.go:5 errcheck")
}

func TestLinkedFolder(t *testing.T) {
	g := newGate(t, files{"real/store.go": flushQuiet, "cart/cart.go": callsFlush("cart", store)}, files{})
	g.Git("checkout", "-q", "main")
	if err := os.Symlink("real", filepath.Join(g.Dir, "store")); err != nil {
		t.Skip(err)
	}
	g.Commit(nil)
	g.Write(files{"real/store.go": flushFails})
	g.wantNew("cart/cart.go:5 errcheck")
}

// serveLib makes versions of example.com/lib downloadable into an empty module cache.
func serveLib(t *testing.T, versions files) {
	proxy := testkit.NewRepo(t)
	for version, text := range versions {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for name, text := range (files{"go.mod": libMod, "lib.go": text}) {
			if w, err := archive.Create("example.com/lib@" + version + "/" + name); err != nil {
				t.Fatal(err)
			} else if _, err := w.Write([]byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		at := "example.com/lib/@v/" + version
		proxy.Write(files{at + ".zip": data.String(), at + ".mod": libMod, at + ".info": `{"Version":"` + version + `"}`})
	}
	t.Setenv("GOPROXY", "file://"+filepath.ToSlash(proxy.Dir))
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOFLAGS", "-mod=mod -modcacherw") // the tests' repositories have no go.sum
	t.Setenv("GOMODCACHE", t.TempDir())
}

func TestModuleVersions(t *testing.T) {
	serveLib(t, files{"v1.0.0": flushQuiet, "v1.1.0": flushFails})
	g := newGate(t, files{"go.mod": needsLib, "cart.go": callsFlush("cart", "example.com/lib")},
		files{"go.mod": strings.Replace(needsLib, "v1.0.0", "v1.1.0", 1)})
	g.cacheDir = t.TempDir()
	if cause := g.wantNew("cart.go:5 errcheck").Findings[0].Cause; cause.String() != "go.mod:5" {
		t.Errorf("cause: %v", cause)
	}

	// On another machine the listing is known, but other facts need the source again.
	t.Setenv("GOMODCACHE", t.TempDir())
	g.options.Disable = []string{"SA5012"}
	g.wantNew("cart.go:5 errcheck")

	g.Write(files{"go.mod": strings.Replace(needsLib, "v1.0.0", "v1.9.0", 1)})
	g.wantProblem(`^cart.go:3: cannot import example.com/lib: .*v1.9.0`)
}

func TestEmbeddedFiles(t *testing.T) {
	g := newGate(t, files{
		".gitignore":   "/dist/\n",
		"a.go":         "package a\n\nimport _ \"embed\"\n\n//go:embed \"web/a b.*\"\nvar Page string\n\n//go:embed dist/app.js\nvar App string\n",
		"web/a b.html": "one",
	}, files{"web/a b.html": "two"})
	g.Write(files{"dist/app.js": "built"})
	if result := g.wantNew(); result.Units.Affected != 1 {
		t.Errorf("units: %+v", result.Units)
	}
	g.Write(files{"web/a b.html": ""})
	g.wantProblem(`^a.go:5: pattern web/a b\.\*: no matching files`)
}

func TestCgo(t *testing.T) {
	testkit.Need(t, "gcc")
	g := newGate(t, files{
		"include/outer.h": "#include \"inner.h\"\n",
		"include/inner.h": "typedef long long wide;\n",
		"c/c.go": "package c\n\n// #cgo CFLAGS: -I${SRCDIR}/../include\n// #include <outer.h>\n// static void take(void *p) {}\nimport \"C\"\n" +
			"import \"unsafe\"\n\nfunc High(n C.wide) C.wide { return n >> 40 }\n\nfunc Pass(m *map[int]int) { C.take(unsafe.Pointer(m)) }\n",
	}, files{"include/inner.h": "typedef int wide;\n"})
	g.options.Cgo = new(true)
	result := g.wantNew("c/c.go:9 shift")
	if len(result.Findings) != 2 || result.Findings[1].Rule != "cgocall" || result.Findings[0].Cause.Path != "include/inner.h" {
		t.Errorf("findings: %+v", result.Findings)
	}
	g.Write(files{"include/inner.h": "\n#include \"missing.h\"\n"})
	g.wantProblem(`^include/inner.h:2: .*missing.h`)

	outside := testkit.NewRepo(t)
	outside.Write(files{"private": "some words;\n"})
	g.Write(files{"include/inner.h": "typedef int wide;\n#include \"" + outside.Dir + "/private\"\n"})
	g.wantProblem(`^: cgo fails at \S+private:1, outside the repository$`)
}
