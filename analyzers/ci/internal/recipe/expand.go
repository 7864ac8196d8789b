package recipe

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// Scripts returns the recipes as the shell gets them under some settings.
func (m *Makefile) Scripts(settings Make) (scripts []shell.Script) {
	if settings.Silent {
		return nil
	}
	for _, r := range m.rules {
		first := len(scripts)
		var b text.Builder
		finish := func() {
			script := shell.Script{
				Text: b.Text(), Name: r.targets, Shell: "sh", Options: shell.Options{Errexit: settings.Errexit, Pipefail: settings.Pipefail},
				InCI: true, Recipe: true, Doubtful: true, // any variable may hold shell syntax
			}
			if settings.Bash {
				script.Shell = "bash"
			}
			if script.Text.Value != "" {
				scripts = append(scripts, script)
			}
			b = text.Builder{}
		}
		for i, line := range m.linesOf(r) {
			prefix := commandPrefix().FindString(m.text(line))
			if strings.Contains(prefix, "-") && (!settings.OneShell || i == 0) {
				if settings.OneShell {
					break
				}
				continue // make is told to ignore its status
			}
			m.expandInto(&b, span{line.start + len(prefix), line.end}, 0, asWritten)
			b.Put("\n", line.end)
			if !settings.OneShell {
				finish()
			}
		}
		finish()
		// A few lines are enough to see whether a log is judged.
		const mostAfter = 3
		for i := first; i < len(scripts); i++ {
			for _, later := range scripts[i+1 : min(i+1+mostAfter, len(scripts))] {
				scripts[i].After += later.Text.Value
			}
		}
	}
	return scripts
}

// commandPrefix matches make's own marks, and the variables that by custom
// hold "@" or a short message.
var commandPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[@+\s-]|\$[({](?:Q|V|AT|SILENT|QUIET\w*|AM_V_\w+|MAKESILENT)[)}])*`)
})

var cannedCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[@+\s]*\$[({](?:call\s+)?([\w.-]+)\s*[,)}]`) })

// linesOf returns a rule's lines, with those of each "define" that one stands for.
func (m *Makefile) linesOf(r rule) (lines []span) {
	for _, line := range r.lines {
		code := strings.TrimSpace(m.text(line))
		match := cannedCall().FindStringSubmatch(code)
		if match != nil && m.canned[match[1]] != nil && referenceEnd(code, strings.IndexByte(code, '$')) == len(code) {
			lines = append(lines, m.canned[match[1]]...)
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// asWritten is the origin that leaves each byte its own.
const asWritten = -1

// expandInto adds a part of the file as make hands it on. A reference whose
// value is not known becomes a variable of the shell, or a hole if it has no name.
func (m *Makefile) expandInto(b *text.Builder, part span, depth, origin int) {
	const maxDepth, maxValue = 3, 4 << 10
	for at := part.start; at < part.end; {
		end := referenceEnd(m.source[:part.end], at)
		name := strings.Trim(m.source[at+1:end], "(){}")
		values, from := m.variables[name], origin
		if origin == asWritten {
			from = at
		}
		holdsScript := slices.ContainsFunc(values, func(value span) bool { return strings.ContainsAny(m.text(value), ";|&") })
		switch {
		case end == at+1:
			b.Put(m.source[at:end], from)
		case name == "$":
			b.Put("$", from)
		case name == "MAKE":
			b.Put("make", from)
		case len(values) == 1 && m.text(values[0]) != "" && len(m.text(values[0])) < maxValue && depth < maxDepth && m.spend(values[0]):
			value := values[0]
			value.start = value.end - len(strings.TrimLeft(m.text(value), "@"))
			// A script is repaired where it is defined, and a program's name where it is used.
			if holdsScript {
				from = asWritten
			}
			m.expandInto(b, value, depth+1, from)
		case name != "" && strings.Trim(name, nameLetters) == "" && name[0] > '9' && !holdsScript:
			b.Put("${"+name+"}", from)
		default:
			b.Put(shell.Hole, from)
		}
		at = end
	}
}

// spend bounds the text that variables add, which can grow as a power of their size.
func (m *Makefile) spend(value span) bool {
	const maxExpanded = 4 << 20
	m.expanded += value.end - value.start
	return m.expanded < maxExpanded
}

const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// referenceEnd returns the end of the reference that starts at an offset, or
// of the one byte there if none does.
func referenceEnd(source string, at int) int {
	if source[at] != '$' || at+1 == len(source) {
		return at + 1
	}
	open := source[at+1]
	closing, isLong := map[byte]byte{'(': ')', '{': '}'}[open]
	if !isLong {
		return at + 2
	}
	for i, depth := at+1, 0; i < len(source); i++ {
		switch source[i] {
		case open:
			depth++
		case closing:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(source)
}
