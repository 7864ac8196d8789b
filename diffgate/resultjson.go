package diffgate

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WriteJSON writes the result in its stored form, in which no list is null.
func (r *Result) WriteJSON(w io.Writer) error {
	filled := *r
	filled.Findings, filled.Problems = slices.Clone(r.Findings), slices.Clone(r.Problems)
	fillLists(&filled)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(&filled)
}

// ReadResult reads a result that this or an earlier release wrote.
func ReadResult(r io.Reader) (*Result, error) {
	// PowerShell's redirection saves UTF-16.
	text := transform.NewReader(bufio.NewReader(r), unicode.BOMOverride(transform.Nop))
	decoder := json.NewDecoder(text)
	var result Result
	err := decoder.Decode(&result)
	switch {
	case result.Version > FormatVersion:
		return nil, fmt.Errorf("the result has format version %d and this release reads up to %d: upgrade diffgate", result.Version, FormatVersion)
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty")
	case err == nil && decoder.More():
		err = errors.New("more text follows its end")
	case err == nil:
		err = result.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("not a diffgate result (write one with diffgate check --json FILE): %w", err)
	}
	fillLists(&result)
	for i := range result.Findings {
		// Earlier releases had no such field, but an added line is its own cause.
		if cause := result.Findings[i].Cause; cause != nil && cause.Kind == CauseLine {
			cause.Proven = true
		}
	}
	slices.SortStableFunc(result.Excerpts, func(a, b Excerpt) int { return cmp.Compare(a.Path, b.Path) })
	return &result, nil
}

func (r *Result) validate() error {
	if r.Version < 1 {
		return errors.New(`it has no "version"`)
	}
	isShard := r.Verdict == "" && len(r.Part) > 0
	if !isShard && !slices.Contains([]Verdict{VerdictPass, VerdictFail, VerdictError}, r.Verdict) {
		return fmt.Errorf("its verdict is %q, not pass, fail or error", r.Verdict)
	}
	for i := range r.Findings {
		switch f := &r.Findings[i]; {
		case f.Rule == "" || f.Path == "" || f.Line < 0 || f.Column < 0:
			return fmt.Errorf("finding %d lacks a rule or a valid place", i+1)
		case f.Severity.Rank() == 0:
			return fmt.Errorf("finding %d has severity %q, not error, warning or note", i+1, f.Severity)
		case f.State != StateNew && f.State != StateExisting && f.State != StateFixed:
			return fmt.Errorf("finding %d has state %q, not new, existing or fixed", i+1, f.State)
		}
	}
	return nil
}

// fillLists gives a result its stored form, in which no list is nil.
func fillLists(r *Result) {
	r.FailOn = cmp.Or(r.FailOn, FailOn(SeverityWarning))
	fill(&r.Analyzers)
	fill(&r.Findings)
	fill(&r.Problems)
	fill(&r.Unanalyzed)
	fill(&r.Notices)
	fill(&r.Rules)
	fill(&r.Excerpts)
	if r.Coverage != nil && r.Coverage.Gaps == nil {
		r.Coverage = &Coverage{Changed: r.Coverage.Changed, Analyzed: r.Coverage.Analyzed, Gaps: []Gap{}}
	}
	for i := range r.Findings {
		fill(&r.Findings[i].Trace)
	}
	for i := range r.Problems {
		fill(&r.Problems[i].Units)
	}
}

func fill[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}
