package diffgate

// Before any analysis, the survey finds which changed files are source code and
// which lines of them the run must answer for.

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/coverage"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/sets"
	"github.com/diffgate/diffgate/internal/workspace"
)

// configNames are the names of the gate's own file, in the root.
var configNames = []string{".diffgate.yml", ".diffgate.yaml"}

// A survey is what the units of all analyzers say of the changed files.
type survey struct {
	*session
	base  *base
	tasks []*task

	inUnit map[string]bool    // held by an affected unit of either side
	isUnit map[string]bool    // of an analyzer that knows its files, as a script is by its first line
	held   map[string][]*task // by those with a unit of the head that holds it
}

func (s *session) survey(ctx context.Context, b *base, c *comparison, tasks []*task) error {
	v := &survey{session: s, base: b, tasks: tasks, inUnit: map[string]bool{}, isUnit: map[string]bool{}, held: map[string][]*task{}}
	for _, t := range tasks {
		v.noteUnits(t)
	}
	var code []string
	for _, change := range c.Changes {
		name := change.Path()
		omission := workspace.OmissionOf(s.head, name)
		isCovered := len(v.covering(name)) > 0
		if omission == workspace.Excluded || omission == workspace.Vendored || !isCovered && !v.inUnit[name] {
			continue
		}
		file, exists := s.head.Lookup(change.New)
		if exists && file.Path == name && (isCovered || v.isUnit[name] || looksLikeCode(name)) && s.isJudged(name) {
			code = append(code, name)
		}
		if omission.HidesFindings() || omission != workspace.NotOmitted && !v.inUnit[name] {
			continue
		}
		c.Sources = append(c.Sources, name)
		if exists && s.isJudged(name) && (isCovered && omission == workspace.NotOmitted && len(v.held[file.Path]) == 0 && v.isInNoUnit(file.Path) || s.isPointer(file)) {
			c.Unanalyzed = append(c.Unanalyzed, name)
		}
	}
	added, err := b.added.inAll(ctx, code)
	if err != nil {
		return err
	}
	for _, name := range code {
		if file := (coverage.File{Path: name, Lines: added[name]}); len(file.Lines) > 0 && !v.isPlainlyGenerated(name) {
			v.explain(ctx, &file)
			c.Code = append(c.Code, file)
		}
	}
	return nil
}

func (v *survey) noteUnits(t *task) {
	for _, it := range t.items {
		for _, unit := range []*Unit{it.base, it.head} {
			if unit == nil || !it.affected {
				continue
			}
			for _, name := range unit.Files {
				if !sets.Has(v.base.changed, name) {
					continue
				}
				v.inUnit[name] = true
				v.isUnit[name] = v.isUnit[name] || unit.ID == name && t.analyzer.Covers != nil
				if unit == it.head && !slices.Contains(v.held[name], t) {
					v.held[name] = append(v.held[name], t)
				}
			}
		}
	}
}

// isInNoUnit also looks at the unaffected units, which hold a file whose
// change cannot matter to them, as of its mode.
func (v *survey) isInNoUnit(name string) bool {
	return !slices.ContainsFunc(v.tasks, func(t *task) bool {
		return slices.ContainsFunc(t.head.units, func(u *Unit) bool { return slices.Contains(u.Files, name) })
	})
}

// covering returns the tasks whose analyzers take a file for theirs.
func (v *survey) covering(name string) []*task {
	return slices.DeleteFunc(slices.Clone(v.tasks), func(t *task) bool { return !t.covers(name) })
}

// looksLikeCode tells the code among the files that some unit holds from the
// documents and data that a tool may be given too.
func looksLikeCode(name string) bool {
	return source.LanguageOf(name) != source.Script || slices.Contains([]string{".sh", ".bash", ".ksh", ".zsh", ".bats"}, path.Ext(name))
}

