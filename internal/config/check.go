package config

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNodes stops aliases from making a small file a huge one.
const maxNodes = 100_000

// A checker holds YAML against the Go type that it is meant for, and words the
// errors for the file's author rather than for a Go programmer.
type checker struct{ nodes int }

// A key is where a value stands and what its field's tags allow.
type key struct {
	path string
	tag  reflect.StructTag
}

type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %v", e.line, e.err) }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return &lineError{node.Line, fmt.Errorf(format, args...)}
}

func (k key) mismatch(node *yaml.Node, want string) error {
	found := map[yaml.Kind]string{yaml.SequenceNode: "a list", yaml.MappingNode: "keys and values"}[node.Kind]
	return errorAt(node, "%s must be %s, not %s", cmp.Or(k.path, "the file"), want, cmp.Or(found, fmt.Sprintf("%q", node.Value)))
}

// check returns a copy of node without aliases, in which an empty section is
// present and a lone value stands for a list of one.
func (c *checker) check(node *yaml.Node, t reflect.Type, k key) (*yaml.Node, error) {
	if c.nodes++; c.nodes > maxNodes {
		return nil, errorAt(node, "the file has more than %d values once its aliases are expanded", maxNodes)
	}
	if node.Kind == yaml.AliasNode {
		return c.check(node.Alias, t, k)
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if IsFreeForm(t) {
		return node, checkFreeForm(node, t, k)
	}
	isNull := node.ShortTag() == "!!null"
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		if isNull {
			node = &yaml.Node{Kind: yaml.MappingNode, Line: node.Line}
		}
		return c.checkMapping(node, t, k)
	case reflect.Slice:
		items := node.Content
		if node.Kind != yaml.SequenceNode && !isNull {
			items = []*yaml.Node{node}
		}
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range items {
			checked, err := c.check(item, t.Elem(), k)
			if err != nil {
				return nil, err
			}
			list.Content = append(list.Content, checked)
		}
		return list, nil
	}
	return node, checkScalar(node, t, k)
}

// IsFreeForm reports whether a type takes any YAML, or judges it by itself.
func IsFreeForm(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || t == reflect.TypeFor[yaml.Node]() || reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]())
}

func checkFreeForm(node *yaml.Node, t reflect.Type, k key) error {
	if err := node.Decode(reflect.New(t).Interface()); err != nil {
		return errorAt(node, "%s: %w", k.path, err)
	}
	return nil
}

func checkScalar(node *yaml.Node, t reflect.Type, k key) error {
	value := reflect.New(t).Interface()
	if node.Kind != yaml.ScalarNode {
		return k.mismatch(node, "one value")
	}
	if values, ok := k.tag.Lookup("values"); ok && !slices.Contains(strings.Split(values, ","), node.Value) {
		return k.mismatch(node, "one of "+strings.ReplaceAll(values, ",", ", "))
	}
	if text, ok := value.(encoding.TextUnmarshaler); ok {
		if want := text.UnmarshalText([]byte(node.Value)); want != nil {
			return k.mismatch(node, want.Error())
		}
	} else if node.Decode(value) != nil {
		return k.mismatch(node, cmp.Or(map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "text"}[t.Kind()], "a whole number"))
	}
	return nil
}

func (c *checker) checkMapping(node *yaml.Node, t reflect.Type, k key) (*yaml.Node, error) {
	if node.Kind != yaml.MappingNode {
		return nil, k.mismatch(node, "keys and values")
	}
	fields := Fields(t)
	checked, inherited, seen := mapping(), mapping(), map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0].Value
		if pair[0].ShortTag() == "!!merge" {
			if pair[1].Kind == yaml.AliasNode && pair[1].Alias.Line <= node.Line && isWithin(node, pair[1].Alias) {
				return nil, errorAt(pair[0], "%s includes itself", cmp.Or(k.path, "the file"))
			}
			more, err := c.check(pair[1], t, k)
			if err != nil {
				return nil, err
			}
			inherited = more
			continue
		}
		field, known := fields[name]
		switch {
		case seen[name]:
			return nil, errorAt(pair[0], "the key %q is given twice: keep one", name)
		case t.Kind() == reflect.Map:
			field.Type = t.Elem()
		case !known:
			return nil, errorAt(pair[0], "unknown key %q: %s", k.below(name), suggestKey(name, fields))
		}
		seen[name] = true
		value, err := c.check(pair[1], field.Type, key{k.below(name), field.Tag})
		if err != nil {
			return nil, err
		}
		checked.Content = append(checked.Content, pair[0], value)
	}
	checked = overlay(inherited, checked)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fields[name].Tag.Get("required") != "" && valueOf(checked, name) == nil {
			return nil, errorAt(node, "an entry of %s lacks the key %q", k.path, name)
		}
	}
	return checked, nil
}

func isWithin(node, outer *yaml.Node) bool {
	return node == outer || slices.ContainsFunc(outer.Content, func(inner *yaml.Node) bool { return isWithin(node, inner) })
}

func (k key) below(name string) string { return strings.TrimPrefix(k.path+"."+name, ".") }

// Fields returns the fields of a section's type by their keys.
func Fields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for field := range t.Fields() {
		switch name, flags, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case flags == "inline":
			maps.Copy(fields, Fields(field.Type))
		case name != "" && name != "-":
			fields[name] = field
		}
	}
	return fields
}
