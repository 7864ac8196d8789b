package text

import "errors"

// A Finding is a defect at an offset of a file.
type Finding struct {
	Rule     string
	Offset   int
	Message  string
	Function string // the job and step, or the shell function
	Related  []Note
	Fatal    bool // the code does not parse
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
