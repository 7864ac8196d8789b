package shell

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// parse parses a script. In two places the parser insists on arithmetic where
// bash does not; there the script is reworded and tried again.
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
	return regexp.MustCompile(`[\w\s(]\[([\w./:+,=-][\w./:+,=@-]*)\](?:\+?=|[}:])`)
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
