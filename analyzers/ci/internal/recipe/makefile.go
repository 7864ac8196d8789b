// Package recipe takes the shell scripts out of Makefiles and Dockerfiles, each
// with the options that its shell gets.
//
// Both formats hand whole lines to a shell, so finding those takes little. The
// parsers that exist give no place for each byte of a joined line, which a
// finding needs.
package recipe

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// A Make is what a Makefile says about the running of all recipes. Conditions
// are not evaluated, so an option that any line sets counts as set.
type Make struct {
	Errexit, Pipefail bool
	OneShell          bool // a recipe is one script, not one for each line
	Bash              bool
	Silent            bool // failures are ignored, or the shell is not one of ours
}

// With returns the settings of two files of which one includes the other.
func (m Make) With(other Make) Make {
	return Make{m.Errexit || other.Errexit, m.Pipefail || other.Pipefail, m.OneShell || other.OneShell, m.Bash || other.Bash, m.Silent || other.Silent}
}

// A Makefile is a parsed file.
type Makefile struct {
	Make     Make
	Includes []string // as [shell.SourcedPaths] would spell them

	source    string
	rules     []rule
	variables map[string][]string // all the values that each is given
}

type rule struct {
	targets string
	lines   []span // without their tabs
}

// A span is a part of a file.
type span struct{ start, end int }

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:[^=]*:\s+)?(?:(?:export|override|private)\s+)*([\w.-]+)\s*(?:[:?+]|:::?)?=\s*(.*)$`)
})

// ParseMakefile accepts any text.
func ParseMakefile(source string) *Makefile {
	m := &Makefile{source: source, variables: map[string][]string{}}
	inRule, defines := false, 0
	for _, at := range logicalLines(source) {
		line := source[at.start:at.end]
		code, _, _ := strings.Cut(strings.TrimSpace(line), "#")
		fields := strings.Fields(code)
		switch {
		case defines == 0 && inRule && strings.HasPrefix(line, "\t"):
			last := &m.rules[len(m.rules)-1]
			last.lines = append(last.lines, span{at.start + 1, at.end})
		case len(fields) == 0:
		case slices.Contains(fields[:min(2, len(fields))], "define"):
			defines, inRule = defines+1, false
		case defines > 0:
			if fields[0] == "endef" {
				defines--
			}
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, strings.SplitN(fields[0], "(", 2)[0]):
		case slices.Contains([]string{"include", "-include", "sinclude"}, fields[0]):
			inRule = false
			for _, name := range fields[1:] {
				m.Includes = append(m.Includes, shell.SourcedPaths("source "+strings.NewReplacer("(", "{", ")", "}").Replace(name))...)
			}
		default:
			inRule = m.readLine(code, at)
		}
	}
	m.readShell()
	return m
}

// logicalLines joins those that end in a backslash to the next.
func logicalLines(source string) (lines []span) {
	start, end := 0, 0
	for line := range strings.Lines(source) {
		end += len(line)
		line = strings.TrimSuffix(line, "\n")
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 0 || end == len(source) {
			lines = append(lines, span{start, start + len(strings.TrimSuffix(source[start:end], "\n"))})
			start = end
		}
	}
	return lines
}

// readLine reads an assignment or the head of a rule, and reports which it is.
func (m *Makefile) readLine(code string, at span) (isRule bool) {
	if match := assignment().FindStringSubmatch(code); match != nil {
		m.variables[match[1]] = append(m.variables[match[1]], strings.TrimSpace(match[2]))
		return false
	}
	targets, rest, isRule := strings.Cut(code, ":")
	if !isRule || strings.Contains(targets, "=") || strings.HasPrefix(rest, "=") {
		return false
	}
	switch targets = strings.Join(strings.Fields(targets), " "); targets {
	case ".ONESHELL":
		m.Make.OneShell = true
	case ".POSIX":
		m.Make.Errexit = true
	case ".IGNORE":
		m.Make.Silent = m.Make.Silent || strings.TrimSpace(rest) == ""
	}
	r := rule{targets: targets}
	if i := strings.IndexByte(m.source[at.start:at.end], ';'); i >= 0 && strings.Contains(rest, ";") && !strings.Contains(rest[:strings.IndexByte(rest, ';')], "$") {
		r.lines = []span{{at.start + i + 1, at.end}}
	}
	m.rules = append(m.rules, r)
	return true
}

func (m *Makefile) readShell() {
	for _, value := range slices.Concat(m.variables["SHELL"], m.variables[".SHELLFLAGS"], m.variables["SHELLOPTS"]) {
		for _, word := range strings.Fields(m.expand(value)) {
			m.Make.Bash = m.Make.Bash || strings.Contains(word, "bash")
			m.Make.Pipefail = m.Make.Pipefail || strings.Contains(word, "pipefail")
			m.Make.Errexit = m.Make.Errexit || strings.Contains(word, "errexit") ||
				len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.Contains(word, "e")
		}
	}
	for _, value := range m.variables["SHELL"] {
		// A wrapper script, such as one that logs, sets options of its own.
		value = strings.ToLower(m.expand(value))
		m.Make.Silent = m.Make.Silent || !strings.Contains(value, "sh") || strings.Contains(value, ".sh") || strings.Contains(value, "pwsh") || strings.Contains(value, "powershell")
	}
}

// expand fills in the variables that have one plain value.
func (m *Makefile) expand(value string) string {
	var b text.Builder
	m.expandInto(&b, text.Whole(value), span{0, len(value)}, 0)
	return b.Text().Value
}

// Scripts returns the recipes as the shell gets them under some settings.
func (m *Makefile) Scripts(settings Make) (scripts []shell.Script) {
	if settings.Silent {
		return nil
	}
	for _, r := range m.rules {
		var b text.Builder
		finish := func() {
			script := shell.Script{
				Text: b.Text(), Name: r.targets, Shell: "sh", Options: shell.Options{Errexit: settings.Errexit, Pipefail: settings.Pipefail},
				InCI: true, Doubtful: true, // any variable may hold shell syntax
			}
			if settings.Bash {
				script.Shell = "bash"
			}
			if script.Text.Value != "" {
				scripts = append(scripts, script)
			}
			b = text.Builder{}
		}
		for i, line := range r.lines {
			whole := m.source[line.start:line.end]
			prefix := commandPrefix().FindString(whole)
			if strings.Contains(prefix, "-") && (!settings.OneShell || i == 0) {
				if settings.OneShell {
					break
				}
				continue // make is told to ignore its status
			}
			m.expandInto(&b, text.Whole(m.source), span{line.start + len(prefix), line.end}, 0)
			b.Put("\n", line.end)
			if !settings.OneShell {
				finish()
			}
		}
		finish()
	}
	return scripts
}

// commandPrefix matches make's own marks, and the variables that by custom
// hold "@" or a short message.
var commandPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[@+\s-]|\$[({](?:Q|V|AT|SILENT|QUIET\w*|AM_V_\w+|MAKESILENT)[)}])*`)
})

