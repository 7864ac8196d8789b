package check

import (
	"slices"
	"strings"

	"github.com/diffgate/diffgate/analyzers/c/internal/flow"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// fixes suggests the sibling's release before the statement that skips it,
// where nothing from there on needs the resource.
func (h *holder) fixes(l leak) []diffgate.Fix {
	release, exit := l.sibling, l.at.Stmt
	if release == nil || release.Expanded || release.Place != nil || release.Indirect || exit == nil || l.at.Expanded || l.at.Sets(h.place) {
		return nil
	}
	if slices.ContainsFunc(release.Args, func(arg flow.Value) bool {
		return arg.Place != h.place && arg.Place != nil && arg.Place.Kind == flow.Local
	}) {
		return nil // it may not be in scope
	}
	isOwnersFree := l.at.Op == flow.Call && exit.Kind == syntax.Simple
	if !isOwnersFree && (l.at.Op != flow.Jump && l.at.Op != flow.Return || h.isNeededBy(exit)) {
		return nil
	}
	call := h.text(release.Expr)
	edit, ok := h.insertBefore(exit, l.at.Parent, call+";")
	if !ok || !strings.HasPrefix(call, release.Callee) || strings.Contains(call, "\n") {
		return nil
	}
	return []diffgate.Fix{{Message: "Call " + call + " first", Edits: []diffgate.Edit{edit}}}
}

// isNeededBy reports whether a return's value may depend on the resource. Any may on a lock.
func (h *holder) isNeededBy(exit *syntax.Stmt) bool {
	return slices.ContainsFunc(h.Nodes, func(n *flow.Node) bool {
		if n.Stmt != exit {
			return false
		}
		isLocal := n.Value.Place == nil || n.Value.Place.IsPrivate()
		return n.Mentions(h.place) || n.Op == flow.Call || !isLocal || n.Value.Place != nil && n.Value.Place.Variable.Pointer
	})
}

// insertBefore puts a statement before another, with braces if that stands alone under an if.
func (f *function) insertBefore(s, parent *syntax.Stmt, statement string) (diffgate.Edit, bool) {
	text := f.file.Text
	lineStart := func(pos syntax.Pos) int { return strings.LastIndexByte(text[:pos], '\n') + 1 }
	indentAt := func(pos syntax.Pos) string {
		line := text[lineStart(pos):pos]
		return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	}
	indent := indentAt(s.Pos)
	startsLine := lineStart(s.Pos)+len(indent) == int(s.Pos)
	from, to, replacement := s.Pos, s.Pos, statement+" "
	if startsLine {
		replacement = statement + "\n" + indent
	}
	switch {
	case parent == nil || parent.Expanded:
		return diffgate.Edit{}, false
	case parent.Kind == syntax.Block:
	case parent.Kind == syntax.If && parent.Body == s && parent.Else == nil && strings.HasSuffix(strings.TrimSpace(text[:s.Pos]), ")"):
		from, to = syntax.Pos(strings.LastIndexByte(text[:s.Pos], ')')+1), s.End
		if startsLine {
			replacement = " {\n" + indent + replacement + text[s.Pos:s.End] + "\n" + indentAt(parent.Pos) + "}"
		} else {
			replacement = " { " + replacement + text[s.Pos:s.End] + " }"
		}
	default:
		return diffgate.Edit{}, false
	}
	edit := diffgate.Edit{Path: f.file.Path, Text: replacement}
	edit.Line, edit.Column = f.file.Position(from)
	edit.EndLine, edit.EndColumn = f.file.Position(to)
	// Columns count the stored bytes, which only ASCII is sure to share with the decoded text.
	return edit, !strings.ContainsFunc(text[lineStart(from):to], func(r rune) bool { return r > 127 })
}
