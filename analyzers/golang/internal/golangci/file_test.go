package golangci

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, name, text string) *File {
	t.Helper()
	f, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFind(t *testing.T) {
	present := []string{".golangci.yml", "api/.golangci.yml", "api/.golangci.toml"}
	for dir, want := range map[string]string{".": ".golangci.yml", "tools/gen": ".golangci.yml", "api/v2": "api/.golangci.toml"} {
		if got := Find(dir, func(name string) bool { return slices.Contains(present, name) }); got != want {
			t.Errorf("from %s: %s, want %s", dir, got, want)
		}
	}
	if got := Find("../outside", func(string) bool { return false }); got != "" {
		t.Errorf("found %s", got)
	}
}

func TestFormatsAgree(t *testing.T) {
	for name, text := range map[string]string{
		".golangci.yml":  "\ufeffVersion: 2\r\nrun: {build-tags: 'a,b'}\r\nlinters:\r\n  default: none\r\n  enable: lll\r\n  disable:\r\n  settings: {lll: {Line-Length: '90', width: 1}}\r\n",
		".golangci.json": `{"version": "2", "run": {"build-tags": ["a", "b"]}, "linters": {"default": "none", "enable": ["lll"], "settings": {"lll": {"line-length": 90, "width": 1}}}}`,
		".golangci.toml": "version = '2'\nrun.build-tags = ['a,b']\n[linters]\ndefault = 'none'\nenable = ['lll']\n[linters.settings.lll]\nline-length = 90\nwidth = 1\n",
	} {
		f := parse(t, name, text)
		settings := struct{ LineLength, TabWidth int }{120, 4}
		unknown, err := f.Settings["lll"].Decode(&settings)
		if got := fmt.Sprint(f.V1, f.Linters, f.Tags, settings, unknown, err); got != "false [lll] [a b] {90 4} [width] <nil>" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestLinterSets(t *testing.T) {
	for text, want := range map[string]string{
		"version: 2": "errcheck govet ineffassign staticcheck unused",
		"version: 2\nlinters: {enable: [lll, gosec], disable: [unused, gosec]}\nformatters: {enable: [gci]}": "errcheck gci govet ineffassign lll staticcheck",

		"": "errcheck gosimple govet ineffassign staticcheck unused",
		"linters: {disable-all: true, enable: [megacheck, gas, vet, typecheck, golint]}": "gosec gosimple govet staticcheck unused",
		"linters: {presets: [unused, sql], disable: [rowserrcheck]}":                     "ineffassign sqlclosecheck unparam unused",
		"linters: {fast: true, enable: [gosec, gofmt]}":                                  "gofmt gosec ineffassign",
	} {
		if got := strings.Join(parse(t, ".golangci.yml", text).Linters, " "); got != want {
			t.Errorf("%q enables %s, want %s", text, got, want)
		}
	}
	all := parse(t, ".golangci.yml", "version: 2\nlinters: {default: all, settings: {custom: {pricecheck: {type: module}}}}")
	if !all.Enables("pricecheck") || !all.Enables("modernize") || all.Enables("gofmt") {
		t.Errorf("all: %v", all.Linters)
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"version: 3":                               `version "3"`,
		"linters: [":                               "line 1",
		"run: {tests: sometimes}":                  "run.tests",
		"run: {go: latest}":                        "run.go",
		"linters: {presets: [tidy]}":               `"tidy"`,
		"issues: {exclude: ['(']}":                 "issues.exclude[0]",
		"version: 2\nlinters: {default: none}":     "no linter",
		"version: 2\nlinters: {default: some}":     "linters.default",
		"version: 2\nlinters: {enable: [gofumpt]}": "formatters.enable",

		"version: 2\nlinters: {exclusions: {rules: [{path: a}]}}":                          "at least 2",
		"version: 2\nlinters: {exclusions: {rules: [{path: a, path-except: b, text: c}]}}": "both",
	} {
		if _, err := Parse("ci/.golangci.yml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "ci/.golangci.yml: ") {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestExcludes(t *testing.T) {
	errcheck := func(name string) Issue {
		return Issue{Path: "api/a.go", Linter: "errcheck", Text: "Error return value of `" + name + "` is not checked"}
	}
	at := func(path string) Issue { return Issue{Path: path, Linter: "govet"} }
	revive := func(text string) Issue { return Issue{Path: "api/a.go", Linter: "revive", Text: text} }
	for _, c := range []struct {
		text          string
		dropped, kept Issue
	}{
		{"", errcheck("os.Stderr.Write"), errcheck("os.Chdir")},
		{"", at("api/x/examples/y/a.go"), at("api/examples.go")},
		{"issues: {exclude-dirs: [^old$]}", at("api/old/a.go"), at("api/old/new/a.go")}, // from the module's folder
		{"issues: {include: [EXC0012]}", revive("package-comments: should have a package comment"), revive("exported: exported type T should have comment or be unexported")},
		{"issues: {exclude: [CHDIR], exclude-use-default: false}", errcheck("os.Chdir"), errcheck("f.Close")},
		{"issues: {exclude: [Chdir, MKDIR], exclude-case-sensitive: true}", errcheck("os.Chdir"), errcheck("os.Mkdir")},
		{"issues: {exclude: ['func `f` is']}", Issue{Path: "api/a.go", Linter: "unused", Text: "func f is unused"}, errcheck("f")},

		{"version: 2\nlinters: {exclusions: {paths: [^api/old]}}", at("api/old/a.go"), errcheck("f.Close")},
		{"version: 2\nrun: {relative-path-mode: gomod}\nlinters: {exclusions: {paths-except: [^new/]}}", at("api/a.go"), at("api/new/a.go")},
		{"version: 2\nformatters: {exclusions: {paths: [old]}}", Issue{Path: "api/old.go", Linter: "gci"}, at("api/old.go")},
		{"version: 2\nlinters: {exclusions: {rules: [{linters: [lll], source: ^//}]}}", Issue{Path: "a.go", Linter: "lll", Source: "// a"}, Issue{Path: "a.go", Linter: "lll", Source: "a // a"}},
	} {
		if f := parse(t, ".golangci.yml", c.text); !f.Excludes("api", c.dropped) || f.Excludes("api", c.kept) {
			t.Errorf("%q should drop %+v and keep %+v", c.text, c.dropped, c.kept)
		}
	}
}

func TestGenerated(t *testing.T) {
	texts := []string{"// Code generated by x. DO NOT EDIT.\n\npackage a", "/* Do not edit. */\npackage a", "package a\n\nconst A = 1 // do not edit"}
	for mode, want := range map[string][]bool{"strict": {true, false, false}, "lax": {true, true, false}, "disable": {false, false, false}} {
		f := parse(t, ".golangci.yml", "version: 2\nlinters: {exclusions: {generated: "+mode+"}}")
		for i, text := range texts {
			if generated, dropped := f.Generated([]byte(text)); dropped != want[i] || generated != (i < 2) {
				t.Errorf("%s, %q: generated %t, dropped %t", mode, text, generated, dropped)
			}
		}
	}
}

func TestOldSettings(t *testing.T) {
	f := parse(t, ".golangci.yml", "linters-settings: {misspell: {ignore-words: [colour]}, goconst: {ignore-strings: 'a{1,2}'}, usetesting: {context-todo: false}}")
	got := []any{f.Settings["misspell"]["ignore-rules"], f.Settings["goconst"]["ignore-string-values"], f.Settings["usetesting"]["context-background"], f.Settings["usetesting"]["context-todo"]}
	if diff := cmp.Diff([]any{[]any{"colour"}, []any{"a{1,2}"}, true, false}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: 2\nlinters: {settings: {lll: ~}, exclusions: {presets: [legacy], rules: [{path: a, text: b}]}}", uint8(3))
	f.Add("linters-settings: {gci: {local-prefixes: a}, funlen: {ignore-comments: [1]}, 1: {2: 3}}", uint8(3))
	f.Add(`{"issues": {"exclude-rules": [null]}}`, uint8(0))
	f.Add("[[issues.exclude-rules]]\npath = 'a'\nlinters = 'b'", uint8(1))
	f.Fuzz(func(t *testing.T, text string, format uint8) {
		if file, err := Parse(fileNames[int(format)%len(fileNames)], []byte(text)); err == nil {
			file.Excludes(".", Issue{Path: "a.go", Linter: "unparam", Text: text})
			if len(file.Linters) == 0 || !slices.IsSorted(file.Linters) {
				t.Errorf("linters: %v", file.Linters)
			}
		}
	})
}
