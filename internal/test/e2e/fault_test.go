//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

// A faultRig is an uncommitted change with one finding at a distance, which
// any lost or wrong result of either side would hide.
type faultRig struct {
	*testing.T
	repo        *testkit.Repo
	temp, cache string
}

func newFaultRig(t *testing.T) *faultRig {
	testkit.Need(t, "cppcheck")
	r := &faultRig{T: t, repo: testkit.NewChange(t, testkit.Files{"ring.h": ring, "user.c": ringUser, "old.c": leak}, nil), temp: t.TempDir(), cache: t.TempDir()}
	r.repo.Write(testkit.Files{"ring.h": smallRing, "old.c": "int added;\n" + leak})
	before := r.repo.State()
	t.Cleanup(func() {
		if !slices.Equal(before, r.repo.State()) {
			t.Error("the repository was written to")
		}
	})
	return r
}

func (r *faultRig) args(more ...string) []string {
	return append([]string{binary, "check", "--analyzers", "cppcheck", "--cache-dir", r.cache}, more...)
}

func (r *faultRig) check(more ...string) run {
	return execute(r.T, r.repo.Dir, []string{"TMPDIR=" + r.temp}, r.args(more...)...)
}

func (r *faultRig) wantRightAnswer() {
	r.Helper()
	r.check().want(1, "user.c:2:", "1 new, 0 fixed, 1 existing")
}

func (r *faultRig) leftovers() []string {
	names, _ := filepath.Glob(filepath.Join(r.temp, "*"))
	return names
}

func TestSignalAtAnyMoment(t *testing.T) {
	r := newFaultRig(t)
	start := time.Now()
	r.wantRightAnswer()
	length, random := time.Since(start), rand.New(rand.NewPCG(1, 1))
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		for range 8 {
			r.cache = t.TempDir()
			cmd := exec.Command(binary, r.args()[1:]...)
			cmd.Dir, cmd.Env = r.repo.Dir, append(testkit.Environ(), "TMPDIR="+r.temp)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Duration(random.Float64() * float64(length)))
			_ = syscall.Kill(-cmd.Process.Pid, signal) // a terminal signals the whole group
			if cmd.Wait() == nil {
				t.Errorf("%s ended in a pass", signal)
			}
			if left := r.leftovers(); signal == syscall.SIGINT && len(left) > 0 {
				t.Errorf("Ctrl-C left %v", left)
			}
			r.wantRightAnswer()
		}
	}
	for _, dir := range r.leftovers() {
		past := time.Now().Add(-time.Minute)
		_ = os.Chtimes(dir, past, past) // a sweep spares the very young
	}
	if r.wantRightAnswer(); len(r.leftovers()) > 0 {
		t.Errorf("a later run did not remove %v", r.leftovers())
	}
}

func TestEightRunsShareARepositoryAndACache(t *testing.T) {
	r := newFaultRig(t)
	runs := make([]run, 8)
	var running sync.WaitGroup
	for i := range runs {
		running.Go(func() { runs[i] = r.check() })
	}
	running.Wait()
	for _, each := range runs {
		each.want(1, "1 new, 0 fixed, 1 existing")
	}
}

func TestDamagedCache(t *testing.T) {
	r := newFaultRig(t)
	cold := r.check("--jobs", "1").want(1, "1 new, 0 fixed, 1 existing").wantCount(0, "(0 analysed")
	err := filepath.Walk(r.cache, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		return os.Truncate(path, info.Size()/2)
	})
	if err != nil {
		t.Fatal(err)
	}
	r.check("--jobs", "1").want(1, cold.stdout) // which counts what was analysed
}

func TestFaultyToolIsNeverAPassAndIsNotCached(t *testing.T) {
	for name, fault := range map[string]string{
		"crashes":      `kill -SEGV $$`,
		"hangs":        `sleep 600`,
		"says nothing": `exit 0`,
		"says half":    `cppcheck "$@" 2>&1 | head -n 4 >&2; exit 0`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newFaultRig(t)
			program, sick := filepath.Join(t.TempDir(), "cppcheck"), t.TempDir()
			script := fmt.Sprintf("#!/bin/sh\ncase $* in *.c*) if [ -d '%s' ]; then %s; fi;; esac\nexec cppcheck \"$@\"\n", sick, fault)
			if err := os.WriteFile(program, []byte(script), 0o755); err != nil {
				t.Fatal(err)
			}
			r.check("--set", "c.cppcheck.program="+program, "--set", "timeout=300ms", "--jobs", "4").want(2, "user.c")
			if err := os.Remove(sick); err != nil {
				t.Fatal(err)
			}
			r.check("--set", "c.cppcheck.program="+program).want(1, "1 new, 0 fixed, 1 existing")
		})
	}
}
