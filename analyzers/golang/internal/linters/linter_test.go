package linters

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
)

var testEnv = Env{Module: "example.com/shop/api/v2", ModuleDir: "api", Base: "api", ConfigDir: ".", Go: "1.24"}

// A wrong name of a flag, for one, shows here.
func TestEveryLinterIsSetUp(t *testing.T) {
	var passes []*analysis.Analyzer
	for _, l := range All {
		instance, err := l.New(golangci.Settings{"no-such-key": 1}, testEnv)
		if err != nil {
			t.Errorf("%s: %v", l.Name, err)
			continue
		}
		if !slices.Contains(golangci.Known(), l.Name) || l.Summary == "" || len(instance.Passes) == 0 || !slices.Equal(instance.Lacking, []string{"no-such-key"}) {
			t.Errorf("%s has %d passes and lacks %v", l.Name, len(instance.Passes), instance.Lacking)
		}
		passes = append(passes, instance.Passes...)
	}
	if err := analysis.Validate(passes); err != nil {
		t.Error(err)
	}
}

func TestBadSettings(t *testing.T) {
	for name, settings := range map[string]golangci.Settings{
		"lll":         {"line-length": "long"},
		"misspell":    {"locale": "FR"},
		"testifylint": {"enable": "no-such-check"},
		"gocritic":    {"settings": map[string]any{"ifElseChain": map[string]any{"minThreshold": "two"}}},
		"revive":      {"rules": []any{map[string]any{"name": "argument-limit", "arguments": []any{"three"}}}},
		"goheader":    {"template": "{{ A }}", "values": map[string]any{"const": map[string]any{"a": "{{ A }}"}}},
	} {
		if _, err := Find(name).New(settings, testEnv); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestGlobalHoldsEachRunsSettings(t *testing.T) {
	var global Global
	var variable int
	var running sync.WaitGroup
	for i := range 200 {
		want := i % 3
		running.Go(func() {
			err := global.Do(strconv.Itoa(want), func() error { variable = want; return nil }, func() error {
				runtime.Gosched()
				if variable != want {
					return fmt.Errorf("a run for %d saw %d", want, variable)
				}
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
}

func TestDepguardLists(t *testing.T) {
	imports := []string{"fmt", "net/http", "net/http/httptest", "golang.org/x/net", "example.com/a"}
	for mode, want := range map[string]string{
		"original": "fmt", "strict": "fmt net/http/httptest", "lax": "fmt net/http/httptest golang.org/x/net example.com/a",
	} {
		list := depguardList{ListMode: mode, Allow: []string{"$gostd", "go", "net/http/httptest$"}, Deny: []struct{ Pkg, Desc string }{{Pkg: "net/http"}}}
		allowed := slices.DeleteFunc(slices.Clone(imports), func(path string) bool {
			ok, _ := list.allows(path)
			return !ok
		})
		if got := strings.Join(allowed, " "); got != want {
			t.Errorf("%s allows %s, want %s", mode, got, want)
		}
	}
	list := depguardList{Files: []string{"${base-path}/inner/**.go", "**/shop/cmd/*.go", "!$test"}}
	if err := list.compile(&testEnv); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"api/inner/a/b.go": true, "cmd/a.go": true, "api/inner/a_test.go": false, "inner/a.go": false} {
		if list.appliesTo(testEnv.absolute(name)) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestChangesTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var lines []string
		for range 1 + random.IntN(30) {
			lines = append(lines, []string{"", "@@ -1", "\\", "-a", "+b", "c", "d", "e", "f", "g", "h"}[random.IntN(11)])
		}
		return "package a\n" + strings.Join(lines, "\n") + strings.Repeat("\n", random.IntN(2))
	}
	for range 500 {
		old, want := text(), text()
		lines := slices.Collect(strings.Lines(old))
		for _, c := range slices.Backward(changesBetween([]byte(old), []byte(want))) {
			lines = slices.Replace(lines, c.from-1, c.to-1, c.text)
		}
		if got := strings.Join(lines, ""); got != want {
			t.Fatalf("%q became %q, want %q", old, got, want)
		}
	}
}

func TestSuggestedName(t *testing.T) {
	for _, path := range []string{"gopkg.in/yaml.v3", "example.com/go-yaml", "example.com/yaml/v2", "yaml"} {
		if got := suggestedName(path); got != "yaml" {
			t.Errorf("%s suggests %s", path, got)
		}
	}
}
