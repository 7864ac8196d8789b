package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/internal/text/decode"
)

// MaxSize is the size past which a file is refused.
const MaxSize = 1 << 20

// Parse reads the file called name. Each of the settings, "KEY=VALUE" with
// dots in the key, then overrides what the file says.
func (s Schema) Parse(name string, data []byte, settings []string) (*Config, error) {
	fileType := s.Type()
	root, err := parseDocument(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if root, err = (&checker{}).check(root, fileType, key{}); err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	overrides := mapping()
	for _, setting := range settings {
		node, err := parseSetting(setting, fileType)
		if err != nil {
			return nil, fmt.Errorf("--set %s: %w", setting, err)
		}
		overrides = overlay(overrides, node)
	}
	root = overlay(root, overrides)
	config := Config{Sections: Sections{root}, Variants: map[string]Sections{}}
	for variant := range slices.Chunk(cmp.Or(valueOf(root, "variants"), mapping()).Content, 2) {
		// A variant's section lies over the file's, and the settings over both.
		for section := range slices.Chunk(variant[1].Content, 2) {
			key := section[0].Value
			section[1] = overlay(overlay(valueOf(root, key), section[1]), valueOf(overrides, key))
		}
		config.Variants[variant[0].Value] = Sections{variant[1]}
	}
	if err := cmp.Or(root.Decode(reflect.New(fileType).Interface()), root.Decode(&config.General)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &config, nil
}

func parseDocument(data []byte) (*yaml.Node, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is larger than %d MiB: is this the right file?", MaxSize>>20)
	}
	text := decode.Text(data)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, second yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return mapping(), nil
	case err != nil:
		return nil, fmt.Errorf("%s: %s", strings.TrimPrefix(err.Error(), "yaml: "), syntaxRemedy(text, err))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return nil, errors.New(`it holds more than one document: remove the "---" between them`)
	}
	return document.Content[0], nil
}

func syntaxRemedy(text string, err error) string {
	switch {
	case strings.Contains(text, "\n\t"):
		return "YAML is indented with spaces, not tabs"
	case strings.Contains(err.Error(), "anchor") || strings.Contains(err.Error(), "alphabetic"):
		return "put a pattern that starts with * in quotes"
	}
	return "check the indentation and the quotes there"
}

// parseSetting takes a value as text, unless it is a list or a mapping in brackets.
func parseSetting(setting string, fileType reflect.Type) (*yaml.Node, error) {
	path, text, ok := strings.Cut(setting, "=")
	if !ok {
		return nil, errors.New("write it as KEY=VALUE, such as c.build=make")
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		// A shell command may start with a bracket too.
		if parsed, err := parseDocument([]byte(text)); err == nil {
			node = parsed
		}
	}
	node, err := (&checker{}).check(nest(path, node), fileType, key{})
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, at.err
	}
	return node, err
}

func mapping(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: content}
}

func valueOf(node *yaml.Node, name string) *yaml.Node {
	for i := 0; i < len(node.Content); i += 2 {
		if node.Content[i].Value == name {
			return node.Content[i+1]
		}
	}
	return nil
}

// overlay merges mappings key by key; anything else is replaced.
func overlay(under, over *yaml.Node) *yaml.Node {
	if over == nil {
		return under
	}
	if under == nil || under.Kind != yaml.MappingNode || over.Kind != yaml.MappingNode {
		return over
	}
	merged := mapping()
	for pair := range slices.Chunk(under.Content, 2) {
		merged.Content = append(merged.Content, pair[0], overlay(pair[1], valueOf(over, pair[0].Value)))
	}
	for pair := range slices.Chunk(over.Content, 2) {
		if valueOf(under, pair[0].Value) == nil {
			merged.Content = append(merged.Content, pair...)
		}
	}
	return merged
}