// isPlainlyGenerated reports whether Go's own marker is on both sides of a file.
// Any other sign of a generator is too easily added to hide code without a word.
func (v *survey) isPlainlyGenerated(name string) bool {
	if v.Policy.ReportGenerated || path.Ext(name) != ".go" {
		return false
	}
	texts, _ := v.base.files.Texts(name) // they were read for the added lines
	return isGenerated(name, texts.New) && isGenerated(name, texts.Old)
}

// isGenerated parses only the opening of a file, where the marker must be.
func isGenerated(name, text string) bool {
	const opening = 16 << 10
	return source.Parse(name, text[:min(len(text), opening)]).IsGenerated()
}

// explain says why a file's lines are unread if no unit reads them.
func (v *survey) explain(ctx context.Context, file *coverage.File) {
	name := file.Path
	entry, _ := v.head.Lookup(name)
	texts, _ := v.base.files.Texts(name)
	exclude := "list it under exclude in " + configNames[0]
	switch omission := workspace.OmissionOf(v.head, name); {
	case omission == workspace.InVendor:
		file.Hidden, file.Reason = true, "it lies in a folder named vendor"
		file.Remedy = `if the code is the project's own, set "include: [vendored]"; else ` + exclude
	case !v.Policy.ReportGenerated && isGenerated(name, texts.New):
		file.Hidden, file.Reason = true, "its opening comment says that it is generated"
		file.Remedy = `to judge it, set "include: [generated]"; else ` + exclude
	case v.isPointer(entry):
		file.Hidden, file.Reason, file.Remedy = true, "git holds only a Git LFS pointer to it", "keep sources out of Git LFS, or "+exclude
	case omission == workspace.InTestdata:
		file.Reason, file.Remedy = "it lies in a folder named testdata", "move it out, or "+exclude
	default:
		file.Reason, file.Remedy = v.askAnalyzers(ctx, name)
	}
}

func (v *survey) askAnalyzers(ctx context.Context, name string) (reason, remedy string) {
	isStrict := func(t *task) bool { return !t.analyzer.Tolerant && t.analyzer.Covers != nil }
	for _, t := range v.covering(name) {
		switch {
		case !isStrict(t):
		case t.head.err != nil:
			return t.analyzer.Name + " could not run", ""
		case reason == "" && t.analyzer.WhyUnread != nil && !slices.ContainsFunc(v.held[name], isStrict):
			// A crash here only costs the better reason.
			_ = guard(t.head.pass, func() error {
				reason, remedy = t.analyzer.WhyUnread(ctx, t.head.pass, name)
				return nil
			})
		}
	}
	switch held := v.held[name]; {
	case slices.ContainsFunc(held, isStrict):
		return held[slices.IndexFunc(held, isStrict)].analyzer.Name + " could not run", ""
	case reason == "" && len(held) > 0 && held[0].analyzer.Tolerant:
		return "only " + held[0].analyzer.Name + " read it, which accepts any text", "run an analyzer that compiles it too"
	}
	return cmp.Or(reason, "no analyzer reads it in this configuration"), remedy
}

// isPointer reports whether git holds a Git LFS pointer in place of a file's contents.
func (s *session) isPointer(file File) bool {
	if !source.MayBePointer(file.Size) {
		return false
	}
	data, _ := s.head.Read(file.Path) // the analyzer reports a file that cannot be read
	return source.IsPointer(data)
}

// isJudged reports whether a file lies in the paths that the user named.
func (s *session) isJudged(name string) bool { return inPaths(s.Paths, name) }

// noticeConfigEdits tells the reviewer of what the change does to the gate itself.
func (s *session) noticeConfigEdits(changes []git.Change) {
	for _, change := range changes {
		for _, name := range slices.Compact([]string{change.Old, change.New}) {
			isDeclared := slices.ContainsFunc(s.Analyzers, func(a *Analyzer) bool { return name != "" && a.IsConfig != nil && a.IsConfig(name) })
			if isDeclared && s.head.HoldsUnits(name) || slices.Contains(configNames, name) || name != "" && slices.Contains(s.ConfigFiles, name) {
				s.notice("the change edits the gate's configuration in " + name + "; both sides were judged by the new one")
			}
		}
	}
}
