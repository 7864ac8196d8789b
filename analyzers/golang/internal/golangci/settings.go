package golangci

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/go-viper/mapstructure/v2"
	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/internal/text/decode"
)

// Settings are a section of a file, not yet given a type.
type Settings map[string]any

// Decode fills the fields of a struct that the settings name, and returns the
// keys that name none. The key "max-func-lines" names the field MaxFuncLines.
// It is as lenient as golangci-lint: case does not count, "a,b" stands for a
// list, and a number may be quoted.
func (s Settings) Decode(into any) (unknown []string, err error) {
	var metadata mapstructure.Metadata
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: into, Metadata: &metadata, TagName: "key",
		WeaklyTypedInput: true, Squash: true,
		ZeroFields: true, // a list replaces the default, and is not laid over it
		DecodeHook: mapstructure.ComposeDecodeHookFunc(mapstructure.StringToSliceHookFunc(","), mapstructure.TextUnmarshallerHookFunc()),
		MatchName:  SameKey,
	})
	if err != nil {
		return nil, err
	}
	if err := decoder.Decode(tidy(map[string]any(s))); err != nil {
		if first, ok := errors.AsType[*mapstructure.DecodeError](err); ok {
			return nil, fmt.Errorf("%s: %w", spell(first.Name()), first.Unwrap())
		}
		return nil, err
	}
	for _, key := range metadata.Unused {
		unknown = append(unknown, spell(key))
	}
	slices.Sort(unknown)
	return unknown, nil
}

var withoutDashes = strings.NewReplacer("-", "", "_", "", ".", "")

// SameKey reports whether two keys differ at most in case and punctuation.
func SameKey(a, b string) bool {
	return strings.EqualFold(withoutDashes.Replace(a), withoutDashes.Replace(b))
}

// spell turns a path of field names back into keys: "Run.BuildTags" into "run.build-tags".
func spell(fields string) string {
	var key strings.Builder
	for i, r := range fields {
		if 'A' <= r && r <= 'Z' && i > 0 && 'a' <= fields[i-1] && fields[i-1] <= 'z' {
			key.WriteByte('-')
		}
		key.WriteRune(r)
	}
	return strings.ToLower(key.String())
}

// take removes a key and returns its value, or nil.
func (s Settings) take(key string) any {
	for spelled, value := range s {
		if SameKey(spelled, key) {
			delete(s, spelled)
			return value
		}
	}
	return nil
}

func unmarshal(name string, data []byte) (Settings, error) {
	read := yaml.Unmarshal
	switch path.Ext(name) {
	case ".json":
		read = json.Unmarshal
	case ".toml":
		read = toml.Unmarshal
	}
	var document map[string]any
	err := read([]byte(decode.Text(data)), &document)
	return document, err
}

// tidy returns a copy of a value in which the three formats look alike: keys
// are strings, whole numbers are int64, and a key without a value is absent.
func tidy(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return tidyMap(value)
	case map[any]any:
		return tidyMap(value)
	case []any:
		return tidyList(value)
	case []map[string]any:
		return tidyList(value)
	case int:
		return int64(value)
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return int64(value)
		}
	}
	return value
}

func tidyMap[K comparable](m map[K]any) map[string]any {
	tidied := make(map[string]any, len(m))
	for key, value := range m {
		if value != nil {
			tidied[fmt.Sprint(key)] = tidy(value)
		}
	}
	return tidied
}

func tidyList[T any](list []T) []any {
	tidied := make([]any, len(list))
	for i, value := range list {
		tidied[i] = tidy(value)
	}
	return tidied
}

// Keys lists the keys that [Settings.Decode] takes for a struct.
func Keys(settings any) (keys []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeOf(settings)) {
		if field.IsExported() && !field.Anonymous && field.Tag.Get("key") != ",remain" {
			keys = append(keys, cmp.Or(field.Tag.Get("key"), spell(field.Name)))
		}
	}
	return keys
}
