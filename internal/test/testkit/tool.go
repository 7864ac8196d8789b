// Package testkit holds what the tests of several packages share: real git
// repositories and the search for real tools.
package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of a program. Without it the test is skipped, or
// fails in CI, where a skipped test would be a check that cannot fail.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// Missing ends a test that lacks something which "make test" installs.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed: run make test", what)
	}
	t.Skipf("%s is not installed: run make test", what)
}
