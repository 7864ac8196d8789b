package command

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A placer turns the places that a tool printed into those of a tree. It only
// ever asks the tree, so no path in a report can reach a file outside it.
type placer struct {
	tree             *diffgate.Tree
	roots            []string // absolute folders that stand for the tree, each with a last slash
	dir              string   // where relative paths start
	fallback         string   // the file of a finding that names none
	countsCharacters bool     // columns are not in bytes yet

	linesOf string // the file that lines holds
	lines   []string
}

func newPlacer(tree *diffgate.Tree, root, dir string) *placer {
	return &placer{tree: tree, dir: dir, roots: []string{filepath.ToSlash(root) + "/", filepath.ToSlash(tree.Root()) + "/"}}
}

// placeAll drops findings that lie outside the tree, but refuses a report
// whose paths do not fit it: that would pass every change.
func (p *placer) placeAll(findings []diffgate.Finding, defaultRule string) ([]diffgate.Finding, error) {
	p.guessRoot(findings)
	slices.SortStableFunc(findings, func(a, b diffgate.Finding) int { return cmp.Compare(a.Path, b.Path) })
	var placed []diffgate.Finding
	for _, finding := range findings {
		printed := finding.Path
		finding.Rule, finding.Message = cmp.Or(finding.Rule, defaultRule), p.scrub(finding.Message)
		if p.place(&finding) {
			placed = append(placed, finding)
		} else if name, inside := p.relative(printed); inside && finding.Line > 0 && name[0] != '<' && p.tree.HoldsUnits(name) {
			// Not "nofile:0", "<command-line>" or an excluded file.
			return nil, &remediable{
				fmt.Errorf("the report names %q, which is no file of the tree", name),
				"if the report's paths start in a subfolder, name it as the tool's dir; a ready-made report must be of this very commit",
			}
		}
	}
	if len(placed) == 0 && len(findings) > 0 {
		last := findings[len(findings)-1]
		return nil, fmt.Errorf("none of the report's findings lies in the repository; one is %q in %s",
			shorten(last.Message), cmp.Or(last.Path, "no file"))
	}
	return placed, nil
}

func (p *placer) place(f *diffgate.Finding) bool {
	var trace []diffgate.Step
	for _, step := range f.Trace {
		if name, ok := p.find(step.Path); ok && step.Line > 0 {
			trace = append(trace, diffgate.Step{Path: name, Line: step.Line, Column: max(step.Column, 0), Message: p.scrub(step.Message)})
		}
	}
	f.Trace = trace

	name, ok := p.find(f.Path)
	switch {
	case ok:
		f.Path = name
	case f.Path == "" && p.fallback != "":
		f.Path = p.fallback
	case len(trace) > 0:
		// The defect shows in a library, and the repository's code led there.
		last := trace[len(trace)-1]
		f.Path, f.Line, f.Column, f.EndLine, f.EndColumn = last.Path, last.Line, last.Column, 0, 0
	default:
		return false
	}
	f.Line = max(f.Line, 1)
	f.Column, f.EndColumn = p.byteColumn(f.Path, f.Line, f.Column), p.byteColumn(f.Path, f.EndLine, f.EndColumn)
	if f.EndLine < f.Line || f.EndLine == f.Line && f.EndColumn <= f.Column {
		f.EndLine, f.EndColumn = 0, 0
	}
	return true
}

func (p *placer) byteColumn(name string, line, column int) int {
	if column <= 1 || !p.countsCharacters {
		return max(column, 0)
	}
	if p.linesOf != name {
		data, _ := p.tree.Read(name) // without the text the column stays as it is
		p.linesOf, p.lines = name, strings.Split(decode.Text(data), "\n")
	}
	if line < 1 || line > len(p.lines) {
		return column
	}
	text := p.lines[line-1]
	for offset := range text {
		if column--; column == 0 {
			return offset + 1
		}
	}
	return len(text) + 1
}

// relative returns a printed path as one from the root, if it lies below it.
func (p *placer) relative(printed string) (string, bool) {
	if printed == "" {
		return "", false
	}
	name := filepath.ToSlash(printed)
	if !isAbsolute(name) {
		name = path.Join(p.dir, name)
		return name, filepath.IsLocal(name)
	}
	for _, root := range p.roots {
		if rest, ok := strings.CutPrefix(path.Clean(name), root); ok {
			return rest, true
		}
	}
	return "", false
}

func (p *placer) find(printed string) (string, bool) {
	name, inside := p.relative(printed)
	if !inside {
		return "", false
	}
	file, ok := p.tree.Lookup(name)
	if !ok {
		// Some tools escape their URIs twice.
		if unescaped, err := url.PathUnescape(name); err == nil && filepath.IsLocal(unescaped) {
			file, ok = p.tree.Lookup(unescaped)
		}
	}
	return file.Path, ok
}

// guessRoot finds where the tree lay for a tool that ran on another machine or
// in a container: the folder below which the most absolute paths exist.
func (p *placer) guessRoot(findings []diffgate.Finding) {
	names := map[string]bool{}
	for _, finding := range findings {
		if name := filepath.ToSlash(finding.Path); isAbsolute(name) {
			if _, inside := p.relative(name); inside {
				return
			}
			names[path.Clean(name)] = true
		}
	}
	votes := map[string]int{}
	for name := range names {
		for i, c := range name {
			if c != '/' {
				continue
			}
			if _, ok := p.tree.Lookup(name[i+1:]); ok {
				votes[name[:i+1]]++
			}
		}
	}
	if len(votes) > 0 {
		// Of equals, the shortest folder explains the most of each path.
		p.roots = append(p.roots, slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b string) int {
			return cmp.Or(cmp.Compare(votes[a], votes[b]), cmp.Compare(len(b), len(a)), cmp.Compare(b, a))
		}))
	}
}

// isAbsolute also knows the paths of other systems than this one.
func isAbsolute(name string) bool {
	return path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/"
}

func (p *placer) scrub(text string) string {
	for _, root := range p.roots {
		if root != "/" {
			text = strings.ReplaceAll(text, root, "")
		}
	}
	return text
}
