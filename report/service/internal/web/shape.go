package web

import (
	"net/http"

	"github.com/diffgate/diffgate/report/internal/page"
)

// The limits of an upload's shape. Its size alone does not bound memory: the
// three bytes of "{}," decode into a finding of some hundreds.
const (
	maxDepth      = 32
	maxTopEntries = 250_000   // findings, problems, rules and excerpts
	maxEntries    = 4_000_000 // of all lists, the rows of excerpts among them
)

// A shapeLimit is a writer that refuses JSON which is nested too deeply or
// whose lists are too long. Whether it is well-formed is left to the decoder.
type shapeLimit struct {
	inString, escaped bool
	open              []byte // the brackets that are not yet closed
	top, entries      int    // commas in lists
}

func (s *shapeLimit) Write(p []byte) (int, error) {
	for _, c := range p {
		switch depth := len(s.open); {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped = c != '"', c == '\\'
		case c == '"':
			s.inString = true
		case c == '{' || c == '[':
			if s.open = append(s.open, c); depth == maxDepth {
				return 0, refuse(http.StatusBadRequest, "not a diffgate result: it is nested more than %d deep", maxDepth)
			}
		case (c == '}' || c == ']') && depth > 0:
			s.open = s.open[:depth-1]
		case c == ',' && depth > 0 && s.open[depth-1] == '[':
			if s.entries++; depth <= 2 {
				s.top++
			}
		}
	}
	if s.top >= maxTopEntries || s.entries >= maxEntries {
		return 0, refuse(http.StatusRequestEntityTooLarge, "the result has more than %s findings and files, or %s rows and steps",
			page.Number(maxTopEntries), page.Number(maxEntries))
	}
	return len(p), nil
}
