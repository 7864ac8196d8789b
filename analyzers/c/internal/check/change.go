package check

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// A Change tells what else was edited. A release or a test that leaves one
// function while its name turns up in another has probably moved.
type Change struct{ edits func() []edit }

// An edit is a line that only one side has.
type edit struct {
	function string // empty outside any
	text     string
	count    int // how often it is added; negative if it is removed
}

// NewChange returns the change between versions of files, which are read only if need be.
// Either of a pair may be empty. Tests are best left out: see [IsTest].
func NewChange(versions func() [][2]*syntax.File) *Change {
	return &Change{sync.OnceValue(func() (edits []edit) {
		for _, pair := range versions() {
			counts := map[edit]int{}
			eachLine(pair[0], func(line edit) { counts[line]-- })
			eachLine(pair[1], func(line edit) { counts[line]++ })
			for line, count := range counts {
				if count != 0 {
					line.count = count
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
			line.function = functions[0].Name
			if at >= functions[0].End {
				functions = functions[1:]
			}
		}
		// A comment's lines start with a star too.
		if !strings.HasPrefix(line.text, "* ") && !strings.HasPrefix(line.text, "/") {
			use(line)
		}
	}
}

// addsElsewhere reports whether the change makes another function mention a name more often.
func (f *function) addsElsewhere(name string) bool {
	growth := map[string]int{}
	for _, e := range f.file.change.edits() {
		if e.function != f.defined.Name && strings.Contains(e.text, name) {
			growth[e.function] += e.count * e.mentions(name)
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(growth)), func(count int) bool { return count > 0 })
}

// editsOutside reports whether the change edits a line with a name outside any
// function, such as the declaration of a member.
func (f *function) editsOutside(name string) bool {
	return slices.ContainsFunc(f.file.change.edits(), func(e edit) bool { return e.function == "" && e.mentions(name) > 0 })
}

func (e edit) mentions(name string) int {
	return len(slices.DeleteFunc(syntax.Names(e.text), func(other string) bool { return other != name }))
}

// isExplained reports whether the change adds a comment to the function. Whoever
// takes a release or a test out on purpose tends to say why.
func (f *function) isExplained() bool {
	count := func(of *function) int {
		return strings.Count(of.defined.Text(), "/*") + strings.Count(of.defined.Text(), "// ")
	}
	return count(f) > count(f.before)
}

// dropsAllocation reports whether the change calls some allocator less often. What
// is no longer made needs no release.
func (f *function) dropsAllocation() bool {
	growth := 0
	for _, e := range f.file.change.edits() {
		for _, name := range syntax.Names(e.text) {
			if strings.Contains(e.text, name+"(") && program.VerbOf(name).Action == program.Create {
				growth += e.count
			}
		}
	}
	return growth < 0
}

// isWide reports whether the change looks like a refactoring, in which what is taken out is mostly meant to go.
func (c *Change) isWide() bool {
	const mostLines, mostFunctions = 80, 5
	functions := map[string]bool{}
	for _, e := range c.edits() {
		functions[e.function] = true
	}
	delete(functions, "")
	return len(c.edits()) > mostLines || len(functions) > mostFunctions
}

// isReworked reports whether so much has changed that the base says little about what the function should do.
func (f *function) isReworked() bool {
	deletions := f.deletions()
	return f.file.change.isWide() || f.additions() > 5 || deletions > 16 || deletions > 3 && 2*len(f.Nodes) < len(f.before.Nodes)
}

// additions counts the steps that the base's version of the function lacks.
func (f *function) additions() (count int) {
	for _, n := range f.Nodes {
		if f.was[n.ID] == nil && isWeighty(n) {
			count++
		}
	}
	return count
}

// deletions counts the steps that only the base's version has.
func (f *function) deletions() (count int) {
	for _, n := range f.before.Nodes {
		if isWeighty(n) && !slices.Contains(f.was, n) {
			count++
		}
	}
	return count
}

func isWeighty(n *flow.Node) bool {
	return n.Op == flow.Call || n.Op == flow.Branch || n.Op == flow.Assign && n.Value.Constant == ""
}

// A removal is a step of the base's version that is gone.
type removal struct {
	gone *flow.Node
	next *flow.Node // the step that came after it, as it is now
}

// removals lists those that pass a test, and after which the code goes on as before.
func (f *function) removals(test func(*flow.Node) bool) (found []removal) {
	now := make([]*flow.Node, len(f.before.Nodes))
	for id, old := range f.was {
		if old != nil {
			now[old.ID] = f.Nodes[id]
		}
	}
	for _, old := range f.before.Nodes {
		if now[old.ID] != nil || !test(old) {
			continue
		}
		// Past the rest of what was removed with it, which may be a loop or further conditional releases.
		for queue, seen := []*flow.Node{old}, 0; len(queue) > 0 && seen < 40; queue, seen = queue[1:], seen+1 {
			if n := queue[0]; n != nil && now[n.ID] != nil {
				found = append(found, removal{old, now[n.ID]})
				break
			} else if n != nil && n.Op != flow.Jump {
				queue = append(queue, n.Next[0], n.Next[1])
			}
		}
	}
	return found
}

func (f *function) editsFunction(name string) bool {
	return slices.ContainsFunc(f.file.change.edits(), func(e edit) bool { return e.function == name })
}
