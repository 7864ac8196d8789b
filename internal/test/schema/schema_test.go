package schema

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	generator "github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/builtin"
	"github.com/diffgate/diffgate/internal/config"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

var update = flag.Bool("update", false, "rewrite the schemas")

const module = "github.com/diffgate/diffgate"

func oneOf(values ...string) *generator.Schema {
	schema := &generator.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
	return schema
}

// describedBy returns the doc comments of the types below some folders.
func describedBy(t *testing.T, dirs ...string) *generator.Reflector {
	t.Chdir("../../..")
	reflector := &generator.Reflector{Anonymous: true, ExpandedStruct: true, DoNotReference: true}
	for _, dir := range dirs {
		if err := reflector.AddGoComments(module, dir); err != nil {
			t.Fatal(err)
		}
	}
	return reflector
}

// checkFile holds a schema's file to what the types say, and returns it compiled.
func checkFile(t *testing.T, path string, schema *generator.Schema) *validator.Schema {
	text, err := json.MarshalIndent(schema, "", "  ")
	if text = append(text, '\n'); err == nil && *update {
		err = os.WriteFile(path, text, 0o644)
	}
	if stored, _ := os.ReadFile(path); err != nil || !bytes.Equal(stored, text) {
		t.Fatalf("%s is out of date (%v): run go test ./internal/test/schema -update", path, err)
	}
	compiled, err := validator.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func validate(schema *validator.Schema, text []byte) error {
	value, err := validator.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func TestResultSchema(t *testing.T) {
	reflector := describedBy(t, "diffgate", "internal/judge")
	reflector.AllowAdditionalProperties = true
	reflector.Mapper = func(t reflect.Type) *generator.Schema {
		return map[reflect.Type]*generator.Schema{
			reflect.TypeFor[diffgate.Verdict]():  oneOf("pass", "fail", "error"),
			reflect.TypeFor[diffgate.Severity](): oneOf("error", "warning", "note"),
			reflect.TypeFor[diffgate.FailOn]():   oneOf("error", "warning", "note", "never"),
			reflect.TypeFor[diffgate.State]():    oneOf("new", "existing", "fixed"),
			reflect.TypeFor[diffgate.Source]():   oneOf("commit", "index", "worktree"),
			reflect.TypeFor[diffgate.Side]():     oneOf("base", "head"),
		}[t]
	}
	schema := checkFile(t, "docs/result.schema.json", optional("proven", reflector.Reflect(&diffgate.Result{})))

	const lost = "set -e\nmake | tail\n"
	repo := testkit.NewChange(t, testkit.Files{"a.sh": lost}, testkit.Files{"a.sh": lost + "pytest | tee log\n", "b.sh": "if\n"})
	for _, shard := range []diffgate.Shard{{}, {Index: 1, Count: 2}} {
		result, err := diffgate.Check(t.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", Shard: shard, Analyzers: []*diffgate.Analyzer{ci.New(ci.Options{})}})
		if err != nil {
			t.Fatal(err)
		}
		var text bytes.Buffer
		if err := result.WriteJSON(&text); err != nil {
			t.Fatal(err)
		}
		if err := validate(schema, text.Bytes()); err != nil {
			t.Error(err)
		}
		if spoiled := bytes.ReplaceAll(text.Bytes(), []byte(`"new"`), []byte(`"fresh"`)); shard.Count == 0 && validate(schema, spoiled) == nil {
			t.Error("the schema allows any state")
		}
	}
}

// optional allows results without a field that earlier releases did not write.
func optional(field string, schema *generator.Schema) *generator.Schema {
	if schema == nil {
		return nil
	}
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return name == field })
	for _, property := range schema.Properties.FromOldest() {
		optional(field, property)
	}
	optional(field, schema.Items)
	return schema
}

// relax adds what the parser allows beyond the types: an empty section, a lone
// value for a list, and the values and required keys that tags name.
func relax(schema *generator.Schema, t reflect.Type, tag reflect.StructTag) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var also []*generator.Schema
	if config.IsFreeForm(t) {
		return
	}
	switch t.Kind() {
	case reflect.Slice:
		relax(schema.Items, t.Elem(), tag)
		also = []*generator.Schema{{Type: "null"}, schema.Items}
	case reflect.Map:
		relax(schema.AdditionalProperties, t.Elem(), "")
		also = []*generator.Schema{{Type: "null"}}
	case reflect.Struct:
		fields := config.Fields(t)
		for name, property := range schema.Properties.FromOldest() {
			if relax(property, fields[name].Type, fields[name].Tag); fields[name].Tag.Get("required") != "" {
				schema.Required = append(schema.Required, name)
			}
		}
		also = []*generator.Schema{{Type: "null"}}
	default:
		if values, ok := tag.Lookup("values"); ok {
			schema.Enum = oneOf(strings.Split(values, ",")...).Enum
		}
		return
	}
	strict := *schema
	strict.Version, strict.Description = "", ""
	*schema = generator.Schema{Version: schema.Version, Description: schema.Description, AnyOf: append([]*generator.Schema{&strict}, also...)}
}

func TestConfigSchemaAndTheManualsExamples(t *testing.T) {
	reflector := describedBy(t, "internal/config", "internal/cproject", "analyzers")
	reflector.FieldNameTag, reflector.RequiredFromJSONSchemaTags = "yaml", true
	reflector.Mapper = func(t reflect.Type) *generator.Schema {
		if t == reflect.TypeFor[config.Duration]() || t == reflect.TypeFor[config.Size]() || t == reflect.TypeFor[config.Budget]() {
			return &generator.Schema{Type: "string"}
		}
		if config.IsFreeForm(t) {
			return &generator.Schema{}
		}
		return nil
	}
	reflector.ExpandedStruct = false
	generated := reflector.ReflectFromType(builtin.Schema().Type())
	relax(generated, builtin.Schema().Type(), "")
	schema := checkFile(t, "docs/config.schema.json", generated)

	examples := []string{"fail-on: sometimes", "c: {bild: make}", "rules: [{match: x}]", "go: {tests: perhaps}"}
	wrong := len(examples)
	for _, page := range []string{"configuration", "go", "c", "codechecker", "ci", "other-tools"} {
		text, err := os.ReadFile("docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```yaml\n((?:analyzers|go|c|ci|tools|variants|rules):.*?)```").FindAllSubmatch(text, -1) {
			examples = append(examples, string(block[1]))
		}
	}
	for i, example := range examples {
		var value any
		if err := yaml.Unmarshal([]byte(example), &value); err != nil {
			t.Fatal(err)
		}
		asJSON, _ := json.Marshal(value)
		_, parseErr := builtin.Schema().Parse("example", []byte(example), nil)
		if schemaErr := validate(schema, asJSON); (parseErr != nil) != (i < wrong) || (schemaErr != nil) != (i < wrong) {
			t.Errorf("%s\nthe parser says %v; the schema says %v", example, parseErr, schemaErr)
		}
	}
}
