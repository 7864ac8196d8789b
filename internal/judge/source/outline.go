package source

import (
	"slices"
	"strings"
)

// functionName returns the name of the C or Go function whose header is
// pending, or "" if the block that follows is something else.
func (p *splitter) functionName() string {
	switch {
	case p.function >= 0 || p.parens > 0:
		return ""
	case p.file.Language == Go:
		return goFunctionName(p.pending)
	case p.cutHeader != "" && len(p.pending) > 0:
		return p.cutHeader
	}
	return cFunctionName(p.pending)
}

func goFunctionName(header []token) string {
	if len(header) < 3 || header[0].text != "func" && header[0].text != "function" {
		return ""
	}
	if header[1].text != "(" {
		return header[1].text
	}
	end := slices.IndexFunc(header, func(t token) bool { return t.text == ")" })
	if end < 0 || end+1 == len(header) {
		return ""
	}
	receiver := header[:end]
	if i := slices.IndexFunc(receiver, func(t token) bool { return t.text == "[" }); i >= 0 {
		receiver = receiver[:i]
	}
	return receiver[len(receiver)-1].text + "." + header[end+1].text
}

func cFunctionName(header []token) string {
	name, depth, start := "", 0, 0
	for i, t := range header {
		switch {
		case t.text == "operator":
			return joinTokens(header[i:min(i+2, len(header))])
		case t.text == "=" && depth == 0 && header[0].text != "template":
			return ""
		case t.text == "(":
			if depth++; depth == 1 {
				start = i
			}
		case t.text == ")":
			if depth--; depth != 0 || start == 0 || strings.HasPrefix(header[start-1].text, "__attribute") {
				continue
			}
			// A name in capitals is a macro: an attribute if a real name follows,
			// else one like TEST(suite, name), which its arguments tell apart.
			if word := header[start-1].text; word != strings.ToUpper(word) || qualifiedName(header[:start]) != word {
				return qualifiedName(header[:start])
			}
			name = joinTokens(header[start-1 : i+1])
		}
	}
	return name
}

// qualifiedName returns the name that ends the tokens, with its class.
func qualifiedName(tokens []token) string {
	start := len(tokens) - 1
	if start > 0 && tokens[start-1].text == "~" {
		start--
	}
	for start >= 3 && tokens[start-1].text == ":" && tokens[start-2].text == ":" {
		start -= 3
	}
	return joinTokens(tokens[start:])
}

func (p *splitter) shellFunctionName() string {
	header, n := p.pending, len(p.pending)
	hasParens := n > 2 && header[n-2].text == "(" && header[n-1].text == ")"
	if hasParens {
		header = header[:n-2]
	}
	if len(header) > 1 && header[0].text == "function" {
		return joinTokens(header[1:])
	}
	if hasParens && !slices.ContainsFunc(header, func(t token) bool { return t.text == "=" }) {
		return joinTokens(header)
	}
	return ""
}

// jobName returns the pending YAML key if it names a job: a key below "jobs",
// or any other at the top.
func (p *splitter) jobName() string {
	const jobs = "jobs" + separator + ":"
	atTop := p.block.guard < 0
	if p.function >= 0 || p.last() != ":" || atTop && p.first() == "jobs" || !atTop && p.file.Statements[p.block.guard].Code != jobs {
		return ""
	}
	return joinTokens(p.pending[:len(p.pending)-1])
}

func joinTokens(tokens []token) string {
	var joined strings.Builder
	for _, t := range tokens {
		joined.WriteString(t.text)
	}
	return joined.String()
}

// isImport reports whether the pending statement is an import.
func (p *splitter) isImport() bool {
	switch p.file.Language {
	case C:
		return p.directive && len(p.pending) > 2 && slices.Contains([]string{"include", "include_next", "import"}, p.pending[1].text)
	case Go:
		// Outside all braces, only an import ends in a string that nothing is assigned.
		return p.block.outer == nil && strings.ContainsAny(p.last()[:1], "\"`") &&
			!slices.ContainsFunc(p.pending, func(t token) bool { return t.text == "=" })
	}
	return false
}
