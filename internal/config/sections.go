package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Section declares a part of the file that an analyzer reads.
type Section struct {
	Key  string       // with dots, such as "c.cppcheck"
	Type reflect.Type // what it may hold; the tag "values" lists what a field may

	// Fixed says that a variant cannot name the section.
	Fixed bool
}

// SectionOf declares a section that holds a T.
func SectionOf[T any](key string) Section { return Section{Key: key, Type: reflect.TypeFor[T]()} }

// A Schema is the sections that the file may have besides the gate's own keys.
type Schema []Section

// Type returns the whole file as one struct type, which is what a file is
// checked against and what its JSON schema is made from.
func (s Schema) Type() reflect.Type {
	varying := slices.DeleteFunc(slices.Clone(s), func(section Section) bool { return section.Fixed })
	variants := reflect.MapOf(reflect.TypeFor[string](), reflect.StructOf(varying.fields("")))
	return reflect.StructOf(slices.Concat(
		[]reflect.StructField{field("", reflect.TypeFor[General]())}, s.fields(""), []reflect.StructField{field("variants", variants)},
	))
}

// fields returns a field for each section directly below a prefix.
func (s Schema) fields(prefix string) (fields []reflect.StructField) {
	seen := map[string]bool{}
	for _, section := range s {
		name, isBelow := strings.CutPrefix(section.Key, prefix)
		if !isBelow || strings.Contains(name, ".") || seen[name] {
			continue
		}
		seen[name] = true
		t := section.Type
		if inner := s.fields(section.Key + "."); len(inner) > 0 {
			t = reflect.StructOf(append([]reflect.StructField{field("", t)}, inner...))
		}
		fields = append(fields, field(name, t))
	}
	return fields
}

// field returns the field for a key, or for no key one whose own keys are inline.
func field(key string, t reflect.Type) reflect.StructField {
	tag := key + ",omitempty"
	if key == "" {
		tag = ",inline"
	}
	return reflect.StructField{Name: fmt.Sprintf("Key%x", key), Type: t, Tag: reflect.StructTag(fmt.Sprintf("yaml:%q", tag))}
}

// Sections are the analyzers' settings, of the file or of one variant.
// The zero value has none.
type Sections struct{ node *yaml.Node }

func (s Sections) find(key string) *yaml.Node {
	node := s.node
	for name := range strings.SplitSeq(key, ".") {
		if node != nil {
			node = valueOf(node, name)
		}
	}
	return node
}

// Has reports whether a section or key is present, even if it is empty.
func (s Sections) Has(key string) bool { return s.find(key) != nil }

// IsEmpty reports whether there is no section at all.
func (s Sections) IsEmpty() bool { return s.node == nil || len(s.node.Content) == 0 }

// Over returns these sections, and those of others that they lack.
func (s Sections) Over(others Sections) Sections { return Sections{overlay(others.node, s.node)} }

// Get returns a section as the type that it was declared with, or the zero
// value if it is absent.
func Get[T any](s Sections, key string) (value T) {
	if node := s.find(key); node != nil {
		_ = node.Decode(&value) // Parse has decoded it once
	}
	return value
}

// Set writes a value under a key, beside what is there.
func (s *Sections) Set(key string, value any) error {
	var node yaml.Node
	if err := node.Encode(value); err != nil {
		return err
	}
	s.node = overlay(s.node, nest(key, &node))
	return nil
}

// Format returns the text of a file with these settings.
func Format(general General, sections Sections) (string, error) {
	var node yaml.Node
	if err := node.Encode(general); err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(overlay(&node, sections.node))
	return text.String(), err
}

// nest puts a value under a key with dots.
func nest(key string, node *yaml.Node) *yaml.Node {
	for _, name := range slices.Backward(strings.Split(key, ".")) {
		node = mapping(&yaml.Node{Kind: yaml.ScalarNode, Value: name}, node)
	}
	return node
}
