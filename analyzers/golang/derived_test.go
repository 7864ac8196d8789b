package golang

import (
	"slices"
	"strings"
	"testing"
)

func TestGoModIsTakenBack(t *testing.T) {
	const loop = "package a\n\nfunc All(out chan int, all []int) {\n\tfor _, n := range all {\n\t\tprintln(1)\n\t\tgo func() { out <- n }()\n\t}\n}\n"
	g := newGate(t, files{"a.go": loop}, files{"a.go": strings.Replace(loop, "(1)", "(2)", 1), "go.mod": strings.Replace(goMod, "1.24", "1.21", 1)})
	if cause := g.wantNew("a.go:6 loopclosure").Findings[0].Cause; cause.String() != "go.mod:3" || !cause.Proven {
		t.Errorf("cause: %+v", cause)
	}
}

func TestDeletedFileIsPutBack(t *testing.T) {
	const helper = "package a\n\nfunc helper() {}\n"
	g := newGate(t, files{"a/a.go": helper, "a/use.go": "package a\n\nfunc Use() { helper() }\n", "b/b.go": "package b\n"},
		files{"a/a.go": helper + "\nconst One = 1\n", "a/use.go": "", "b/b.go": "package b\n\nconst Two = 2\n"})
	g.cacheDir = t.TempDir()
	if cause := g.wantNew("a/a.go:3 U1000").Findings[0].Cause; cause.Path != "a/use.go" || !cause.Proven {
		t.Errorf("cause: %+v", cause)
	}
	// A derived tree costs only what its edits reach, and nothing the next time.
	if got := g.logged(`analysed (\S+/b) `); len(got) != 2 || !slices.Equal(g.logged(`(go list) took`), []string{"go list"}) {
		t.Errorf("the log is %q", g.log)
	}
	g.wantNew("a/a.go:3 U1000")
	if got := g.logged(`analysed (\S+)`); got != nil {
		t.Errorf("a warm run analysed %v", got)
	}
}

func TestSuggestedFixIsVerified(t *testing.T) {
	g := newGate(t, files{"a.go": "package a\n"}, files{"a_plan9.go": "package a\n" + selfAssigns})
	fixes := g.wantNew("a_plan9.go:4 assign").Findings[0].Fixes
	if len(fixes) != 1 || fixes[0].Edits[0].Path != "a_plan9.go" || fixes[0].Edits[0].Line != 4 || fixes[0].Edits[0].Text != "" {
		t.Errorf("fixes: %+v", fixes)
	}
}
