package pair

import "strings"

// A site is a finding in its code.
type site struct {
	*Finding
	index  int
	paired bool

	file      *version
	scope     *scope
	statement int // -1 on a line without code
	token     int
	lineThere int // its line on the other side, or 0 if the line changed

	// These are filled on first use.
	flagged      *expression
	subjectNames []string
	rivals       map[*scope][]rival
}

func sitesOf(files map[string]*version, findings []Finding) []*site {
	sites := make([]*site, len(findings))
	for i := range findings {
		s := &site{Finding: &findings[i], index: i, file: files[findings[i].Path]}
		s.statement, s.token = s.file.At(s.Line, s.Column)
		s.scope = s.file.scopeOf(s.statement)
		s.lineThere, _ = s.file.lines.Map(s.Line)
		s.file.flagged[flag{s.Rule, s.statement}] = true
		sites[i] = s
	}
	return sites
}

func (s *site) spot() spot { return spot{s.scope, s.statement} }

// code returns the site's statement or, on a line without one, its words.
func (s *site) code() string {
	if s.statement < 0 {
		return strings.Join(strings.Fields(s.file.Line(s.Line)), " ")
	}
	return s.file.code(s.statement)
}

func (s *site) tokens() []string {
	if s.statement < 0 {
		return strings.Fields(s.code())
	}
	return s.spot().tokens()
}
