package command

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/sariflog"
	"github.com/diffgate/diffgate/internal/workspace"
)

// A placer turns a tool's report into an outcome in a tree.
type placer struct {
	tree     *diffgate.Tree
	tool     string // its name
	dir      string // where relative paths start
	root     string // the private copy in which the tool ran, if it did
	fallback string // the file of a result that names none

	paths   *workspace.Paths
	sources map[string]*source
}

// outcome leaves out the results that lie outside the tree, with a notice. But
// it refuses a report whose paths do not fit the tree: that would pass every change.
func (p *placer) outcome(log *sariflog.Log, judged []string) (diffgate.Outcome, error) {
	p.findRoots(log.Results)
	var outcome diffgate.Outcome
	var outside []sariflog.Result
	for _, result := range log.Results {
		if finding, ok := p.finding(result); ok {
			outcome.Findings = append(outcome.Findings, finding)
			continue
		}
		// Not "nofile:0", "<command-line>" or an excluded file.
		name, inside := p.relative(result.Path)
		if inside && (result.Region.Line > 0 || result.Region.ByOffset) && name[0] != '<' && p.tree.HoldsUnits(name) {
			return diffgate.Outcome{}, broken(fmt.Sprintf("the report names %q, which is no file of the tree", name),
				"if the report's paths start in a subfolder, name it as the tool's dir; a ready-made report must be of this very commit")
		}
		outside = append(outside, result)
	}
	if len(outside) > 0 {
		example := fmt.Sprintf("one is %q in %s", shorten(p.paths.Scrub(outside[0].Message)), cmp.Or(p.paths.Scrub(outside[0].Path), "no file"))
		if len(outcome.Findings) == 0 {
			return diffgate.Outcome{}, fmt.Errorf("none of the report's findings lies in the repository; %s", example)
		}
		outcome.Notices = []string{fmt.Sprintf("%s: left out %d of its findings, which lie in no file of the repository; %s", p.tool, len(outside), example)}
	}
	p.addTroubles(&outcome, log.Troubles, judged)
	return outcome, nil
}

// findRoots looks for the tree's place on another machine, unless some
// absolute path shows that the tool saw it here.
func (p *placer) findRoots(results []sariflog.Result) {
	var roots, printed []string
	if p.root != "" {
		roots = append(roots, p.root)
	}
	p.paths = workspace.NewPaths(p.tree, roots...)
	for _, result := range results {
		if !workspace.IsAbs(filepath.ToSlash(result.Path)) {
			continue
		}
		if _, inside := p.paths.Rel(result.Path); inside {
			return
		}
		printed = append(printed, result.Path)
	}
	if former := workspace.FormerRoot(p.tree, printed); former != "" {
		p.paths = workspace.NewPaths(p.tree, append(roots, former)...)
	}
}

func (p *placer) finding(result sariflog.Result) (f diffgate.Finding, ok bool) {
	f = diffgate.Finding{Rule: cmp.Or(result.Rule, p.tool), Severity: result.Severity, Message: p.paths.Scrub(result.Message)}
	for _, step := range result.Trace {
		if name, ok := p.find(step.Path); ok {
			if at := p.span(name, step.Region); at.line > 0 {
				f.Trace = append(f.Trace, diffgate.Step{Path: name, Line: at.line, Column: at.column, Message: p.paths.Scrub(step.Message)})
			}
		}
	}
	f.Fixes = p.fixes(result.Fixes)

	if f.Path, ok = p.find(result.Path); !ok && result.Path == "" {
		f.Path, ok = p.fallback, p.fallback != ""
	}
	if !ok {
		if len(f.Trace) == 0 {
			return f, false
		}
		// The defect shows in a library, and the repository's code led there.
		last := f.Trace[len(f.Trace)-1]
		f.Path, f.Line, f.Column = last.Path, last.Line, last.Column
		return f, true
	}
	at := p.span(f.Path, result.Region)
	f.Line, f.Column = max(at.line, 1), at.column
	if at.endLine > f.Line || at.endLine == f.Line && at.endColumn > f.Column {
		f.EndLine, f.EndColumn = at.endLine, at.endColumn
	}
	return f, true
}

// fixes keeps those whose every edit lies in a text file of the tree.
func (p *placer) fixes(suggested []sariflog.Fix) (fixes []diffgate.Fix) {
	for _, suggestion := range suggested {
		fix := diffgate.Fix{Message: cmp.Or(p.paths.Scrub(suggestion.Message), "Apply the fix that "+p.tool+" suggests")}
		for _, replacement := range suggestion.Replacements {
			name, ok := p.find(replacement.Path)
			if !ok {
				break
			}
			at, ok := p.source(name).editSpan(replacement.Region)
			if !ok {
				break
			}
			fix.Edits = append(fix.Edits, diffgate.Edit{
				Path: name, Line: at.line, Column: at.column, EndLine: at.endLine, EndColumn: at.endColumn,
				Text: strings.ReplaceAll(replacement.Text, "\r\n", "\n"),
			})
		}
		if len(fix.Edits) == len(suggestion.Replacements) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

func (p *placer) span(name string, r sariflog.Region) span {
	if !r.ByOffset && (r.Unit == sariflog.Bytes || r.Column <= 1 && r.EndColumn <= 1) {
		return span{r.Line, max(r.Column, 0), r.EndLine, max(r.EndColumn, 0)} // the file need not be read
	}
	return p.source(name).span(r)
}

func (p *placer) source(name string) *source {
	const mostKept = 64
	if p.sources[name] == nil {
		if p.sources == nil || len(p.sources) == mostKept {
			p.sources = map[string]*source{}
		}
		data, _ := p.tree.Read(name) // without the text a column stays as it is
		p.sources[name] = newSource(data)
	}
	return p.sources[name]
}

// relative returns a printed path as one from the root, if it lies below it.
func (p *placer) relative(printed string) (string, bool) {
	if printed == "" {
		return "", false
	}
	if printed = filepath.ToSlash(printed); !workspace.IsAbs(printed) {
		printed = path.Join(filepath.ToSlash(p.root), p.dir, printed)
	}
	if name, inside := p.paths.Rel(printed); inside || p.root == "" {
		return name, inside
	}
	// A tool with a cache of its own repeats the paths of the copy in which it
	// first saw the same code, and all copies have one name.
	_, rest, inCopy := strings.Cut(printed, "/"+filepath.Base(p.root)+"/")
	if !inCopy {
		return "", false
	}
	return p.paths.Find(rest)
}

func (p *placer) find(printed string) (string, bool) {
	name, inside := p.relative(printed)
	if !inside {
		return "", false
	}
	if name, ok := p.paths.Find(name); ok {
		return name, true
	}
	// Some tools escape their URIs twice.
	unescaped, err := url.PathUnescape(name)
	if err != nil {
		return "", false
	}
	return p.paths.Find(unescaped)
}
