// Package sariflog reads the SARIF files that other tools write.
package sariflog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// A Log is what a SARIF file says, with its references followed and its
// places still as the tool gave them.
type Log struct {
	Results []Result

	// Rules describes the rules of the results, as far as the file does.
	Rules []diffgate.Rule

	// Troubles are the warnings and errors of a tool that ran to its end, such
	// as a file on which it timed out.
	Troubles []Trouble
}

// A Result is a defect that a tool reports.
type Result struct {
	Location // with the result's message
	Rule     string
	Severity diffgate.Severity
	Trace    []Location
	Fixes    []Fix
}

// A Location is a place with what the tool says of it. The path may be
// absolute, lie outside the repository or be empty.
type Location struct {
	Path    string
	Region  Region
	Message string
}

// A Region is a part of a file, given by lines or by an offset.
type Region struct {
	Line, Column       int // from 1; 0 if not given
	EndLine, EndColumn int // the column is exclusive

	ByOffset       bool
	Offset, Length int // from the start of the file

	Unit Unit // of the columns, or of the offset and the length
}

// A Unit is what a tool counts in a line.
type Unit int

// The units.
const (
	CodePoints Unit = iota
	UTF16Units
	Bytes
)

// A Fix is a repair that a tool suggests.
type Fix struct {
	Message      string
	Replacements []Replacement
}

// A Replacement puts text in the place of a region.
type Replacement struct {
	Path   string
	Region Region
	Text   string
}

// A Trouble is a tool's word that part of its work went wrong.
type Trouble struct {
	Message string
	IsError bool
	Paths   []string // may be empty, also where the message names a file
}

// Parse parses SARIF 2.1.0, or 2.2, which only adds to it: one document, or several
// in a row, as from a tool behind xargs. It leaves out results that are suppressed or that report no
// defect, and fails if the file says that its tool did.
func Parse(text string) (*Log, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	r := reader{described: map[string]bool{}}
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var document inLog
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return &r.log, nil
		} else if err != nil {
			return nil, explain(text, err)
		}
		if err := r.document(&document); err != nil {
			return nil, err
		}
	}
}

func explain(text string, err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it is not SARIF: %s cannot be a JSON %s", cmp.Or(mismatch.Field, "the document"), mismatch.Value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		text = text[:min(int(syntax.Offset), len(text))]
	}
	return fmt.Errorf("it is cut off or not JSON: line %d: %w", 1+strings.Count(text, "\n"), err)
}
