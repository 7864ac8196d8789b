// Package pipeline reads the YAML files of CI services and takes the shell
// scripts out of them, each with the options that its service gives it.
package pipeline

import (
	"errors"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// RuleSyntax is actionlint's name for a file that is not well formed. It
// serves for the other services too.
const RuleSyntax = "syntax-check"

// The limits on a file, with its aliases expanded.
const (
	maxDepth = 100
	maxNodes = 500_000
	maxText  = 16 << 20
)

const (
	errDepth = text.LimitError("the YAML is nested more than 100 deep, or an alias holds itself")
	errSize  = text.LimitError("with its aliases expanded, the YAML has more than 500,000 nodes or 16 MiB of text")
)

// A Document is a parsed file. It uses the parser that actionlint does, so
// that the two agree on every position.
type Document struct {
	source string
	lines  *text.Lines
	roots  []*yaml.Node
	keys   map[*yaml.Node]map[string]*yaml.Node
}

// A SyntaxError says where and why a file is not YAML.
type SyntaxError struct{ text.Finding }

func (e *SyntaxError) Error() string { return e.Message }

// Parse parses a file. Its error is a [*SyntaxError], a [text.LimitError] or
// [text.ErrTemplate].
func Parse(source string) (*Document, error) {
	d := &Document{source: source, lines: text.NewLines(source), keys: map[*yaml.Node]map[string]*yaml.Node{}}
	var total size
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return d, nil
		} else if err != nil {
			return nil, d.explain(err)
		}
		if err := total.add(&document, 0); err != nil {
			return nil, err
		}
		d.roots = append(d.roots, document.Content...)
	}
}

func (d *Document) explain(err error) error {
	offset, message := 0, strings.TrimPrefix(err.Error(), "yaml: ")
	if e, ok := errors.AsType[*yaml.ParserError](err); ok {
		offset, message = d.lines.Offset(e.Line, e.Column), e.Message
	}
	switch {
	case strings.Contains(message, "exceeded max depth"):
		return errDepth
	case text.IsTemplate(d.source, offset):
		return text.ErrTemplate
	}
	return &SyntaxError{text.Finding{Rule: RuleSyntax, Offset: offset, Message: "could not parse as YAML: " + message, Fatal: true}}
}

type size struct{ nodes, text int }

func (s *size) add(node *yaml.Node, depth int) error {
	node = resolve(node)
	s.nodes++
	s.text += len(node.Value)
	if depth > maxDepth {
		return errDepth
	}
	if s.nodes > maxNodes || s.text > maxText {
		return errSize
	}
	for _, child := range node.Content {
		if err := s.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// Offset returns the offset of a position as the YAML parser counts it.
func (d *Document) Offset(line, column int) int { return d.lines.Offset(line, column) }

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// entries yields the keys and values of a mapping, its own before those that
// "<<" merges in. Anything else has none.
func entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		seen := map[string]bool{}
		for queue := []*yaml.Node{resolve(node)}; len(queue) > 0; queue = queue[1:] {
			if queue[0] == nil || queue[0].Kind != yaml.MappingNode {
				continue
			}
			for content := queue[0].Content; len(content) > 1; content = content[2:] {
				key := resolve(content[0])
				if key.Value == "<<" {
					queue = append(queue, items(content[1])...)
				} else if !seen[key.Value] && !yield(key, resolve(content[1])) {
					return
				}
				seen[key.Value] = true
			}
		}
	}
}

// get follows keys through mappings. It returns nil if one is missing.
func (d *Document) get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, name := range keys {
		node = resolve(node)
		if d.keys[node] == nil {
			d.keys[node] = map[string]*yaml.Node{}
			for key, value := range entries(node) {
				d.keys[node][key.Value] = value
			}
		}
		node = d.keys[node][name]
	}
	return node
}

// str is get for a scalar's value.
func (d *Document) str(node *yaml.Node, keys ...string) string {
	if node = d.get(node, keys...); node == nil {
		return ""
	}
	return node.Value
}

// items flattens nested sequences. Anything else is a list of one.
func items(node *yaml.Node) (flat []*yaml.Node) {
	if node = resolve(node); node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode || node.Tag == referenceTag {
		return []*yaml.Node{node}
	}
	for _, child := range node.Content {
		flat = append(flat, items(child)...)
	}
	return flat
}

// scalars lists all the text under a node, keys too.
func scalars(node *yaml.Node) (all []*yaml.Node) {
	if node = resolve(node); node == nil {
		return nil
	}
	if node.Kind == yaml.ScalarNode {
		return []*yaml.Node{node}
	}
	for _, child := range node.Content {
		all = append(all, scalars(child)...)
	}
	return all
}

// namesWindows reports whether anything under the nodes names that system,
// whose default shell is not ours.
func namesWindows(nodes ...*yaml.Node) bool {
	for _, node := range nodes {
		for _, scalar := range scalars(node) {
			if value := strings.ToLower(scalar.Value); strings.Contains(value, "windows") ||
				strings.Contains(value, "powershell") || strings.Contains(value, "pwsh") {
				return true
			}
		}
	}
	return false
}
