package ci_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// A line that ends in "#@rule" is where that rule must report.
var mark = regexp.MustCompile(` #@(\S+)$`)

// unmark takes the marks out of files and returns the findings that they ask for.
func unmark(files testkit.Files) (clean testkit.Files, want []string) {
	clean = testkit.Files{}
	for name, contents := range files {
		lines := strings.Split(contents, "\n")
		for i, line := range lines {
			if match := mark.FindStringSubmatch(line); match != nil {
				lines[i] = strings.TrimSuffix(line, match[0])
				want = append(want, fmt.Sprintf("%s:%d %s", name, i+1, match[1]))
			}
		}
		clean[name] = strings.Join(lines, "\n")
	}
	slices.Sort(want)
	return clean, want
}

func check(t *testing.T, options ci.Options, repo *testkit.Repo, cacheDir string) *diffgate.Result {
	t.Helper()
	result, err := diffgate.Check(t.Context(), diffgate.Options{
		Dir: repo.Dir, Base: "main", CacheDir: cacheDir, Analyzers: []*diffgate.Analyzer{ci.New(options)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// checkChange compares the new findings of a change with the marks in head.
func checkChange(t *testing.T, options ci.Options, base, head testkit.Files) *diffgate.Result {
	t.Helper()
	head, want := unmark(head)
	result := check(t, options, testkit.NewChange(t, base, head), t.TempDir())
	compare(t, result, want)
	return result
}

func compare(t *testing.T, result *diffgate.Result, want []string) {
	t.Helper()
	var got []string
	for _, f := range result.Findings {
		if f.State == diffgate.StateNew {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Rule))
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("new findings (-want +got):\n%s", diff)
	}
	if result.Verdict == diffgate.VerdictError {
		t.Errorf("problems: %+v", result.Problems)
	}
}

func archives(t testing.TB) map[string]testkit.Files {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	all := map[string]testkit.Files{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := testkit.Files{}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		all[filepath.Base(path)] = files
	}
	return all
}

func allArchives(t *testing.T) (testkit.Files, []string) {
	files := testkit.Files{}
	for _, archive := range archives(t) {
		maps.Copy(files, archive)
	}
	return unmark(files)
}

func TestFindings(t *testing.T) {
	for name, files := range archives(t) {
		t.Run(name, func(t *testing.T) { checkChange(t, ci.Options{}, nil, files) })
	}
}

func TestEncodings(t *testing.T) {
	files, want := allArchives(t)
	for name, encode := range map[string]func(string) string{
		"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"Latin-1":      func(s string) string { return strings.NewReplacer("é", "\xe9", "ü", "\xfc").Replace(s) },
		"no last line": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16": func(s string) string {
			data := []byte{0xff, 0xfe}
			for _, unit := range utf16.Encode([]rune(s)) {
				data = append(data, byte(unit), byte(unit>>8))
			}
			return string(data)
		},
	} {
		t.Run(name, func(t *testing.T) {
			encoded := testkit.Files{}
			for path, contents := range files {
				encoded[path] = encode(contents)
				if !strings.HasSuffix(path, "ml") && !strings.HasSuffix(path, "file") { // CRLF does break a script
					encoded[path] = strings.ReplaceAll(encoded[path], "\r\n", "\n")
				}
			}
			compare(t, check(t, ci.Options{}, testkit.NewChange(t, nil, encoded), t.TempDir()), want)
		})
	}
}

func TestShiftedLinesChangeNothing(t *testing.T) {
	base, want := allArchives(t)
	head := testkit.Files{}
	for path, contents := range base {
		first, rest, _ := strings.Cut(contents, "\n")
		head[path] = first + "\n\n# a comment\n" + rest
	}
	result := checkChange(t, ci.Options{}, base, head)
	if got := result.Count(diffgate.StateExisting); got != len(want) {
		t.Errorf("%d existing findings, want %d", got, len(want))
	}
	for _, f := range result.Findings {
		if regexp.MustCompile(`line:? ?\d|` + regexp.QuoteMeta(filepath.Dir(filepath.Dir(t.TempDir()))+"/")).MatchString(f.Message) {
			t.Errorf("%s: the message names a line or a folder: %s", f.Position(), f.Message)
		}
	}
}

func TestExamples(t *testing.T) {
	analyzer := ci.New(ci.Options{})
	rules, err := analyzer.Rules(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	base, files, want := testkit.Files{}, testkit.Files{}, map[string][]string{}
	for _, rule := range rules {
		if rule.Summary == "" || !cmp.Equal(analyzer.Describe(rule.ID), rule) {
			t.Errorf("%s is not described", rule.ID)
		}
		if rule.URL == "" { // it is one of ours
			name := map[string]string{"sh": "%s-%s.sh", "yaml": ".github/workflows/%s-%s.yml"}[rule.Language]
			bad, good := fmt.Sprintf(name, rule.ID, "bad"), fmt.Sprintf(name, rule.ID, "good")
			base[bad], files[bad], files[good] = rule.Good, rule.Bad, rule.Good
			want[bad] = []string{rule.ID + " " + string(rule.Severity)}
		}
	}
	got := map[string][]string{}
	for _, f := range check(t, ci.Options{}, testkit.NewChange(t, base, files), t.TempDir()).Findings {
		got[f.Path] = append(got[f.Path], f.Rule+" "+string(f.Severity))
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("findings in the examples (-want +got):\n%s", diff)
	}
}

func TestFunctionNames(t *testing.T) {
	result := checkChange(t, ci.Options{}, nil, testkit.Files{
		".github/workflows/a.yml": workflow("- name: Test\n        run: make ${{ matrix.a }} #@expression",
			"- run: make | tee log #@lost-exit-status"),
		"a.sh": "build() { make | tee log; } #@lost-exit-status\n",
	})
	var got []string
	for _, f := range result.Findings {
		got = append(got, f.Function)
	}
	if want := []string{"job / Test", "job", "build"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func workflow(steps ...string) string {
	return "on: push\njobs:\n  job:\n    runs-on: ubuntu-latest\n    steps:\n      " + strings.Join(steps, "\n      ") + "\n"
}
