package workflow

import (
	"slices"
	"sort"
	"strings"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
)

// places corrects actionlint's positions inside strings. It reports the line
// on which a string starts, plus the line within the expression; and the
// string's column, plus the expression's offset, plus the column within it.
type places struct {
	document *pipeline.Document
	scalars  []*yaml.Node // in the file's order
}

func newPlaces(d *pipeline.Document) *places {
	scalars := d.Strings()
	slices.SortFunc(scalars, func(a, b *yaml.Node) int {
		if a.Line != b.Line {
			return a.Line - b.Line
		}
		return a.Column - b.Column
	})
	return &places{d, slices.Compact(scalars)}
}

// locate returns the offsets in the file that an error stands for. If it is
// in an expression that others follow, hiding is the offset of its "$"; else -1.
func (p *places) locate(e *actionlint.Error) (offsets []int, hiding int) {
	i := sort.Search(len(p.scalars), func(i int) bool {
		return p.scalars[i].Line > e.Line || p.scalars[i].Line == e.Line && p.scalars[i].Column > e.Column
	})
	hiding = -1
	if i > 0 {
		switch node := p.scalars[i-1]; e.Kind {
		case ruleExpression:
			offsets, hiding = p.inExpression(node, e)
		case "deprecated-commands":
			offsets = p.commands(node, e)
		}
	}
	if offsets == nil {
		offsets = []int{p.document.Offset(e.Line, e.Column)}
	}
	return offsets, hiding
}

func (p *places) inExpression(node *yaml.Node, e *actionlint.Error) (offsets []int, hiding int) {
	value, column := node.Value, e.Column-node.Column
	if !strings.Contains(value, "${{") { // a bare condition
		if at, ok := advance(value, e.Line-node.Line, column); ok && at < len(value) {
			return []int{p.document.Scalar(node).Origin(at)}, -1
		}
		return nil, -1
	}
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		column--
	}
	for from := 0; ; {
		start, end := pipeline.Enclosed(value, from, "${{", "}}")
		if start < 0 {
			return nil, -1
		}
		body := start + len("${{")
		at, ok := advance(value[body:end], e.Line-node.Line, column-body)
		if e.Line == node.Line && column == start { // the value as a whole is wrong
			return []int{p.document.Scalar(node).Origin(start)}, -1
		}
		if ok {
			scalar := p.document.Scalar(node)
			hiding = -1
			if strings.Contains(value[end:], "${{") {
				hiding = scalar.Origin(start)
			}
			return []int{scalar.Origin(body + at)}, hiding
		}
		from = end
	}
}

// advance returns the offset of a line and a column, both from 0, if the
// value has them.
func advance(value string, lines, column int) (offset int, ok bool) {
	for line := range strings.Lines(value) {
		if lines == 0 {
			return offset + column, column >= 0 && column < len(line)
		}
		offset += len(line)
		lines--
	}
	return 0, false
}

// commands finds every use, in a script, of the command that an error quotes.
func (p *places) commands(node *yaml.Node, e *actionlint.Error) (offsets []int) {
	_, rest, _ := strings.Cut(e.Message, `"`)
	name, _, _ := strings.Cut(rest, `"`)
	scalar := p.document.Scalar(node)
	for from := 0; ; from++ {
		i := strings.Index(scalar.Value[from:], "::"+name)
		if i < 0 {
			return offsets
		}
		from += i
		offsets = append(offsets, scalar.Origin(from))
	}
}
