package syntax

import "strings"

func splitDirective(text string) (name, rest string) {
	s := scanner{text: text, inDirective: true}
	return s.next().text, text[s.at:]
}

// isNever reports whether a condition holds in no build of C.
func isNever(condition string) bool {
	s := scanner{text: condition, inDirective: true}
	first := s.next().text
	return (first == "0" || first == "__cplusplus") && s.next().kind == endOfText
}

// skipBranch moves past the directive that ends the current branch, and returns it.
func (s *scanner) skipBranch() (name, rest string) {
	depth := 0
	for t := s.next(); t.kind != endOfText; t = s.next() {
		if t.kind != directive {
			continue
		}
		switch name, rest = splitDirective(t.text); {
		case strings.HasPrefix(name, "if"):
			depth++
		case name == "endif" && depth > 0:
			depth--
		case depth == 0 && (name == "endif" || name == "else" || strings.HasPrefix(name, "elif")):
			return name, rest
		}
	}
	return "endif", ""
}

// skipConditional moves past the current conditional's #endif.
func (s *scanner) skipConditional() {
	for name := ""; name != "endif"; {
		name, _ = s.skipBranch()
	}
}

// A configuration decides the conditionals of one function. Nobody says which
// macros are defined, so it makes that up: a condition gets the value that
// shows the wanted branch when it is first met, and keeps it.
type configuration struct {
	branch int // of each conditional, or its last if it has fewer
	most   int // the most branches that a conditional has had
	holds  map[string]bool
}

// follow moves the scanner to the text that a directive leads to.
func (c *configuration) follow(s *scanner, text string) {
	name, rest := splitDirective(text)
	if name == "else" || strings.HasPrefix(name, "elif") {
		s.skipConditional()
	}
	if !strings.HasPrefix(name, "if") {
		return
	}
	count := 0
	for ahead, end := *s, ""; end != "endif"; count++ {
		end, _ = ahead.skipBranch()
	}
	c.most = max(c.most, count)
	for i := 0; name != "else" && name != "endif" && !c.decide(name, rest, i >= min(c.branch, count-1)); i++ {
		name, rest = s.skipBranch()
	}
}

func (c *configuration) decide(name, condition string, wanted bool) bool {
	if isNever(condition) {
		return false
	}
	var key strings.Builder
	negated := strings.HasSuffix(name, "ndef")
	for i, t := range tokensOf(condition) {
		if i == 0 && t.text == "!" {
			negated = true
		} else if t.text != "defined" && t.text != "(" && t.text != ")" {
			key.WriteString(t.text)
		}
	}
	if c.holds == nil {
		c.holds = map[string]bool{"1": true}
	}
	if _, known := c.holds[key.String()]; !known {
		c.holds[key.String()] = wanted != negated
	}
	return c.holds[key.String()] != negated
}
