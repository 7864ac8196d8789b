package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

// A Change tells what else was edited. A release or a test that leaves one
// function while its name turns up in another has probably moved.
type Change struct{ edits func() []edit }

// An edit is a line that only one side has.
type edit struct {
	function string // empty outside any
	text     string
	added    bool
}

// NewChange returns the change between versions of files, which are read only if need be.
// Either of a pair may be empty.
func NewChange(versions func() [][2]*syntax.File) *Change {
	return &Change{sync.OnceValue(func() (edits []edit) {
		for _, pair := range versions() {
			counts := map[edit]int{}
			eachLine(pair[0], func(line edit) { counts[line]-- })
			eachLine(pair[1], func(line edit) { counts[line]++ })
			for line, count := range counts {
				if line.added = count > 0; count != 0 {
					edits = append(edits, line)
				}
			}
		}
		return edits
	})}
}

func eachLine(file *syntax.File, use func(edit)) {
	functions, at := file.Functions, syntax.Pos(0)
	for text := range strings.Lines(file.Text) {
		at += syntax.Pos(len(text))
		line := edit{text: strings.TrimSpace(text)}
		if len(functions) > 0 && at > functions[0].Pos {
			if line.function = functions[0].Name; at >= functions[0].End {
				functions = functions[1:]
			}
		}
		// A comment's lines start with a star too.
		if !strings.HasPrefix(line.text, "* ") && !strings.HasPrefix(line.text, "/") {
			use(line)
		}
	}
}

// addsElsewhere reports whether the change adds a line with one of some names outside a function.
func (f *function) addsElsewhere(names ...string) bool {
	return slices.ContainsFunc(f.file.change.edits(), func(e edit) bool { return e.added && e.function != f.defined.Name && e.mentions(names) })
}

// editsElsewhere is like addsElsewhere, but also counts removed lines.
func (f *function) editsElsewhere(names ...string) bool {
	return slices.ContainsFunc(f.file.change.edits(), func(e edit) bool { return e.function != f.defined.Name && e.mentions(names) })
}

func (e edit) mentions(names []string) bool {
	return slices.ContainsFunc(syntax.Names(e.text), func(name string) bool { return slices.Contains(names, name) })
}

// additions counts the steps that the base's version of the function lacks.
func (f *function) additions() (count int) {
	for _, n := range f.Nodes {
		if f.was[n.ID] == nil && (n.Callee != "" || n.Sets(n.Place) || n.Next[1] != nil) {
			count++
		}
	}
	return count
}
