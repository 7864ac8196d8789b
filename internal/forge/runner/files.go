package runner

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/cienv"
)

// maxSummary is the size past which GitHub drops a step's whole summary.
const maxSummary = 1 << 20

// Guard returns a stream in which the job's runner, if there is one, sees no command.
func Guard(w io.Writer) io.Writer {
	if cienv.InGitHubActions() {
		return Defuse(w)
	}
	return w
}

// SetOutputs sets outputs of the step.
func SetOutputs(outputs map[string]string) error {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if value := outputs[name]; strings.ContainsAny(value, "\r\n") {
			delimiter := rand.Text()
			fmt.Fprintf(&text, "%s<<%s\n%s\n%s\n", name, delimiter, value, delimiter)
		} else {
			fmt.Fprintf(&text, "%s=%s\n", name, value)
		}
	}
	return appendTo("GITHUB_OUTPUT", text.String())
}

// AddSummary adds to the step's summary a page that render makes to fit the
// room that is left, in bytes.
func AddSummary(render func(room int) string) error {
	room := maxSummary - len("\n")
	if info, err := os.Stat(os.Getenv("GITHUB_STEP_SUMMARY")); err == nil {
		room -= int(info.Size())
	}
	page := render(max(room, 1))
	if len(page) > room {
		return errors.New("the step's summary is full: run diffgate in a step of its own")
	}
	return appendTo("GITHUB_STEP_SUMMARY", page+"\n")
}

// appendTo appends to the file that a variable names, if it is set.
func appendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", variable, err)
	}
	return nil
}
