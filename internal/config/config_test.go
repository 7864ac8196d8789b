package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/config"
)

const sample = `analyzers: [go, codechecker, ci]
fail-on: warning
on-failure: new
exclude: third_party/**
timeout: 90s
rules:
  - {match: "cppcheck/unusedVariable", severity: off}
  - {match: "go/errcheck", paths: ["**/*_test.go"], severity: note}
go: {tags: [integration]}
c:
  build: make
  compiler:
  cppcheck: &checks {args: ["--library=posix"]}
variants:
  cuda:
    c: {build: make cuda, cppcheck: {<<: *checks, whole-program: true}}
  windows:
    go: {goos: windows}
`

type (
	goOptions struct {
		GOOS string   `yaml:"goos"`
		Tags []string `yaml:"tags"`
	}
	cOptions struct {
		Build string `yaml:"build"`
	}
	toolOptions struct {
		Args         []string `yaml:"args"`
		WholeProgram bool     `yaml:"whole-program"`
		CTU          bool     `yaml:"ctu"`
	}
)

var schema = config.Schema{
	config.SectionOf[goOptions]("go"), config.SectionOf[cOptions]("c"),
	config.SectionOf[toolOptions]("c.cppcheck"), config.SectionOf[toolOptions]("c.codechecker"),
	config.SectionOf[struct{}]("c.compiler"), config.SectionOf[struct{}]("c.clang-tidy"),
}

func parse(t *testing.T, text string, settings ...string) *config.Config {
	t.Helper()
	c, err := schema.Parse("f.yml", []byte(text), settings)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestSample(t *testing.T) {
	c := parse(t, sample)
	policy := c.Policy()
	if !c.Sections.Has("c.compiler") || c.Sections.Has("c.clang-tidy") || policy.Exclude[0] != "third_party/**" || policy.Overrides[0].Severity != "off" || c.TimeLimit().Seconds() != 90 {
		t.Errorf("got %+v and %+v", c, policy)
	}
	cuda, windows := c.Variants["cuda"], c.Variants["windows"]
	cppcheck := config.Get[toolOptions](cuda, "c.cppcheck")
	if cuda.Has("go") || config.Get[cOptions](cuda, "c").Build != "make cuda" || !cuda.Has("c.compiler") ||
		!cppcheck.WholeProgram || len(cppcheck.Args) != 1 || config.Get[toolOptions](c.Sections, "c.cppcheck").WholeProgram {
		t.Errorf("cuda is %+v", cppcheck)
	}
	if got := config.Get[goOptions](windows, "go"); got.GOOS != "windows" || len(got.Tags) != 1 {
		t.Errorf("windows is %+v", got)
	}
}

func TestSavedFormsAgree(t *testing.T) {
	written := func(c *config.Config) string {
		text, err := config.Format(c.General, c.Variants["cuda"])
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var utf16 strings.Builder
	for _, r := range "\uFEFF" + sample {
		utf16.Write([]byte{byte(r), byte(r >> 8)})
	}
	for _, text := range []string{strings.ReplaceAll(sample, "\n", "\r\n"), "\uFEFF" + sample, "# caf\xe9\n" + sample, "---\n" + sample + "---\n", utf16.String()} {
		if diff := cmp.Diff(written(parse(t, sample)), written(parse(t, text))); diff != "" {
			t.Errorf("%.20q: %s", text, diff)
		}
	}
}

func TestSettingsOverride(t *testing.T) {
	c := parse(t, sample, "c.build=[ -f x ] && make: all # y", "c.codechecker.ctu=true", "go.tags=[a, b]", "c.clang-tidy=")
	build, tags := config.Get[cOptions](c.Sections, "c").Build, config.Get[goOptions](c.Sections, "go").Tags
	if build != "[ -f x ] && make: all # y" || config.Get[cOptions](c.Variants["cuda"], "c").Build != build ||
		!config.Get[toolOptions](c.Sections, "c.codechecker").CTU || len(tags) != 2 || !c.Sections.Has("c.clang-tidy") {
		t.Errorf("got %q and %q", build, tags)
	}
	if _, err := schema.Parse("f.yml", nil, []string{"c.bild=x"}); err == nil || !strings.Contains(err.Error(), `--set c.bild=x: unknown key "c.bild": did you mean "build"?`) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"\nfail_on: note":                         `f.yml:2: unknown key "fail_on": did you mean "fail-on"?`,
		"c:\n  cppcheck:\n    arg: [x]":           `f.yml:3: unknown key "c.cppcheck.arg": did you mean "args"?`,
		"cppcheck: {}":                            `it belongs under "c"`,
		"variants: {a: {fail-on: note}}":          `unknown key "variants.a.fail-on"`,
		"fail-on: warn":                           `f.yml:1: fail-on must be one of error, warning, note, never, not "warn"`,
		"fail-on: note\nfail-on: never":           `f.yml:2: the key "fail-on" is given twice`,
		"rules:\n- {match: x}":                    `f.yml:2: an entry of rules lacks the key "severity"`,
		"exclude: ['a[']":                         `exclude must be a pattern`,
		"exclude: [*.c]":                          `in quotes`,
		"c: {codechecker: {ctu: perhaps}}":        `must be true or false, not "perhaps"`,
		"go: [a]":                                 `go must be keys and values, not a list`,
		"timeout: 5":                              `a time such as 90s`,
		"c:\n\tbuild: make":                       `spaces, not tabs`,
		"go: {}\n---\nc: {}":                      `more than one document`,
		"c: &c {<<: *c}":                          `includes itself`,
		"just words":                              `the file must be keys and values`,
		strings.Repeat("#", config.MaxSize) + "#": `larger than 1 MiB`,
	} {
		if _, err := schema.Parse("f.yml", []byte(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, "c.build=make")
	f.Add("variants: &v {a: *v}", "rules=[{}]")
	f.Fuzz(func(t *testing.T, text, setting string) {
		if c, err := schema.Parse("f.yml", []byte(text), []string{setting}); (c == nil) == (err == nil) {
			t.Errorf("got %v and %v", c, err)
		}
	})
}
