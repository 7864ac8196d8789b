package cause

import "fmt"

// A Place is a line of the head, or for line 0 a whole file.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// String returns "path:line", or the path alone if no line is known.
func (p Place) String() string {
	if p.Line <= 0 {
		return p.Path
	}
	return fmt.Sprintf("%s:%d", p.Path, p.Line)
}

// A Finding is what ranking needs to know of one.
type Finding struct {
	Path         string
	Line, Column int
	Message      string
	Trace        []Place
}

// A Cause is the places that are to blame, the likeliest first.
type Cause struct {
	Places []Place
	Kind   Kind // of the first
	Proven bool
}

// A Kind says how a cause relates to its finding, in the words of the result.
type Kind string

// The kinds, from the closest to the most distant.
const (
	Line       Kind = "line"
	Trace      Kind = "trace"
	Function   Kind = "function"
	File       Kind = "file"
	Dependency Kind = "dependency"
)

// A Failure is why a tree with some hunks taken back could not be analysed.
type Failure struct{ Path, Message string }