// expandInto adds a part of a text as make hands it on. A reference whose value
// is not known becomes a variable of the shell, or a hole if it has no name.
func (m *Makefile) expandInto(b *text.Builder, t text.Text, part span, depth int) {
	const maxDepth, maxValue = 2, 200
	for at := part.start; at < part.end; {
		end := referenceEnd(t.Value[:part.end], at)
		name := strings.Trim(t.Value[at+1:end], "(){}")
		values := m.variables[name]
		switch {
		case end == at+1:
			b.Copy(t, at, end)
		case name == "$":
			b.Put("$", t.Origin(at))
		case name == "MAKE":
			b.Put("make", t.Origin(at))
		case len(values) == 1 && values[0] != "" && len(values[0]) < maxValue && depth < maxDepth && !strings.ContainsAny(values[0], ";|&<>\n"):
			var value text.Builder
			value.Put(strings.TrimLeft(values[0], "@"), t.Origin(at))
			m.expandInto(b, value.Text(), span{0, len(value.Text().Value)}, depth+1)
		case name != "" && strings.Trim(name, nameLetters) == "" && (name[0] < '0' || name[0] > '9') && !m.mayHoldSyntax(name):
			b.Put("${"+name+"}", t.Origin(at))
		default:
			b.Put(shell.Hole, t.Origin(at))
		}
		at = end
	}
}

const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func (m *Makefile) mayHoldSyntax(name string) bool {
	return slices.ContainsFunc(m.variables[name], func(value string) bool { return strings.ContainsAny(value, ";|&") })
}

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
