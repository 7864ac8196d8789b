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
	expanded  int               // bytes of variables so far
	variables map[string][]span // all the values that each is given
	canned    map[string][]span // the lines of each "define"
}

type rule struct {
	targets string
	lines   []span // without their tabs
}

// A span is a part of a file.
type span struct{ start, end int }

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*(?:[^=]*:\s+)?(?:(?:export|override|private)\s+)*([\w.-]+)\s*(?:[:?+]|:::?)?=\s*(.*)$`)
})

// ParseMakefile accepts any text.
func ParseMakefile(source string) *Makefile {
	m := &Makefile{source: source, variables: map[string][]span{}, canned: map[string][]span{}}
	inRule, defines, defined := false, 0, ""
	for _, at := range logicalLines(source) {
		line := source[at.start:at.end]
		code, _, _ := strings.Cut(line, "#")
		fields := strings.Fields(code)
		switch {
		case defines == 0 && inRule && strings.HasPrefix(line, "\t"):
			last := &m.rules[len(m.rules)-1]
			last.lines = append(last.lines, span{at.start + 1, at.end})
		case len(fields) == 0:
		case slices.Contains(fields[:min(2, len(fields))], "define"):
			defines, inRule, defined = defines+1, false, fields[min(slices.Index(fields, "define")+1, len(fields)-1)]
		case defines > 0 && fields[0] == "endef":
			defines--
		case defines > 0:
			m.canned[defined] = append(m.canned[defined], at)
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
	if match := assignment().FindStringSubmatchIndex(strings.TrimRight(code, " \t")); match != nil {
		name := code[match[2]:match[3]]
		m.variables[name] = append(m.variables[name], span{at.start + match[4], at.start + match[5]})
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
	spelled := func(value span) string {
		var b text.Builder
		m.expandInto(&b, value, 0, asWritten)
		return m.text(value) + " " + b.Text().Value
	}
	for _, value := range slices.Concat(m.variables["SHELL"], m.variables[".SHELLFLAGS"], m.variables["SHELLOPTS"]) {
		for _, word := range strings.Fields(spelled(value)) {
			m.Make.Bash = m.Make.Bash || strings.Contains(word, "bash")
			m.Make.Pipefail = m.Make.Pipefail || strings.Contains(word, "pipefail")
			m.Make.Errexit = m.Make.Errexit || strings.Contains(word, "errexit") ||
				len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.Contains(word, "e")
		}
	}
	for _, value := range m.variables["SHELL"] {
		// A wrapper script, such as one that logs, sets options of its own.
		line := strings.ToLower(spelled(value))
		isOther := slices.ContainsFunc([]string{".sh", "pwsh", "powershell"}, func(sign string) bool { return strings.Contains(line, sign) })
		m.Make.Silent = m.Make.Silent || isOther || !strings.Contains(line, "sh")
	}
}

func (m *Makefile) text(at span) string { return m.source[at.start:at.end] }
