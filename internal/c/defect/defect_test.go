package defect

import (
	"slices"
	"strings"
	"testing"
)

func yields(order Order, from, to string) bool {
	analyzer, id, _ := strings.Cut(from, "/")
	return slices.Contains(order.Describe(analyzer, id).YieldsTo, to)
}

func TestWhoseNameIsKept(t *testing.T) {
	byDefault := Standard.Demote(Compiler).Demote(ClangTidy)
	for _, test := range []struct {
		order         Order
		loser, winner string
	}{
		{Standard, "cppcheck/memleak", "clang-tidy/clang-analyzer-unix.Malloc"},
		{Standard, "cppcheck/unlisted", "codechecker/cppcheck-unlisted"},
		{Standard, "clang-tidy/bugprone-unlisted", "codechecker/bugprone-unlisted"},
		{Standard, "clang-tidy/clang-diagnostic-unlisted", "compiler/-Wunlisted"},
		{Standard, "codechecker/gcc-malloc-leak", "codechecker/unix.Malloc"},
		{Standard, "codechecker/cppcheck-zerodiv", "codechecker/core.DivideZero"},
		{Standard, "c/missing-release", "cppcheck/resourceLeak"},
		{byDefault, "clang-tidy/clang-analyzer-unix.Malloc", "cppcheck/memleak"},
		{byDefault, "compiler/-Wdiv-by-zero", "cppcheck/zerodiv"},
	} {
		if !yields(test.order, test.loser, test.winner) || yields(test.order, test.winner, test.loser) {
			t.Errorf("in %v, %s alone must yield to %s", test.order, test.loser, test.winner)
		}
	}
	if yields(Standard, "cppcheck/zerodiv", "codechecker/unix.Malloc") {
		t.Error("two defects are taken for one")
	}
}

func TestPathEnds(t *testing.T) {
	for name, want := range map[string]bool{
		"cppcheck/memleak": true, "compiler/-Wanalyzer-fd-leak": true, "codechecker/gcc-file-leak": true,
		"clang-tidy/clang-analyzer-unix.Malloc": true, "cppcheck/doubleFree": false, "compiler/warning": false,
	} {
		analyzer, id, _ := strings.Cut(name, "/")
		if got := Standard.Describe(analyzer, id).PathEnd; got != want {
			t.Errorf("%s: PathEnd = %t", name, got)
		}
	}
}

func TestSubject(t *testing.T) {
	for message, want := range map[string]string{
		"Potential leak of memory pointed to by 'buf'": "buf",
		"'n' may be used uninitialized":                "n",
		"conversion from 'long' to 'int'":              "",
		"Division by zero":                             "",
	} {
		if got := subject(message); got != want {
			t.Errorf("Subject(%q) = %q, want %q", message, got, want)
		}
	}
}
