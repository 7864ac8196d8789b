package pair

// The keys under which findings meet. A site has a wide key, so that it meets
// all that it could pair with, and narrow ones, so that it does in a crowd too.

import (
	"path"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// A key is a place or a piece of code at which findings meet.
type key struct {
	kind string
	file *version // in the head
	at   int
	text string
}

// lineInHead returns the number that the head gives a line, or 0.
func (s *site) lineInHead(line int) int {
	if !s.file.isHead {
		line, _ = s.file.lines.Map(line)
	}
	return line
}

// placeKeys are the site's line and its statements, as the head numbers them.
func placeKeys(s *site) (keys []key) {
	if line := s.lineInHead(s.Line); line > 0 || s.Line == 0 {
		keys = append(keys, key{kind: "line", file: s.file.inHead(), at: line})
	}
	// A formatter may join the statements of several lines, or part those of one.
	start, end := s.file.StatementsOn(s.Line)
	for i := max(start, s.statement-statementsOnALine); i < min(end, s.statement+statementsOnALine); i++ {
		there := i
		if !s.file.isHead {
			there = s.file.follow(i)
		}
		if there >= 0 {
			keys = append(keys, key{kind: "statement", file: s.file.inHead(), at: there})
		}
	}
	return keys
}

// functionKeys bring together the findings of functions of one name, in any file.
func functionKeys(s *site) []key {
	narrow := key{kind: "code in function", file: s.file.inHead(), text: s.scope.name + " " + s.code()}
	if s.scope.name == "" {
		return []key{narrow, {kind: "outside functions", file: s.file.inHead()}}
	}
	return []key{narrow, {kind: "function", text: s.scope.bareName()}}
}

// codeKeys bring together statements of one shape.
func codeKeys(s *site) []key {
	shape := slices.Clone(s.tokens())
	for i, token := range shape {
		if source.IsName(token) {
			shape[i] = ""
		}
	}
	return []key{
		{kind: "shape", text: strings.Join(shape, " ")},
		{kind: "code", text: s.code()},
		{kind: "code and neighbours", text: s.file.code(s.statement-1) + s.code() + s.file.code(s.statement+1)},
	}
}

// expressionKeys bring together the uses of one callee or array and, in case
// that was renamed, the findings of a file.
func expressionKeys(s *site) []key {
	if s.statement < 0 {
		return nil
	}
	return append(functionKeys(s), key{kind: "anchor", text: s.expression().anchor}, key{kind: "file", file: s.file.inHead()})
}

// runKeys name the replaced run of statements, or of lines, that the site lies in.
func runKeys(s *site) (keys []key) {
	if _, run := s.file.lines.Map(s.Line); run >= 0 && s.statement < 0 {
		keys = append(keys, key{kind: "lines", file: s.file.inHead(), at: run})
	}
	if _, run := s.file.statements.Map(s.statement + 1); run >= 0 {
		keys = append(keys, key{kind: "run", file: s.file.inHead(), at: run}, key{kind: "run in function", file: s.file.inHead(), at: run, text: s.scope.name})
	}
	return keys
}

func pathEndKeys(s *site) []key {
	if !s.PathEnd {
		return nil
	}
	return append(functionKeys(s), key{kind: "file", file: s.file.inHead()})
}

func measureKeys(s *site) []key {
	if !s.Measures {
		return nil
	}
	return append(functionKeys(s), key{kind: "file", file: s.file.inHead()}, key{kind: "subject", text: s.folder() + " " + s.Subject})
}

// blockKeys are the lines of a finding that is about whole lines, such as a
// formatter's, as far as both sides have them.
func blockKeys(s *site) (keys []key) {
	for line := s.Line; s.Column <= 1 && line <= min(s.EndLine, s.Line+statementReach); line++ {
		if there := s.lineInHead(line); there > 0 {
			keys = append(keys, key{kind: "line", file: s.file.inHead(), at: there})
		}
	}
	return keys
}

// fileKeys name the file or the Go package of a finding that is about all of
// it, which tools report at the start or the end for want of a better place.
func fileKeys(s *site) (keys []key) {
	onPackageClause := s.file.Language == source.Go && s.statement == 0
	if onPackageClause && strings.Contains(s.Message, "package") {
		keys = append(keys, key{kind: "package", text: s.folder()})
	}
	if onPackageClause || s.Line <= 1 && s.Column <= 1 {
		keys = append(keys, key{kind: "start", file: s.file.inHead()})
	}
	if s.Line >= s.file.LineCount() && strings.Contains(strings.ToLower(s.Message), "file") {
		keys = append(keys, key{kind: "end", file: s.file.inHead()})
	}
	return keys
}

func (s *site) folder() string { return path.Dir(s.Path) }
