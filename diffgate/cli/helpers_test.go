package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/diffgate/cli"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

type files = testkit.Files

// The tests share one cache, so that the standard library is read once.
func TestMain(m *testing.M) {
	testkit.Isolate()
	dir, err := os.MkdirTemp("", "cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := os.Setenv("DIFFGATE_CACHE_DIR", dir); err != nil {
		panic(err)
	}
	m.Run()
}

type ending struct {
	status         int
	stdout, stderr string
}

func gate(t *testing.T, args ...string) ending {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Command{Stdout: &stdout, Stderr: &stderr}.Run(t.Context(), args)
	return ending{status, stdout.String(), stderr.String()}
}

// expect checks the status, and that the output holds each of the texts.
func (e ending) expect(t *testing.T, status int, texts ...string) ending {
	t.Helper()
	if e.status != status {
		t.Errorf("exit %d, want %d:\n%s%s", e.status, status, e.stdout, e.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(e.stdout+e.stderr, text) {
			t.Errorf("the output lacks %q:\n%s%s", text, e.stdout, e.stderr)
		}
	}
	return e
}

func (e ending) result(t *testing.T) *diffgate.Result {
	t.Helper()
	result, err := diffgate.ReadResult(strings.NewReader(e.stdout))
	if err != nil {
		t.Fatalf("%v:\n%s%s", err, e.stdout, e.stderr)
	}
	return result
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
