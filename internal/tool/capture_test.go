package tool

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
)

func TestLongOutputIsKeptWhole(t *testing.T) {
	const size = inMemory + 100_000
	script := fmt.Sprintf("printf first; head -c %d /dev/zero; printf last", size)
	out, err := Command{Args: []string{"sh", "-c", script}}.Run(t.Context())
	if want := "first" + string(make([]byte, size)) + "last"; err != nil || !bytes.Equal(out.Stdout, []byte(want)) {
		t.Errorf("got %d bytes and %v, want %d", len(out.Stdout), err, len(want))
	}
}

func TestEndlessOutputIsRefused(t *testing.T) {
	for _, script := range []string{"yes", "yes >&2", "trap '' PIPE; yes; sleep 600"} {
		out, err := Command{Args: []string{"sh", "-c", script}}.run(t.Context(), 1<<20)
		if !errors.Is(err, ErrTooMuchOutput) || errors.Is(err, ErrKilled) || out.Stdout != nil {
			t.Errorf("%s: got %d bytes and %v", script, len(out.Stdout), err)
		}
	}
}
