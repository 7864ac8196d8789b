//go:build bench && unix

package main

import (
	"bytes"
	"fmt"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/diffgate/diffgate/diffgate"
)

// A blame says who holds a finding against the change: diffgate, a
// changed-lines filter, or both.
type blame struct{ gate, filter bool }

var blameNames = map[blame]string{{true, true}: "both", {true, false}: "only diffgate", {false, true}: "only the filter"}

// listBlames prints the findings that the checked-out commit is blamed for, and
// the fixed ones of their rules, among which a wrongly blamed one has its twin.
// Who is right is left to the reader.
func (r *replay) listBlames(commit string, result *diffgate.Result) error {
	added, err := r.addedLines()
	if err != nil {
		return err
	}
	newRules := map[string]bool{}
	for _, f := range result.Findings {
		newRules[f.Rule] = newRules[f.Rule] || f.State == diffgate.StateNew
		if f.State == diffgate.StateFixed && newRules[f.Rule] {
			fmt.Printf("%.9s fixed: %s %s: %s\n", commit, f.Position(), f.QualifiedRule(), f.Message)
		}
		by := blame{gate: f.State == diffgate.StateNew, filter: f.State != diffgate.StateFixed && added[place{f.Path, f.Line}]}
		if by.gate || by.filter {
			r.blamed[by]++
			fmt.Printf("%.9s %s: %s %s: %s%s\n", commit, blameNames[by], f.Position(), f.QualifiedRule(), f.Message, origin(&f))
		}
	}
	return nil
}

func origin(f *diffgate.Finding) string {
	switch {
	case f.Cause != nil:
		return fmt.Sprintf(" (caused by %s)", f.Cause)
	case f.Previous != nil:
		return fmt.Sprintf(" (was %s:%d)", f.Previous.Path, f.Previous.Line)
	}
	return ""
}

// addedLines is the filter: the lines that git's own diff, which follows renames, adds.
func (r *replay) addedLines() (map[place]bool, error) {
	patch, err := r.output(r.repo, "git", "diff", "--no-ext-diff", "--no-color", "--no-prefix", "--find-renames", "HEAD~1", "HEAD")
	if err != nil {
		return nil, err
	}
	files, err := diff.ParseMultiFileDiff([]byte(patch + "\n"))
	added := map[place]bool{}
	for _, file := range files {
		for _, hunk := range file.Hunks {
			at := place{file.NewName, int(hunk.NewStartLine)}
			for line := range bytes.Lines(hunk.Body) {
				if line[0] != '-' {
					added[at] = line[0] == '+'
					at.line++
				}
			}
		}
	}
	return added, err
}

type place struct {
	path string
	line int
}
