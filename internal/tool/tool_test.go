//go:build unix

package tool_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/diffgate/diffgate/internal/tool"
)

func shell(script string) tool.Command { return tool.Command{Args: []string{"sh", "-c", script}} }

func TestEndings(t *testing.T) {
	if out, err := shell("echo out; echo err >&2; exit 3").Run(t.Context()); err != nil || out.ExitCode != 3 || string(out.Stdout)+string(out.Stderr) != "out\nerr\n" {
		t.Errorf("an exit: %+v, %v", out, err)
	}
	if _, err := shell("kill -9 $$").Run(t.Context()); !errors.Is(err, tool.ErrKilled) {
		t.Errorf("a signal: %v", err)
	}
	hanging := shell("sleep 600")
	hanging.Timeout = 10 * time.Millisecond
	if _, err := hanging.Run(t.Context()); !errors.Is(err, tool.ErrKilled) {
		t.Errorf("the time limit: %v", err)
	}
	if _, err := (tool.Command{Args: []string{"no-such-program"}}).Run(t.Context()); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a missing program: %v", err)
	}
}

func TestTokensAreWithheld(t *testing.T) {
	for _, name := range []string{"GITHUB_TOKEN", "DIFFGATE_TOKEN", "GIT_INDEX_FILE"} {
		t.Setenv(name, "secret")
	}
	if out, err := shell("env").Run(t.Context()); err != nil || strings.Contains(string(out.Stdout), "=secret") || !strings.Contains(string(out.Stdout), "PATH=") {
		t.Errorf("the program saw %s (%v)", out.Stdout, err)
	}
}

func TestQuoteRoundTrips(t *testing.T) {
	words := []string{"", "a b", "it's", "$HOME", "*", "a\nb", "é", "-x"}
	out, err := shell(`printf '%s\0' ` + tool.Quote(words...)).Run(t.Context())
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out.Stdout) != want {
		t.Errorf("got %q, %v", out.Stdout, err)
	}
}

// The grandchild holds a pipe open, so reading it ends only when that has died.
func TestChildrenDieWithAKilledParent(t *testing.T) {
	if pipe := os.Getenv("PROC_TEST_PIPE"); pipe != "" {
		_, _ = shell(`sleep 1; exec 3>"$PROC_TEST_PIPE"; sleep 900 & wait`).Run(t.Context())
		return
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	parent := exec.Command(os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), "PROC_TEST_PIPE="+pipe)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if _, err := io.ReadAll(reader); err != nil {
		t.Error(err)
	}
}
