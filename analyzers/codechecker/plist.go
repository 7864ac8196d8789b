package codechecker

import (
	"bytes"
	"errors"
	"fmt"

	"howett.net/plist"

	"github.com/diffgate/diffgate/diffgate"
)

// A report is a finding as a result file has it: with absolute paths, and
// without a severity.
type report struct {
	diffgate.Finding
	hash string
}

type plistFile struct {
	Files       []string `plist:"files"`
	Diagnostics []struct {
		Checker  string        `plist:"check_name"`
		Message  string        `plist:"description"`
		Hash     string        `plist:"issue_hash_content_of_line_in_context"`
		Location plistLocation `plist:"location"`
		Path     []struct {
			Kind     string            `plist:"kind"`
			Message  string            `plist:"message"`
			Location plistLocation     `plist:"location"`
			Ranges   [][]plistLocation `plist:"ranges"`
		} `plist:"path"`
	} `plist:"diagnostics"`
}

type plistLocation struct {
	File   int `plist:"file"`
	Line   int `plist:"line"`
	Column int `plist:"col"`
}

func readPlist(data []byte) ([]report, error) {
	// The library would take an empty file for an empty result.
	if !bytes.HasPrefix(data, []byte("<?xml")) || !bytes.HasSuffix(bytes.TrimSpace(data), []byte("</plist>")) {
		return nil, errors.New("the result file is cut off")
	}
	var file plistFile
	if _, err := plist.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	var err error
	pathOf := func(at plistLocation) string {
		if at.File < 0 || at.File >= len(file.Files) {
			err = fmt.Errorf("the result file does not list its file number %d", at.File)
			return ""
		}
		return file.Files[at.File]
	}
	reports := make([]report, len(file.Diagnostics))
	for i, d := range file.Diagnostics {
		f := diffgate.Finding{Rule: d.Checker, Message: d.Message, Path: pathOf(d.Location), Line: d.Location.Line, Column: d.Location.Column}
		for _, step := range d.Path {
			if step.Kind != "event" {
				continue // an arrow between two steps
			}
			at := step.Location
			f.Trace = append(f.Trace, diffgate.Step{Path: pathOf(at), Line: at.Line, Column: at.Column, Message: step.Message})
			for _, span := range step.Ranges {
				if at == d.Location && len(span) == 2 && span[0] == at && span[1].Line == at.Line && span[1].Column > at.Column {
					f.EndLine, f.EndColumn = at.Line, span[1].Column+1
				}
			}
		}
		reports[i] = report{f, d.Hash}
	}
	return reports, err
}
