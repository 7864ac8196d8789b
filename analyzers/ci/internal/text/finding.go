package text

import (
	"errors"

	"github.com/diffgate/diffgate/diffgate"
)

// A Finding is a defect at an offset of a file.
type Finding struct {
	Rule     string
	Offset   int
	Message  string
	Function string // the job and step, or the shell function
	Related  []Note
	Fatal    bool              // the code does not parse
	Severity diffgate.Severity // if not a warning
	Fix      *Fix
}

// A Fix is a repair of a finding.
type Fix struct {
	Message string
	Edits   []Edit
}

// An Edit puts text in the place of the file's bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// A Note is another place that bears on a finding.
type Note struct {
	Offset  int
	Message string
}

// ErrTemplate is the error for a file that is valid only once it is rendered.
var ErrTemplate = errors.New("it is a template")

// A LimitError says which of the analyzer's limits an input is past.
type LimitError string

func (e LimitError) Error() string { return string(e) }
