package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

const root = "../../.."

// binary is the gate, which is built once for all tests, unless this variable
// names one. Nothing else here builds it: see [release].
var binary = os.Getenv("DIFFGATE_E2E_BINARY")

func TestMain(m *testing.M) {
	if binary == "" {
		dir, err := os.MkdirTemp("", "diffgate-e2e")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		binary = filepath.Join(dir, "diffgate")
		if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, root+"/cmd/diffgate").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v\n%s", err, out))
		}
	}
	m.Run()
}

// A run is what a program left.
type run struct {
	t              *testing.T
	stdout, stderr string
	status         int
}

func execute(t *testing.T, dir string, env []string, args ...string) run {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(testkit.Environ(), env...), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return run{t, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// want checks the exit status, and that the output has each text once or more.
func (r run) want(status int, texts ...string) run {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("exit status %d, want %d:\n%s%s", r.status, status, r.stdout, r.stderr)
	}
	for _, text := range texts {
		if r.count(text) == 0 {
			r.t.Errorf("the output lacks %q:\n%s%s", text, r.stdout, r.stderr)
		}
	}
	return r
}

func (r run) wantCount(n int, text string) run {
	r.t.Helper()
	if r.count(text) != n {
		r.t.Errorf("the output has %q %d times, want %d:\n%s%s", text, r.count(text), n, r.stdout, r.stderr)
	}
	return r
}

func (r run) count(text string) int { return strings.Count(r.stdout+r.stderr, text) }

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// release returns a repository with the project's real Action and hooks. Its Go
// code only forwards to the binary under test, so that building it is quick,
// and its server does not compile, so that building that is noticed.
func release(t *testing.T) *testkit.Repo {
	files := testkit.Files{
		"go.mod":                      "module forward\n\ngo 1.24\n",
		"cmd/diffgate-server/main.go": "package main\n\nvar _ int = \"\"\n",
		"cmd/diffgate/main.go": fmt.Sprintf(`package main

import (
	"os"
	"syscall"
)

func main() { panic(syscall.Exec(%q, os.Args, os.Environ())) }
`, binary),
	}
	for _, name := range []string{"action.yml", "action/binary.sh", ".pre-commit-hooks.yaml"} {
		files[name] = read(t, root, name)
	}
	repo := testkit.NewRepo(t)
	repo.Write(files)
	if err := os.Chmod(filepath.Join(repo.Dir, "action/binary.sh"), modeOf(t, root, "action/binary.sh")); err != nil {
		t.Fatal(err)
	}
	repo.Commit(nil)
	return repo
}

func modeOf(t *testing.T, path ...string) os.FileMode {
	info, err := os.Stat(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return info.Mode()
}

// goEnv keeps Go's caches in use where a program moves HOME or GOPATH.
func goEnv(t *testing.T) []string {
	paths := strings.Split(execute(t, "", nil, "go", "env", "GOCACHE", "GOMODCACHE").want(0).stdout, "\n")
	return []string{"GOCACHE=" + paths[0], "GOMODCACHE=" + paths[1]}
}

// The sources of a small C project. A smaller ring causes a finding on the
// second line of ringUser, and leak has one on its fourth.
const (
	ring      = "extern int ring[8];\n"
	smallRing = "extern int ring[4];\n"
	ringUser  = "#include \"ring.h\"\nint last(void) { return ring[7]; }\n"
	leak      = "#include <stdlib.h>\nvoid fill(void) {\n  char *p = malloc(1);\n}\n"
	noLeak    = "#include <stdlib.h>\nvoid fill(void) {\n  char *p = malloc(1);\n  free(p);\n}\n"
)
