package codechecker

import (
	"slices"

	"github.com/diffgate/diffgate/internal/c/symbol"
	"github.com/diffgate/diffgate/internal/cproject"
)

// A linkGraph joins the definitions of one side and one language by their
// names, as a linker would. Clang imports a definition only when code that it
// is analysing mentions it, so a unit can import only from the units that its
// own definitions lead to.
//
// Where names do not tell, around a file that cannot be scanned, the
// graph is opaque: every unit may import every other.
type linkGraph struct {
	offered []*cproject.Source // the sources that can be imported, by ID
	offers  map[*cproject.Source]bool
	opaque  bool
	nodes   []node
	roots   map[*cproject.Source][]int
}

type node struct {
	*symbol.Definition
	source *cproject.Source
	uses   []int
}

// newLinkGraph takes each source's symbols, or nil where they are unknown.
func newLinkGraph(sources []*cproject.Source, scanned []*symbol.Table) *linkGraph {
	g := &linkGraph{offers: map[*cproject.Source]bool{}, roots: map[*cproject.Source][]int{}}
	defined := map[string]bool{}
	for i, source := range sources {
		// Of a file's several compile commands CTU can use only one.
		g.offers[source] = source.ID == source.Path && !source.Guessed
		if scanned[i] == nil {
			// A guessed file that does not compile is not analysed at all.
			g.opaque = g.opaque || !source.Guessed
			continue
		}
		for _, d := range scanned[i].Definitions {
			defined[d.ID()] = defined[d.ID()] || d.Exported && g.offers[source]
		}
	}
	for i, source := range sources {
		// A file that the database lacks is a new part of the program, unless it
		// repeats a definition: then it is another platform's, and would hide the real one.
		if source.Guessed && scanned[i] != nil {
			g.offers[source] = !slices.ContainsFunc(scanned[i].Definitions, func(d symbol.Definition) bool { return d.Exported && defined[d.ID()] })
		}
		if g.offers[source] {
			g.offered = append(g.offered, source)
		}
	}
	if !g.opaque {
		g.connect(sources, scanned)
	}
	return g
}

func (g *linkGraph) connect(sources []*cproject.Source, scanned []*symbol.Table) {
	type localName struct {
		source *cproject.Source
		name   string
	}
	local, exported := map[localName][]int{}, map[string][]int{}
	for i, source := range sources {
		if scanned[i] == nil {
			continue
		}
		for j := range scanned[i].Definitions {
			d, id := &scanned[i].Definitions[j], len(g.nodes)
			g.nodes = append(g.nodes, node{Definition: d, source: source})
			local[localName{source, d.Name}] = append(local[localName{source, d.Name}], id)
			if d.Exported && g.offers[source] {
				exported[d.Name] = append(exported[d.Name], id)
			}
			if !d.System {
				g.roots[source] = append(g.roots[source], id)
			}
		}
	}
	for i := range g.nodes {
		n := &g.nodes[i]
		for _, name := range n.Uses {
			// Both, since what looks like a local definition may not be one.
			n.uses = append(n.uses, local[localName{n.source, name}]...)
			for _, id := range exported[name] {
				if n.CanUse(g.nodes[id].Definition) {
					n.uses = append(n.uses, id)
				}
			}
		}
	}
}

// walk visits the definitions that a source leads to, the nearest first, and
// goes on from those for which visit says so.
func (g *linkGraph) walk(from *cproject.Source, visit func(*node) bool) {
	seen := make([]bool, len(g.nodes))
	queue := slices.Clone(g.roots[from])
	for _, id := range queue {
		seen[id] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if n := &g.nodes[queue[0]]; visit(n) {
			for _, id := range n.uses {
				if !seen[id] {
					seen[id], queue = true, append(queue, id)
				}
			}
		}
	}
}

// reach lists the other sources that one could import, the nearest first.
func (g *linkGraph) reach(from *cproject.Source) []*cproject.Source {
	if g.opaque {
		return slices.DeleteFunc(slices.Clone(g.offered), func(s *cproject.Source) bool { return s == from })
	}
	var reached []*cproject.Source
	seen := map[*cproject.Source]bool{from: true}
	last := from
	g.walk(from, func(n *node) bool {
		if n.source != last && !seen[n.source] {
			seen[n.source], reached = true, append(reached, n.source)
		}
		last = n.source
		return true
	})
	return reached
}

// frontier describes the definitions that a source and its imports mention and
// that lie in neither. If one comes or goes, clang may import differently.
func (g *linkGraph) frontier(from *cproject.Source, imports []*cproject.Source) []string {
	var beyond []string
	g.walk(from, func(n *node) bool {
		switch {
		case n.source == from || slices.Contains(imports, n.source):
			return true
		case n.Doubtful:
			beyond = append(beyond, n.ID()+" "+n.source.Key)
		default:
			beyond = append(beyond, n.ID()+" "+n.source.Path)
		}
		return false
	})
	slices.Sort(beyond)
	return beyond
}
