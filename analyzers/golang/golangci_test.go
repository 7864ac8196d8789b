//nolint:misspell // the typos are what the tests look for
package golang

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// v2 returns a configuration with these linters alone, and further lines.
func v2(enable string, more ...string) string {
	return "version: 2\nlinters:\n  default: none\n  enable: [" + enable + "]\n" + strings.Join(more, "\n") + "\n"
}

// wantUnder is like wantMarked, under a .golangci.yml.
func wantUnder(t *testing.T, options Options, config, text string) *diffgate.Result {
	t.Helper()
	var want []string
	for i, line := range strings.Split(text, "\n") {
		if _, rules, ok := strings.Cut(line, "// want "); ok {
			for rule := range strings.FieldsSeq(rules) {
				want = append(want, fmt.Sprintf("a.go:%d %s", i+1, rule))
			}
		}
	}
	g := newGate(t, files{".golangci.yml": config}, files{"a.go": text})
	g.options = options
	return g.wantNew(want...)
}

func wantNotice(t *testing.T, result *diffgate.Result, pattern string) {
	t.Helper()
	if !slices.ContainsFunc(result.Notices, regexp.MustCompile(pattern).MatchString) {
		t.Errorf("no notice matches %q: %q", pattern, result.Notices)
	}
}

func TestWhichConfigurationApplies(t *testing.T) {
	const text = "package a\n\n// Same is what we recieve.\nfunc Same(n int) int {\n\tn = n\n\treturn int(n)\n}\n"
	g := newGate(t, files{".golangci.yml": v2("misspell"), "ci/lint.yml": v2("unconvert")}, files{"a.go": text})
	const typo, assignment, conversion = "a.go:3 misspell", "a.go:5 assign", "a.go:6 unconvert"
	for _, c := range []struct {
		options Options
		want    []string
	}{
		{Options{}, []string{typo}},
		{Options{Golangci: GolangciOff}, []string{assignment}},
		{Options{Golangci: "./ci/lint.yml"}, []string{conversion}},
		{Options{Enable: []string{"unconvert"}}, []string{assignment, conversion}},
		{Options{AlsoEnable: []string{"unconvert"}}, []string{typo, conversion}},
		{Options{Golangci: GolangciOn, Enable: []string{"assign"}, Disable: []string{"misspell"}}, []string{assignment}},
		{Options{Settings: map[string]any{"misspell": map[string]any{"ignore-rules": []any{"recieve"}}}}, nil},
	} {
		g.options = c.options
		g.wantNew(c.want...)
	}
	g.options = Options{Disable: []string{"SA4*"}}
	wantNotice(t, g.check(), `\.golangci\.yml is not read`)
}

func TestOneCheckOfALinter(t *testing.T) {
	wantMarked(t, Options{Enable: []string{"revive/bare-return"}}, "package a\n\nfunc F() (n int) {\n\tn += 1\n\treturn // want revive/bare-return\n}\n")
}

// Upstream keeps these settings in package variables.
func TestSettingsOfEachModule(t *testing.T) {
	const text = `package a

import long "example.com/dep"

func Sayf(string, ...any) {}

func F() {
	var new, real int
	Sayf("%s", new+real+long.N)
}
`
	tree, head := files{"dep/go.mod": "module example.com/dep\n", "dep/a.go": "package dep\n\nconst N = 1\n"}, files{}
	for name, settings := range map[string]string{
		"one": "{predeclared: {ignore: [new, real]}, importas: {alias: [{pkg: example.com/dep, alias: dep1}]}}",
		"two": "{govet: {settings: {printf: {funcs: [Sayf]}}}, gomodguard: {blocked: {local-replace-directives: true}}, predeclared: {ignore: real}}",
	} {
		tree[name+"/go.mod"] = "module example.com/" + name + "\n\ngo 1.24\n\nrequire example.com/dep v0.0.0\n\nreplace example.com/dep => ../dep\n"
		tree[name+"/.golangci.yml"] = v2("gomodguard, govet, importas, predeclared", "  settings: "+settings)
		head[name+"/a.go"] = text
	}
	newGate(t, tree, head).wantNew("one/a.go:3 importas", "two/a.go:3 gomodguard", "two/a.go:8 predeclared", "two/a.go:9 printf")
}

