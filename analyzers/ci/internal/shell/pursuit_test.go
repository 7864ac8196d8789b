package shell_test

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// Each form puts a list of commands in place of its X.
var forms = []string{
	"X\necho next", "echo before\nX", "{ X\n} && echo passed", "{ X\n} || echo failed", "{ X\n} || exit 1", "{ X\n} || { echo failed; exit 2; }",
	"{ X\n} || (echo failed; exit 1)", "{ X\n} || flag=1\nexit ${flag:-0}", "(X\n)", "(set -e\nX\n)", "{ X\n} | cat",
	"if ! { X\n}; then exit 1; fi", "if X\nthen echo passed; else echo failed; fi", "if X\nthen :; else false; fi", "if true; then X\nfi",
	"X\nrc=$?\necho next\nexit $rc", "X\nrc=$?\necho \"$rc\"", "X\n[ $? -eq 0 ] || exit 1", "X\nexit 0", "X\nexit",
	"for try in 1 2; do { X\n} && break; done", "for try in 1 2; do { X\n} && exit 0; done; exit 1",
	"fN() { X\n}\nfN", "fN() { X\n}\nfN || exit 1", "out=$(X\n)", "case a in a) X\n;; esac", "time { X\n}",
}

// TestAgainstBash nests those forms around a test that fails, and lets bash say
// whether the failure is lost.
func TestAgainstBash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lost, found := 0, 0
	for range 300 {
		code := "pytest"
		for depth := range 1 + random.IntN(3) {
			form := strings.ReplaceAll(forms[random.IntN(len(forms))], "fN", "f"+string(rune('a'+depth)))
			code = strings.Replace(form, "X", code, 1)
		}
		code = []string{"", "set -e\n", "set -eo pipefail\n"}[random.IntN(3)] + code + "\n"

		result, err := shell.Check(shell.Script{Text: text.Whole(code), Shell: "bash", InCI: true}, nil)
		if err != nil {
			t.Fatalf("%v in\n%s", err, code)
		}
		passes := exec.CommandContext(t.Context(), "bash", "-c", "pytest() { return 1; }\n"+code).Run() == nil
		for _, f := range result.Findings {
			if !passes && f.Rule == "lost-exit-status" && passesWithoutFailure(t, code) {
				t.Errorf("bash fails, yet: %s\n%s", f.Message, code)
			}
		}
		if passes {
			lost++
			found += min(len(result.Findings), 1)
		}
	}
	t.Logf("found %d of %d lost failures", found, lost)
	if found < lost*9/10 {
		t.Errorf("found only %d of %d lost failures", found, lost)
	}
}

// passesWithoutFailure is false for a script that fails whatever its test does.
func passesWithoutFailure(t *testing.T, code string) bool {
	return exec.CommandContext(t.Context(), "bash", "-c", "pytest() { return 0; }\n"+code).Run() == nil
}
