package golang

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
)

// wantGaps checks a result's gaps, each as "path: the start of its reason".
func wantGaps(t *testing.T, result *diffgate.Result, want ...string) {
	t.Helper()
	var got []string
	for i, gap := range result.Coverage.Gaps {
		text := gap.Path + ": " + gap.Reason
		if i < len(want) && strings.HasPrefix(text, want[i]) {
			text = want[i]
		}
		got = append(got, text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("gaps (-want +got):\n%s", diff)
	}
}

func TestOtherConfigurations(t *testing.T) {
	old := strings.ReplaceAll(selfAssigns, "Same", "Old")
	g := newGate(t, files{"a.go": "package a\n", "a_plan9.go": "package a\n" + old}, files{
		"a_plan9.go":        "package a\n" + selfAssigns + old,
		"tagged.go":         "// A notice.\n\n//go:build special && !other\n\npackage a\n" + selfAssigns,
		"only/b_wasm.go":    "package b\n" + selfAssigns,
		"a_plan9_test.go":   "package a_test\n" + selfAssigns,
		"gen.go":            "//go:build ignore\n\npackage main\n" + selfAssigns + "\nfunc main() {}\n",
		"pure/without.go":   "//go:build !cgo\n\npackage pure\n" + selfAssigns,
		"pure/with.go":      "//go:build cgo\n\npackage pure\n" + selfAssigns,
		"magefile.go":       "//go:build mage\n\npackage main\n" + selfAssigns,
		"old/plus_build.go": "// +build special\n\npackage old\n" + selfAssigns,
	})
	g.options.Disable = []string{"buildtag"}
	wantGaps(t, g.wantNew("a_plan9.go:4 assign", "a_plan9_test.go:4 assign", "gen.go:6 assign", "magefile.go:6 assign", "old/plus_build.go:6 assign",
		"only/b_wasm.go:4 assign", "pure/with.go:6 assign", "pure/without.go:6 assign", "tagged.go:8 assign"))
}

func TestChangeReachesImportersOnAnotherSystem(t *testing.T) {
	g := newGate(t, files{
		"store/here.go":        "//go:build !plan9\n\n" + flushQuiet,
		"store/store_plan9.go": flushQuiet,
		"cart/cart.go":         callsFlush("cart", store),
		"till/till.go":         callsFlush("till", store) + "\nvar Here = here\n", // it never compiled there
		"till/here.go":         "//go:build !plan9\n\npackage till\n\nconst here = 1\n",
	}, files{"store/store_plan9.go": flushFails})
	if cause := g.wantNew("cart/cart.go:5 errcheck").Findings[0].Cause; cause.Path != "store/store_plan9.go" || !cause.Proven {
		t.Errorf("cause: %+v", cause)
	}

	// What leaves the API and the facts alone ends with its own package.
	g.Write(files{"store/store_plan9.go": "package store\n\nfunc Flush() { println() }\n"})
	if units := g.wantNew().Units; units.Total != 4 {
		t.Errorf("units: %+v", units)
	}
}

func TestCodeThatIsSwitchedOnHereIsNew(t *testing.T) {
	g := newGate(t, files{"a.go": "package a\n", "b.go": "//go:build plan9\n\npackage a\n" + selfAssigns}, files{"b.go": "package a\n" + selfAssigns})
	g.wantNew("b.go:4 assign")
}

func TestOwnFilesNeedNoOtherConfiguration(t *testing.T) {
	g := newGate(t, files{"a.go": "package a\n", "a_plan9.go": "package a\n"}, files{"a.go": "package a\n" + selfAssigns})
	if units := g.wantNew("a.go:4 assign").Units; units.Total != 1 {
		t.Errorf("units: %+v", units)
	}
}

func TestWhatNoConfigurationReads(t *testing.T) {
	const code = "package a\n\nconst %s = 1\n"
	g := newGate(t, files{"m/go.mod": goMod, "m/a.go": "package a\n", "m/here.go": "//go:build !plan9\n\npackage a\n\nconst Here = 1\n"}, files{
		"loose.go":          fmt.Sprintf(code, "Loose"),
		"m/_old/a.go":       fmt.Sprintf(code, "Old"),
		"m/a_plan9.go":      fmt.Sprintf(code, "Read"),
		"m/a_plan9_test.go": "package a\n\nconst There = Here\n",
		"m/never.go":        "//go:build linux && windows\n\n" + fmt.Sprintf(code, "Never"),
	})
	result := g.wantNew()
	wantGaps(t, result, "loose.go: it lies in no Go module", "m/_old/a.go: the go command passes over it",
		"m/a_plan9_test.go: go could not read m [plan9/", "m/never.go: no system and no tags")

	// The remedy's command shows the error.
	command, _, _ := strings.Cut(strings.TrimPrefix(result.Coverage.Gaps[2].Remedy, "make it compile with "), ", or ")
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir = g.Dir
	if out, _ := shell.CombinedOutput(); !strings.Contains(string(out), "undefined: Here") {
		t.Errorf("%s printed %s", command, out)
	}
}

func TestCgoOfAnotherSystem(t *testing.T) {
	const native = `package a

// #include <libperfstat.h>
import "C"

type handle struct{ raw *C.perfstat_id_t }

func open() handle { return handle{} }

func Load() int {
	return scale(int(C.load()))
}

func Opens() { open() }

func scale(n int) int { return n * 2 }
`
	g := newGate(t, files{"a.go": "package a\n"}, files{"c_aix.go": native, "go_aix.go": "package a\n\nvar Now = Load()\n" + selfAssigns})
	var lines []string
	for _, gap := range g.wantNew("go_aix.go:6 assign").Coverage.Gaps {
		lines = append(lines, gap.Position()+" "+gap.Reason)
	}
	if want := []string{"c_aix.go:6-14 it needs a C compiler for aix/ppc64"}; !slices.Equal(lines, want) {
		t.Errorf("gaps: %q", lines)
	}
}

func TestChosenConfigurationEndsTheSearch(t *testing.T) {
	g := newGate(t, files{"a.go": "package a\n"}, files{"a_plan9.go": "package a\n" + selfAssigns, "tagged.go": "//go:build special\n\npackage a\n\nconst One = 1\n"})
	g.options = Options{GOOS: runtime.GOOS}
	wantGaps(t, g.wantNew(), "a_plan9.go: the chosen configuration", "tagged.go: the chosen configuration")
	g.options = Options{GOOS: "plan9", GOARCH: "amd64", Tags: []string{"special"}}
	wantGaps(t, g.wantNew("a_plan9.go:4 assign"))
	g.options, g.variant = Options{}, "here"
	t.Setenv("GOFLAGS", "-tags=special")
	wantGaps(t, g.wantNew(), "a_plan9.go: the chosen configuration")
}

func TestUnusedInEveryConfiguration(t *testing.T) {
	g := newGate(t, files{
		"a.go":       "package a\n\nfunc used() { deeper() }\n\nfunc deeper() {}\n",
		"a_plan9.go": "package a\n\nfunc twin() {}\n\nfunc There() {\n\tused()\n\ttwin()\n}\n",
		"gen.go":     "//go:build ignore\n\npackage a\n\nfunc Gen() { ignored() }\n",
	}, files{"here.go": "//go:build !plan9\n\npackage a\n\nfunc twin() {}\n", "b.go": "package a\n\nfunc ignored() {}\n"})
	if result := g.wantNew("b.go:3 U1000", "here.go:5 U1000"); len(result.Findings) != 2 {
		t.Errorf("findings: %+v", result.Findings)
	}
	g.Write(files{"here.go": "", "b.go": "", "a_plan9.go": ""})
	g.wantNew("a.go:3 U1000", "a.go:5 U1000")
}
