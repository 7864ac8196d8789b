package compiler

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
)

// A warning is a diagnostic with the lines that belong to it.
type warning struct {
	cproject.Diagnostic
	callers []cproject.Diagnostic // into which gcc inlined or instantiated its code, the closest first
	notes   []cproject.Diagnostic
	fixes   []diffgate.Fix // with paths as printed
}

func parseWarnings(output string) []warning {
	var warnings []warning
	var callers []cproject.Diagnostic
	var said string // by the last diagnostic, until it has a fix
	for line := range strings.Lines(strings.ToValidUTF8(output, "\uFFFD")) {
		if edit, ok := parseFixIt(line); ok && len(warnings) > 0 {
			warnings[len(warnings)-1].addEdit(said, edit)
			said = ""
			continue
		}
		diagnostic, ok := cproject.ParseDiagnostic(line)
		said = cmp.Or(diagnostic.Message, said)
		switch {
		case !ok:
			if caller, ok := parseCaller(line); ok {
				callers = append(callers, caller)
			}
		case diagnostic.Level == "warning":
			warnings = append(warnings, warning{Diagnostic: diagnostic, callers: callers})
			callers = nil
		case diagnostic.Level == "note" && len(warnings) > 0:
			last := &warnings[len(warnings)-1]
			last.notes, callers = append(last.notes, diagnostic), nil
		}
	}
	return warnings
}

var fixIt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^fix-it:(".*"):\{(\d{1,9}):(\d{1,9})-(\d{1,9}):(\d{1,9})\}:(".*")\s*$`)
})

// parseFixIt reads `fix-it:"a.c":{3:5-3:8}:"text"`.
func parseFixIt(line string) (edit diffgate.Edit, ok bool) {
	match := fixIt().FindStringSubmatch(line)
	if match == nil {
		return edit, false
	}
	for i, number := range []*int{&edit.Line, &edit.Column, &edit.EndLine, &edit.EndColumn} {
		*number, _ = strconv.Atoi(match[2+i])
	}
	var pathErr, textErr error
	edit.Path, pathErr = strconv.Unquote(match[1])
	edit.Text, textErr = strconv.Unquote(match[6])
	return edit, pathErr == nil && textErr == nil
}

// addEdit starts a fix with a message or, without one, continues the last.
func (w *warning) addEdit(message string, edit diffgate.Edit) {
	if message != "" || len(w.fixes) == 0 {
		w.fixes = append(w.fixes, diffgate.Fix{Message: message})
	}
	last := &w.fixes[len(w.fixes)-1]
	last.Edits = append(last.Edits, edit)
}

// repairs returns the warning's fixes that lie in the tree.
func (w *warning) repairs(layout *cproject.Layout) (fixes []diffgate.Fix) {
	for _, fix := range w.fixes {
		isOwn := true
		for i := range fix.Edits {
			path, ok := layout.Rel(fix.Edits[i].Path)
			fix.Edits[i].Path, isOwn = path, isOwn && ok
		}
		if fix.Message, _ = splitFlag(layout.Scrub(fix.Message)); isOwn && !cproject.OnlySilences(fix.Message) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// parseCaller reads "inlined from 'f' at a.c:3:5," and "a.cc:3:5:   required from here".
func parseCaller(line string) (cproject.Diagnostic, bool) {
	line = strings.TrimSpace(line)
	if at := strings.LastIndex(line, "' at "); strings.HasPrefix(line, "inlined from ") && at >= 0 {
		return cproject.ParseDiagnostic(strings.TrimRight(line[at+len("' at "):], ",:") + ": note: " + line[:at+1])
	}
	if place, rest, ok := strings.Cut(line, ":   required from "); ok {
		return cproject.ParseDiagnostic(place + ": note: required from " + rest)
	}
	return cproject.Diagnostic{}, false
}

// splitFlag takes the "[-Wname]" off a warning's message.
func splitFlag(message string) (text, rule string) {
	i := strings.LastIndex(message, " [-")
	if i < 0 || !strings.HasSuffix(message, "]") {
		return message, "warning"
	}
	rule, _, _ = strings.Cut(message[i+2:len(message)-1], ",")
	rule, _, _ = strings.Cut(rule, "=")
	return message[:i], rule
}

func findings(warnings []warning, layout *cproject.Layout) []diffgate.Finding {
	var found []diffgate.Finding
	for _, w := range warnings {
		message, rule := splitFlag(layout.Scrub(w.Message))
		steps := func(diagnostics ...cproject.Diagnostic) []diffgate.Step {
			var steps []diffgate.Step
			for _, d := range diagnostics {
				if path, ok := layout.Rel(d.File); ok {
					text, _ := splitFlag(layout.Scrub(d.Message))
					steps = append(steps, diffgate.Step{Path: path, Line: max(d.Line, 1), Column: d.Column, Message: text})
				}
			}
			return steps
		}
		// gcc warns inside a macro's definition, where each new misuse would look
		// like the old one, and inside system headers. The code at fault is the
		// macro's outermost use, or the closest caller in the repository.
		uses := 0
		for uses < len(w.notes) && isMacroNote(w.notes[uses]) {
			uses++
		}
		expansions := slices.DeleteFunc(slices.Clone(w.notes[:uses]), func(note cproject.Diagnostic) bool {
			return !strings.HasPrefix(note.Message, "in expansion of macro")
		})
		slices.Reverse(expansions)
		places := steps(slices.Concat(expansions, []cproject.Diagnostic{w.Diagnostic}, w.callers)...)
		if len(places) == 0 {
			continue
		}
		at := places[0]
		finding := diffgate.Finding{
			Rule: rule, Severity: diffgate.SeverityWarning, Path: at.Path, Line: at.Line, Column: at.Column, Message: message,
			Fixes: w.repairs(layout),
		}
		defect.Explain(defect.Compiler, &finding)
		slices.Reverse(w.callers)
		related := slices.DeleteFunc(w.notes[uses:], isMacroNote)
		if trace := steps(slices.Concat(w.callers, related, []cproject.Diagnostic{w.Diagnostic})...); len(trace) > 1 || len(trace) == 1 && trace[0].Line != at.Line {
			finding.Trace = trace
		}
		found = append(found, finding)
	}
	return found
}

func isMacroNote(note cproject.Diagnostic) bool {
	return strings.HasPrefix(note.Message, "in expansion of macro") || strings.HasPrefix(note.Message, "in definition of macro")
}
