package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"mvdan.cc/sh/v3/shell"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

var newMark = regexp.MustCompile(`(?m)[ \t]*(//|#)@new$`)

// A scenario is a file of testdata/cases, whose README gives the format.
type scenario struct {
	*testing.T
	headers  map[string]string
	sections map[string]string
	scratch  string
}

func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/cases/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			s := &scenario{T: t, headers: map[string]string{"args": "--base main"}, sections: map[string]string{}, scratch: t.TempDir()}
			for line := range strings.Lines(string(archive.Comment)) {
				name, value, _ := strings.Cut(line, ":")
				s.headers[name] = strings.TrimSpace(value)
			}
			for _, file := range archive.Files {
				s.sections[file.Name] = string(file.Data)
			}
			if program, ok := map[string]string{"cppcheck": "cppcheck", "codechecker": "CodeChecker"}[s.headers["analyzers"]]; ok {
				testkit.Need(t, program)
			}
			s.lay()
			s.judge()
			s.judge() // from the cache
		})
	}
}

func (s *scenario) words(header string) []string {
	words, err := shell.Fields(s.headers[header], func(string) string { return s.scratch })
	must(s.T, err)
	return words
}

func (s *scenario) tree(side string) files {
	tree := files{}
	for name, text := range s.sections {
		if name, ok := strings.CutPrefix(name, side+"/"); ok {
			tree[name] = text
		}
	}
	return tree
}

func (s *scenario) write(tree files) {
	for name, text := range tree {
		if text = newMark.ReplaceAllString(text, ""); slices.Contains(s.words("crlf"), name) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		must(s.T, os.MkdirAll(filepath.Dir(name), 0o755))
		must(s.T, os.WriteFile(name, []byte(text), 0o644))
	}
}

func (s *scenario) bash(script string) {
	if out, err := exec.Command("bash", "-euc", script).CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, out)
	}
}

func (s *scenario) lay() {
	root := filepath.Join(s.scratch, "repo")
	must(s.T, os.Mkdir(root, 0o755))
	s.Chdir(root)
	s.Setenv("SCRATCH", s.scratch)
	s.write(files{".gitignore": "build/\n"})
	s.write(s.tree("base"))
	s.bash("git init -qb main && git add -A && git commit -qm base && git checkout -qb topic")
	for _, name := range s.words("delete") {
		must(s.T, os.Remove(name))
	}
	s.write(s.tree("head"))
	s.bash("git add -A && git commit -q --allow-empty -m head")
	if _, ok := s.headers["compile"]; ok {
		s.write(s.tree("ignored"))
		s.write(files{"build/compile_commands.json": s.database(root)})
	}
	s.bash(s.sections["after"])
	for _, pair := range s.words("env") {
		name, value, _ := strings.Cut(pair, "=")
		s.Setenv(name, value)
	}
	s.Chdir(filepath.Join(root, s.headers["cwd"]))
}

func (s *scenario) database(root string) string {
	type entry struct {
		Directory string   `json:"directory"`
		File      string   `json:"file"`
		Arguments []string `json:"arguments"`
	}
	var entries []entry
	must(s.T, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".c") {
			arguments := slices.Concat([]string{"gcc", "-I" + root + "/include", "-I" + root + "/build"}, s.words("compile"), []string{"-c", path})
			entries = append(entries, entry{root + "/build", path, arguments})
		}
		return err
	}))
	text, err := json.Marshal(entries)
	must(s.T, err)
	return string(text)
}

func (s *scenario) expected() []string {
	places, head := s.words("new"), s.tree("base")
	for _, name := range s.words("delete") {
		delete(head, name)
	}
	maps.Copy(head, s.tree("head"))
	for name, text := range head {
		for _, at := range newMark.FindAllStringIndex(text, -1) {
			places = append(places, fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:at[0]], "\n")))
		}
	}
	return slices.Sorted(slices.Values(places))
}

func (s *scenario) judge() {
	want, saved := s.expected(), filepath.Join(s.scratch, "result.json")
	args := append([]string{"check", "--json", saved, "--analyzers", s.headers["analyzers"]}, s.words("args")...)
	ending := gate(s.T, args...)
	said := ending.stdout + ending.stderr
	if statuses := cmp.Or(s.headers["exit"], strconv.Itoa(min(len(want), 1))); !strings.Contains(statuses, strconv.Itoa(ending.status)) {
		s.Fatalf("exit %d, want %s:\n%s", ending.status, statuses, said)
	}
	if !regexp.MustCompile(s.headers["says"]).MatchString(said) {
		s.Errorf("the output does not match %q:\n%s", s.headers["says"], said)
	}
	if pattern, ok := s.headers["says-not"]; ok && regexp.MustCompile(pattern).MatchString(said) {
		s.Errorf("the output matches %q:\n%s", pattern, said)
	}
	if ending.status == 2 {
		return
	}
	result := gate(s.T, "report", saved, "--format", "json").result(s.T)
	var got, gaps []string
	for _, f := range result.Findings {
		if f.State == diffgate.StateNew && regexp.MustCompile(s.headers["rules"]).MatchString(f.Rule) {
			got = append(got, fmt.Sprintf("%s:%d", f.Path, f.Line))
			s.checkCause(f.Cause)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		s.Errorf("new findings at %v, want %v:\n%s", got, want, said)
	}
	for _, gap := range result.Coverage.Gaps {
		gaps = append(gaps, gap.Path)
	}
	if want, ok := s.headers["gaps"]; ok && cmp.Or(strings.Join(slices.Compact(gaps), " "), "none") != want {
		s.Errorf("gaps in %v, want %s:\n%s", gaps, want, said)
	}
}

// checkCause holds a cause to one of the spans PATH, PATH:LINE or PATH:FROM-TO.
func (s *scenario) checkCause(cause *diffgate.Cause) {
	holds := func(span string) bool {
		path, lines, _ := strings.Cut(span, ":")
		first, last, _ := strings.Cut(lines, "-")
		from, _ := strconv.Atoi(first)
		to, _ := strconv.Atoi(cmp.Or(last, first))
		return cause.Proven && path == cause.Path && (lines == "" || from <= cause.Line && cause.Line <= to)
	}
	if spans := s.words("cause"); len(spans) > 0 && !slices.ContainsFunc(spans, holds) {
		s.Errorf("the cause is %+v, want a proven one in %v", *cause, spans)
	}
}
