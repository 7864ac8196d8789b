package follow

import (
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/clip"
)

const (
	neighbours  = 3   // lines kept on either side
	longestText = 200 // bytes of a line or a message
)

// A Sighting is what one result shows of a finding.
type Sighting struct {
	Fingerprint string `json:"fingerprint"`
	Rule        string `json:"rule"` // analyzer/rule
	Path        string `json:"path"`
	Line        int    `json:"line"`
	Function    string `json:"function,omitempty"`
	Message     string `json:"message"`

	// Code is its line, and Above and Below are the lines around it that are
	// not blank, the nearest first. All are empty if the result has no excerpt.
	Code  string   `json:"code,omitempty"`
	Above []string `json:"above,omitempty"`
	Below []string `json:"below,omitempty"`

	// Was is the fingerprint that the gate paired it with in the base.
	Was string `json:"-"`
}

// Sight describes a finding of a result.
func Sight(r *diffgate.Result, f *diffgate.Finding) Sighting {
	s := Sighting{
		Fingerprint: f.Fingerprint, Rule: f.QualifiedRule(), Path: f.Path, Line: f.Line,
		Function: clip.To(longestText, f.Function), Message: clip.To(longestText, f.Message),
	}
	if f.Previous != nil {
		s.Was = f.Previous.Fingerprint
	}
	rows, at := r.Rows(f.Side(), f.Path, f.Line, 2*neighbours)
	if len(rows) == 0 {
		return s
	}
	around := func(step int) (lines []string) {
		for i := at + step; 0 <= i && i < len(rows) && len(lines) < neighbours; i += step {
			number := rows[i].New
			if f.Side() == diffgate.SideBase {
				number = rows[i].Old
			}
			if line := Normal(rows[i].Text); number > 0 && line != "" {
				lines = append(lines, line)
			}
		}
		return lines
	}
	s.Code, s.Above, s.Below = Normal(rows[at].Text), around(-1), around(1)
	return s
}

// SightAll describes each finding of a result.
func SightAll(r *diffgate.Result) []Sighting {
	sightings := make([]Sighting, len(r.Findings))
	for i := range r.Findings {
		sightings[i] = Sight(r, &r.Findings[i])
	}
	return sightings
}

// Normal returns a line as a sighting holds it.
func Normal(line string) string { return clip.To(longestText, strings.Join(strings.Fields(line), " ")) }
