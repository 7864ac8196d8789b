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

func parse(t *testing.T, text string, settings ...string) *config.Config {
	t.Helper()
	c, err := config.Parse("f.yml", []byte(text), settings)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestSample(t *testing.T) {
	c := parse(t, sample)
	policy := c.Policy()
	if c.C.Compiler == nil || c.C.ClangTidy != nil || policy.Exclude[0] != "third_party/**" || policy.Overrides[0].Severity != "off" || c.TimeLimit().Seconds() != 90 {
		t.Errorf("got %+v and %+v", c, policy)
	}
	cuda, windows := c.Variants["cuda"], c.Variants["windows"]
	if cuda.Go != nil || cuda.C.Build != "make cuda" || cuda.C.Compiler == nil || !cuda.C.Cppcheck.WholeProgram || len(cuda.C.Cppcheck.Args) != 1 || c.C.Cppcheck.WholeProgram {
		t.Errorf("cuda is %+v", cuda.C)
	}
	if windows.Go.GOOS != "windows" || len(windows.Go.Tags) != 1 {
		t.Errorf("windows is %+v", windows.Go)
	}
}

func TestSavedFormsAgree(t *testing.T) {
	var utf16 strings.Builder
	for _, r := range "\uFEFF" + sample {
		utf16.Write([]byte{byte(r), byte(r >> 8)})
	}
	for _, text := range []string{strings.ReplaceAll(sample, "\n", "\r\n"), "\uFEFF" + sample, "# caf\xe9\n" + sample, "---\n" + sample + "---\n", utf16.String()} {
		if diff := cmp.Diff(parse(t, sample), parse(t, text)); diff != "" {
			t.Errorf("%.20q: %s", text, diff)
		}
	}
}

func TestSettingsOverride(t *testing.T) {
	c := parse(t, sample, "c.build=[ -f x ] && make: all # y", "c.codechecker.ctu=true", "go.tags=[a, b]", "c.clang-tidy=")
	if c.C.Build != "[ -f x ] && make: all # y" || c.Variants["cuda"].C.Build != c.C.Build || !c.C.CodeChecker.CTU || len(c.Go.Tags) != 2 || c.C.ClangTidy == nil {
		t.Errorf("got %+v and %+v", c.C, c.Go)
	}
	if _, err := config.Parse("f.yml", nil, []string{"c.bild=x"}); err == nil || !strings.Contains(err.Error(), `--set c.bild=x: unknown key "c.bild": did you mean "build"?`) {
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
		if _, err := config.Parse("f.yml", []byte(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, "c.build=make")
	f.Add("variants: &v {a: *v}", "rules=[{}]")
	f.Fuzz(func(t *testing.T, text, setting string) {
		if c, err := config.Parse("f.yml", []byte(text), []string{setting}); (c == nil) == (err == nil) {
			t.Errorf("got %v and %v", c, err)
		}
	})
}
