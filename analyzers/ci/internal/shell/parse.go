package shell

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

// parse parses a script. In three places the parser is stricter than bash; there
// the script is reworded and tried again.
func parse(t text.Text) (*program, error) {
	p, first := parseStrictly(t)
	err := first
	for range 10 {
		failure, ok := errors.AsType[syntax.ParseError](err)
		at := int(failure.Pos.Offset())
		if language, isLanguage := errors.AsType[syntax.LangError](err); isLanguage {
			at, ok = int(language.Pos.Offset()), true
		}
		if !ok {
			break
		}
		reworded := plainKeys(t, at)
		if reworded.Value == t.Value {
			reworded = partParentheses(t, at)
		}
		if reworded.Value == t.Value {
			reworded = blankZshExpansion(t, at)
		}
		if reworded.Value == t.Value {
			break
		}
		t = reworded
		p, err = parseStrictly(t)
	}
	if err != nil {
		return nil, first
	}
	return p, nil
}

var arrayKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\w\s(]\[([^\s\[\]@*"'$][^\n\[\]"']*)\](?:\+?=|[}:])`)
})

// plainKeys turns the unquoted keys of associative arrays, such as [a.py],
// into names, if an error lies in one.
func plainKeys(t text.Text, errorAt int) text.Text {
	value, inKey := []byte(t.Value), false
	for _, match := range arrayKey().FindAllStringSubmatchIndex(t.Value, -1) {
		inKey = inKey || match[0] <= errorAt && errorAt < match[1]
		copy(value[match[2]:match[3]], strings.Repeat("k", match[3]-match[2]))
	}
	if !inKey {
		return t
	}
	return t.Overwrite(string(value))
}

// partParentheses makes two subshells of the "((" in which an error lies.
func partParentheses(t text.Text, errorAt int) text.Text {
	end := min(errorAt+len("$(("), len(t.Value))
	open := strings.LastIndex(t.Value[:end], "((")
	if open < 0 || strings.Contains(t.Value[open:end], "))") {
		return t
	}
	var b text.Builder
	b.Copy(t, 0, open+1)
	b.Put(" ", t.Origin(open))
	b.Copy(t, open+1, len(t.Value))
	return b.Text()
}

// blankZshExpansion puts a plain variable in place of the "${(" in which an error
// lies. Bash objects to one only when it runs, and a script for both shells sees that it does not.
func blankZshExpansion(t text.Text, errorAt int) text.Text {
	open := strings.LastIndex(t.Value[:min(errorAt+len("${("), len(t.Value))], "${(")
	if open < 0 || !strings.Contains(t.Value, "ZSH_") {
		return t
	}
	for i, depth := open+1, 0; i < len(t.Value) && t.Value[i] != '\n'; i++ {
		depth += strings.Count(t.Value[i:i+1], "{") - strings.Count(t.Value[i:i+1], "}")
		if depth == 0 {
			return t.Overwrite(t.Value[:open+2] + strings.Repeat("z", i-open-2) + t.Value[i:])
		}
	}
	return t
}

// checkLineEnds reports the first carriage return that a shell would take for
// part of a word. In a comment, a string or a here-document it does no harm.
func (w *walker) checkLineEnds() {
	stored := w.script.CarriageReturns
	if len(stored) == 0 {
		return
	}
	first := -1
	if strings.HasPrefix(w.text.Value, "#!") && stored[0] == strings.IndexByte(w.text.Value, '\n') {
		first = 0
	}
	anyStmt(w.file, func(s *syntax.Stmt) bool {
		if _, found := slices.BinarySearch(stored, int(s.End().Offset())); found && first < 0 {
			first = int(s.End().Offset()) - 1
		}
		return first >= 0
	})
	if first >= 0 {
		w.findings = append(w.findings, text.Finding{
			Rule: ruleSyntax, Offset: first, Severity: diffgate.SeverityError,
			Message: `the script is committed with CRLF line ends, which a shell cannot run; convert it, and put "*.sh text eol=lf" in .gitattributes`,
		})
	}
}
