package runner

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
)

// The runner takes a line of either stream for a command if it starts with
// "::" after any white space, or holds "##[" anywhere. This file keeps text
// from the repository and its analyzers from being taken for one.

// Verbatim calls print while the runner ignores commands. The runner reads
// the two streams in no fixed order, so only what print writes to w is safe.
func Verbatim(w io.Writer, print func() error) error {
	token := rand.Text()
	if _, err := fmt.Fprintf(w, "::stop-commands::%s\n", token); err != nil {
		return err
	}
	printErr := print()
	_, err := fmt.Fprintf(w, "::%s::\n", token)
	return errors.Join(printErr, err)
}

// Defuse returns a writer that breaks up whatever would be a command. It is
// for streams that [Verbatim] cannot frame. JSON keeps its meaning: no line of
// it starts with a colon, and "##[" becomes "##\u005b".
func Defuse(w io.Writer) io.Writer { return &defuser{w: w, bracket: `\u005b`} }

// DefuseXML is [Defuse] for XML, which keeps its meaning.
func DefuseXML(w io.Writer) io.Writer { return &defuser{w: w, bracket: "&#91;"} }

type defuser struct {
	w       io.Writer
	bracket string // stands for "["

	mu      sync.Mutex
	inText  bool // the line holds more than white space and one colon
	colon   bool // the last byte was a colon before any text
	hashRun int
}

func (d *defuser) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	out := make([]byte, 0, len(p))
	for _, b := range p {
		switch {
		case b == '[' && d.hashRun >= 2:
			out = append(out, d.bracket...)
		case b == ':' && d.colon:
			out = append(out, ' ', b)
		default:
			out = append(out, b)
		}
		d.hashRun++
		if b != '#' {
			d.hashRun = 0
		}
		d.colon = b == ':' && !d.inText
		if b == '\n' || b == '\r' {
			d.inText = false
		} else if b > ' ' && b < 0x7f { // any other byte may be part of a space
			d.inText = true
		}
	}
	if _, err := d.w.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}

// RemoveGoMatcher ends the problem matcher of actions/setup-go, which would
// annotate each printed Go finding again and so use up GitHub's cap.
func RemoveGoMatcher(w io.Writer) error {
	_, err := io.WriteString(w, "::remove-matcher owner=go::\n")
	return err
}