func TestNolintAsGolangciReadsIt(t *testing.T) {
	wantUnder(t, Options{}, v2("errcheck, misspell, nolintlint"), `package a

var Do func() error

func Lines() {
	Do()     //nolint
	Do()     //nolint:errcheck,gosec // gosec is off
	Do()     //nolint:errcheck because // want errcheck nolintlint
	Do()     //nolint:errcheck,misspell // want nolintlint
	Do()     // nolint:errcheck // want nolintlint
	_ = Do() //nolint // want nolintlint
	_ = Do() //nolint:errcheck,nolintlint
	//lint:ignore errcheck counts for staticcheck only
	Do() // want errcheck
}

//nolint:errcheck // want nolintlint
func Twice() {
	Do() //nolint:errcheck
}
`)
}

func TestExclusionsMatchGolangciWording(t *testing.T) {
	config := v2("errcheck, govet, staticcheck", `  settings:
    errcheck: {check-blank: true, check-type-assertions: true}
    govet: {enable: [fieldalignment]}
    staticcheck: {checks: [SA*]}
  exclusions:
    rules:
      - {linters: [errcheck], text: "^Error return value of .t\\.Save. is not checked$"}
      - {linters: [govet], text: "^fieldalignment: struct with 16 pointer bytes could be 8$"}
      - {linters: [staticcheck], text: "^SA1019: legacy\\.Old is deprecated"}
severity:
  default: info
  rules: [{linters: [staticcheck], severity: error}]`)
	g := newGate(t, files{".golangci.yml": config, "old/a.go": "package old\n\n// Deprecated: no.\nconst Old, Older = 1, 2\n"}, files{"a.go": `package a

import legacy "example.com/shop/old"

type T struct {
	N int
	E *int
}

func (t *T) Save() error { return nil }

func F(t, u *T, v any, errs chan error) int {
	t.Save()
	_ = u.Save()
	_ = <-errs
	n := v.(int) + legacy.Old
	return n + legacy.Older
}
`})
	result := g.wantNew("a.go:14 errcheck", "a.go:16 errcheck", "a.go:17 SA1019")
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprint(f.Linter, " ", f.Severity, " ", f.Subject))
	}
	if diff := cmp.Diff([]string{"errcheck warning u.Save", "errcheck warning ", "staticcheck error example.com/shop/old.Older"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestVersion1HasThreeStaticchecks(t *testing.T) {
	wantUnder(t, Options{}, "linters: {disable-all: true, enable: [gosimple]}", `package a

func Is(a, b bool, u uint) bool {
	a = a == true //nolint:staticcheck // want S1002
	b = b == true //nolint:megacheck
	return a || b || u < 0
}
`)
}

func TestMeasurementsStayOld(t *testing.T) {
	branches := func(name string, n int) string {
		return "\nfunc " + name + "(n int) int {\n" + strings.Repeat("\tif n > 1 {\n\t\tn--\n\t}\n", n) + "\treturn n\n}\n"
	}
	newGate(t,
		files{".golangci.yml": v2("gocyclo", "  settings: {gocyclo: {min-complexity: 2}}"), "a.go": "package a\n" + branches("Small", 1) + branches("Large", 3)},
		files{"a.go": "package a\n" + branches("Small", 2) + branches("Large", 5)},
	).wantNew("a.go:3 gocyclo")
}

// The folder on disk is the head's, where the twin that excuses the parameter is gone.
func TestLintersReadTheirOwnSide(t *testing.T) {
	const body = "package a\n\nfunc half(n, spare int) int {\n\tif n > 0 {\n\t\treturn n / 2\n\t}\n\treturn n\n}\n\nfunc F(a, b int) int { return half(a, b) }\n"
	g := newGate(t,
		files{".golangci.yml": v2("unparam"), "a.go": "//go:build !other\n\n" + body, "b.go": "//go:build other\n\n" + body},
		files{"b.go": "//go:build other\n\npackage a\n"})
	g.wantNew("a.go:5 unparam")
}

func TestLineEndsAreNoFormatting(t *testing.T) {
	text := "\ufeff" + strings.ReplaceAll("// Package a is small.\npackage a\n\nconst A  = 1\n", "\n", "\r\n")
	newGate(t, files{".golangci.yml": v2("lll, revive", "formatters: {enable: [gofumpt]}", "issues: {new: true}")}, files{"a.go": text}).
		wantNew("a.go:4 gofumpt", "a.go:4 revive/exported")
}

func TestWhatIsLackingIsNamed(t *testing.T) {
	config := v2("pricecheck, misspell, nolintlint", "  settings: {misspell: {dialect: x}}")
	const text = "package a\n\nconst A = 1 //nolint\nconst B = 1 //nolint:pricecheck\n"
	result := wantUnder(t, Options{}, config, text)
	wantNotice(t, result, `those of \.golangci\.yml`)
	wantNotice(t, result, `did not run.*pricecheck`)
	wantNotice(t, result, `misspell\.dialect`)

	g := newGate(t, files{".golangci.yml": config}, files{"a.go": "package a\n"})
	g.extra = []*analysis.Analyzer{{Name: "pricecheck", Doc: "a plugin", Run: func(pass *analysis.Pass) (any, error) {
		pass.Reportf(pass.Files[0].Package, "no price")
		return nil, nil
	}}}
	if result = g.wantNew("a.go:1 pricecheck"); strings.Contains(fmt.Sprint(result.Notices), "pricecheck") {
		t.Errorf("an extra pass does not stand in for the plugin: %q", result.Notices)
	}
}

func TestGolangciRunsWhatIsLacking(t *testing.T) {
	testkit.Need(t, "golangci-lint")
	long := func(name string) string {
		return "package a\n\nfunc " + name + "(first int, second int, third int, fourth int) {}\n"
	}
	config := v2("misspell", "formatters: {enable: [golines], settings: {golines: {max-len: 40}}}", "output: {formats: {checkstyle: {path: report.xml}}}")
	g := newGate(t, files{".golangci.yml": config, "old.go": long("Old")}, files{"new.go": long("New") + "\n// recieve\n"})
	g.options.GolangciCommand = "golangci-lint"
	if got := inState(g.wantNew("new.go:3 golines", "new.go:5 misspell"), diffgate.StateExisting); !slices.Equal(got, []string{"old.go:3 golines"}) {
		t.Errorf("existing: %v", got)
	}

	g.Commit(files{".golangci.yml": v2("pricecheck")})
	if result := g.check(); result.Verdict != diffgate.VerdictError || !strings.Contains(fmt.Sprint(result.Problems), "pricecheck") {
		t.Errorf("a linter that golangci-lint lacks too gives %s: %+v", result.Verdict, result.Problems)
	}
}

func TestFixesMendTheirImports(t *testing.T) {
	for imports, want := range map[string]string{
		`import "fmt"`: `import "strconv"`,
		"import (\n\t\"fmt\"\n\t_ \"os\"\n\t_ \"unsafe\"\n)": "import (\n\t_ \"os\"\n\t\"strconv\"\n\t_ \"unsafe\"\n)",
	} {
		file := func(imports, call string) string {
			return "package a\n\n" + imports + "\n\nfunc F(n int) string { return " + call + " }\n"
		}
		text := file(imports, "fmt.Sprint(n)")
		result := newGate(t, files{".golangci.yml": v2("perfsprint")}, files{"a.go": text}).check()
		if len(result.Findings) != 1 || len(result.Findings[0].Fixes) != 1 {
			t.Fatalf("findings: %+v", result.Findings)
		}
		lines := strings.SplitAfter(text, "\n")
		offset := func(line, column int) int { return len(strings.Join(lines[:line-1], "")) + column - 1 }
		for _, edit := range slices.Backward(result.Findings[0].Fixes[0].Edits) {
			text = text[:offset(edit.Line, edit.Column)] + edit.Text + text[offset(edit.EndLine, edit.EndColumn):]
		}
		if diff := cmp.Diff(file(want, "strconv.Itoa(n)"), text); diff != "" {
			t.Error(diff)
		}
	}
}

func TestReviveReadsItsOwnCommentsInEveryFile(t *testing.T) {
	head := files{"a.go": "package a\n\nvar Count int = 0\n"}
	for i := range 20 {
		head[fmt.Sprintf("b%d.go", i)] = fmt.Sprintf("package a\n\nvar Count%d int = 0 //revive:disable-line:var-declaration\n", i)
	}
	config := v2("revive", "  settings: {revive: {rules: [{name: var-declaration}]}}")
	newGate(t, files{".golangci.yml": config}, head).wantNew("a.go:3 revive/var-declaration")
}

func TestOldFormattingHidesNoNew(t *testing.T) {
	newGate(t,
		files{".golangci.yml": v2("lll", "formatters: {enable: [gofmt]}"), "a.go": "package a\n\nfunc H() {}\n\nvar B  = 2\n"},
		files{"a.go": "package a\n\nfunc H()  {}\n\nvar B  = 2\n"},
	).wantNew("a.go:3 gofmt")
}

func TestInlineInTests(t *testing.T) {
	const declares = "\n\nfunc New(n int) int { return n }\n\n//go:fix inline\nfunc Old(n int) int { return New(n) }\n"
	newGate(t,
		files{".golangci.yml": v2("govet"), "old/old.go": "package old" + declares, "a.go": "package a" + declares},
		files{"a_test.go": "package a\n\nimport \"example.com/shop/old\"\n\nvar Own = Old(1)\nvar Other = old.Old(1)\n"},
	).wantNew("a_test.go:6 inline")
}
