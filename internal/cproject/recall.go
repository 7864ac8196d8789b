package cproject

// Behind a unit's key lies a finer one: its outline, which a comment, a dead
// branch or an unused macro does not change. An outcome is stored under it with
// each line replaced by its ordinal among the outline's lines, and is mapped to
// the lines of whichever tree asks.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/cache"
)

// An Outline is the finer key of a source.
type Outline struct {
	*cpp.Outline
	Key string // also covers the command and the preprocessor's tokens
}

// With returns the key together with some settings, or "" for a nil outline.
func (o *Outline) With(settings ...any) string {
	if o == nil {
		return ""
	}
	return o.Key + fmt.Sprint(settings...)
}

// Outline returns the outline of a view, or nil if a file cannot be read.
func (s *Side) Outline(source *Source, view *View, detail cpp.Detail) *Outline {
	outline, _ := s.project.outlines.Do(outlineKey{view, detail}, func() (_ *Outline, err error) {
		sketch := cpp.Sketch{Files: map[string]*cpp.File{}, Reading: view.Reading, Detail: detail, Flags: source.directives(), Expanded: true}
		for name := range view.Reading {
			if sketch.Files[name], err = s.parseOwn(name); err != nil {
				return nil, err
			}
		}
		outline := sketch.Outline()
		return &Outline{outline, cache.NewKey("expanded").Add(source.options, outline.Hash, view.Hash).String()}, nil
	})
	return outline
}

// directives returns the source's -D and -U as lines of C. One that nothing uses
// then changes no outline, such as a version that is new with each commit.
func (s *Source) directives() string {
	var text strings.Builder
	for flag := range compdb.Flags(s.Flags) {
		switch flag.Name {
		case "-D":
			text.WriteString("#define " + strings.Replace(flag.Value, "=", " = ", 1) + "\n")
		case "-U":
			text.WriteString("#undef " + flag.Value + "\n")
		}
	}
	return text.String()
}

type outlineKey struct {
	view   *View
	detail cpp.Detail
}

// FollowedOutline is like Outline without a preprocessor. A nil reading stands
// for every branch.
func (s *Side) FollowedOutline(source *Source, reading cpp.Reading) *Outline {
	headers, err := s.headers(source)
	if err != nil {
		return nil
	}
	sketch := cpp.Sketch{Files: map[string]*cpp.File{}, Reading: reading, Flags: source.directives()}
	for _, header := range headers {
		if reading == nil || reading.Took(header.Path, cpp.Top) {
			sketch.Files[header.Path] = header.File
		}
	}
	outline := sketch.Outline()
	return &Outline{outline, cache.NewKey("followed").Add(source.options, outline.Hash).String()}
}

// DetailOf returns how much of the text a compiler's warnings depend on.
func DetailOf(flags []string) cpp.Detail {
	if slices.ContainsFunc(flags, func(flag string) bool {
		return strings.HasPrefix(flag, "-Wdocumentation") || flag == "-Weverything" || flag == "-Wimplicit-fallthrough=1"
	}) {
		return cpp.Text
	}
	return cpp.Code
}

const recalled = cache.Table[diffgate.Outcome]("c outcomes by outline")

// Recall returns the outcome of a source with the same outline, or else that of
// analyze. settings stands for the tool and its settings; outline may be nil.
func (s *Side) Recall(source *Source, settings string, outline *Outline, analyze func() diffgate.Outcome) diffgate.Outcome {
	if outline == nil || s.pass.Fresh {
		return analyze()
	}
	key := cache.NewKey("recall").Add(settings, outline.Key).String()
	var own *diffgate.Outcome
	// The other side may be at work on the same outline.
	packed, _ := s.project.recalls.Do(key, func() (*diffgate.Outcome, error) {
		if packed, ok := recalled.Load(s.pass, key); ok {
			return &packed, nil
		}
		own = new(analyze())
		packed, ok := MapLines(*own, outline.Ordinal)
		if !ok || own.Failure != nil || s.WasEdited(source) {
			return nil, nil
		}
		recalled.Store(s.pass, key, packed)
		return &packed, nil
	})
	if own != nil {
		return *own
	}
	if packed != nil {
		if outcome, ok := MapLines(*packed, outline.Line); ok {
			outcome.Reused = true
			return outcome
		}
	}
	return analyze()
}

var (
	lineInMessage  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bline \d+`) })
	placeInMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.\w+:\d+`) })
)

// MapLines returns a copy of an outcome with other line numbers. It reports
// false if one of them has no counterpart.
func MapLines(outcome diffgate.Outcome, to func(path string, line int) (int, bool)) (_ diffgate.Outcome, isWhole bool) {
	isWhole = len(outcome.Gaps) == 0
	move := func(path string, lines ...*int) {
		for _, line := range lines {
			if *line != 0 {
				moved, ok := to(path, *line)
				*line, isWhole = moved, isWhole && ok
			}
		}
	}
	reword := func(path string, message *string) {
		isWhole = isWhole && !placeInMessage().MatchString(*message)
		*message = lineInMessage().ReplaceAllStringFunc(*message, func(words string) string {
			line, _ := strconv.Atoi(strings.TrimPrefix(words, "line "))
			move(path, &line)
			return "line " + strconv.Itoa(line)
		})
	}
	if outcome.Failure != nil {
		outcome.Failure = new(*outcome.Failure)
		move(outcome.Failure.Path, &outcome.Failure.Line)
	}
	outcome.Findings = slices.Clone(outcome.Findings)
	for i := range outcome.Findings {
		f := &outcome.Findings[i]
		move(f.Path, &f.Line, &f.EndLine)
		reword(f.Path, &f.Message)
		f.Trace, f.Fixes = slices.Clone(f.Trace), slices.Clone(f.Fixes)
		for j := range f.Trace {
			move(f.Trace[j].Path, &f.Trace[j].Line)
			reword(f.Trace[j].Path, &f.Trace[j].Message)
		}
		for j := range f.Fixes {
			edits := slices.Clone(f.Fixes[j].Edits)
			for k := range edits {
				// An edit of several lines could swallow a comment that comes between them.
				isWhole = isWhole && edits[k].Line == edits[k].EndLine
				move(edits[k].Path, &edits[k].Line, &edits[k].EndLine)
			}
			f.Fixes[j].Edits = edits
		}
	}
	return outcome, isWhole
}
