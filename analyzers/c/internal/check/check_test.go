package check

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/syntax"
)

// An archive in testdata holds both sides of a change: a line that starts with
// "-" is only in the base, and one with "+" only in the head. A mark such as
// "@missing-release buf" ends each line of the head that must be reported.
// Each source is a change of its own, together with the headers.
type sides [2]map[string]*syntax.File

func readArchive(t testing.TB, name string) (s sides, want []string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	s = sides{{}, {}}
	for _, file := range archive.Files {
		var base, head []string
		for line := range strings.SplitSeq(string(file.Data), "\n") {
			marks := strings.Split(line, " @")
			code := strings.TrimLeft(marks[0], "+-")
			if !strings.HasPrefix(line, "+") {
				base = append(base, code)
			}
			if !strings.HasPrefix(line, "-") {
				head = append(head, code)
			}
			for _, mark := range marks[1:] {
				want = append(want, fmt.Sprintf("%s:%d %s", file.Name, len(head), mark))
			}
		}
		s[0][file.Name], s[1][file.Name] = syntax.Outline(strings.Join(base, "\n")), syntax.Outline(strings.Join(head, "\n"))
	}
	return s, want
}

func (s sides) check() (findings []diffgate.Finding) {
	names := slices.Sorted(maps.Keys(s[1]))
	base := program.New(names, func(name string) *syntax.File { return s[0][name] })
	head := program.New(names, func(name string) *syntax.File { return s[1][name] })
	for _, name := range names {
		change := NewChange(func() (versions [][2]*syntax.File) {
			for _, other := range names {
				if other == name || strings.HasSuffix(other, ".h") {
					versions = append(versions, [2]*syntax.File{s[0][other], s[1][other]})
				}
			}
			return versions
		})
		var before *program.Source
		if s[0][name].Text != s[1][name].Text {
			before = base.Source(name)
		}
		findings = append(findings, File(head.Source(name), before, change)...)
	}
	return findings
}

func archives(t testing.TB) []string {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no archives", err)
	}
	return names
}

func TestArchives(t *testing.T) {
	for _, name := range archives(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			s, want := readArchive(t, name)
			for _, f := range s.check() {
				got := fmt.Sprintf("%s:%d %s %s", f.Path, f.Line, f.Rule, f.Subject)
				if i := slices.Index(want, got); i >= 0 {
					want = slices.Delete(want, i, i+1)
				} else {
					t.Errorf("unwanted in %s: %s: %s", f.Function, got, f.Message)
				}
				if len(f.Trace) == 0 {
					t.Errorf("%s has no trace", got)
				}
			}
			for _, missed := range want {
				t.Errorf("missed %s", missed)
			}
		})
	}
}

func single(before, after string) sides {
	return sides{{"a.c": syntax.Outline(before)}, {"a.c": syntax.Outline(after)}}
}

func TestTraceAndFix(t *testing.T) {
	const start = "int f(int n)\n{\n\tstruct buf *b = buf_new();\n\tif (!b)\n\t\treturn -1;\n"
	const end = "\n\tbuf_free(b);\n\treturn 0;\n}\n"
	for exit, fixed := range map[string]string{
		"\tif (n > 9)\n\t\treturn -1;":                    "\tif (n > 9) {\n\t\tbuf_free(b);\n\t\treturn -1;\n\t}",
		"\tif (n > 9) return -1;":                         "\tif (n > 9) { buf_free(b); return -1; }",
		"\tif (n > 9) {\n\t\tn = 0;\n\t\treturn -1;\n\t}": "\tif (n > 9) {\n\t\tn = 0;\n\t\tbuf_free(b);\n\t\treturn -1;\n\t}",
		"\tif (n > 9)\n\t\treturn b->error;":              "", // the value needs what would be freed
	} {
		source := start + exit + end
		findings := single(source, source).check()
		if len(findings) != 1 {
			t.Fatalf("%q gives %+v", exit, findings)
		}
		var steps []string
		for _, step := range findings[0].Trace {
			steps = append(steps, step.Message)
		}
		want := []string{"buf_new acquires 'b'", "another path releases it here, with buf_free", "'n > 9' is true", "the function returns with 'b' held"}
		if !slices.Equal(steps, want) {
			t.Errorf("%q has the trace %q", exit, steps)
		}
		got := ""
		for _, fix := range findings[0].Fixes {
			lines, edit := strings.SplitAfter(source, "\n"), fix.Edits[0]
			offset := func(line, column int) int { return len(strings.Join(lines[:line-1], "")) + column - 1 }
			got = source[len(start):offset(edit.Line, edit.Column)] + edit.Text + source[offset(edit.EndLine, edit.EndColumn):len(source)-len(end)]
		}
		if got != fixed {
			t.Errorf("%q is fixed to %q, want %q", exit, got, fixed)
		}
	}
}

// A walk must not follow each of the 2^200 paths.
func TestManyFlags(t *testing.T) {
	var sets, tests strings.Builder
	for i := range 200 {
		fmt.Fprintf(&sets, "int a%d = 0; if (ask(%[1]d)) a%[1]d = 1;\n", i)
		fmt.Fprintf(&tests, "if (a%d) tell(%[1]d);\n", i)
	}
	source := "int f(void) { char *p = malloc(1);\n" + sets.String() + "if (late()) return -1;\n" + tests.String() + "free(p); return 0; }"
	if findings := single(source, source).check(); len(findings) != 1 || findings[0].Line != 202 {
		t.Errorf("findings = %+v", findings)
	}
}

// FuzzFile takes any two texts through the parser, the graph and the rules.
func FuzzFile(f *testing.F) {
	for _, name := range archives(f) {
		s, _ := readArchive(f, name)
		for name, head := range s[1] {
			for i, function := range head.Functions {
				f.Add(s[0][name].Functions[min(i, len(s[0][name].Functions)-1)].Text(), function.Text())
			}
		}
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		lines := strings.Count(after, "\n") + 1
		for _, found := range single(before, after).check() {
			for _, step := range append(found.Trace, diffgate.Step{Line: found.Line}) {
				if step.Line < 1 || step.Line > lines {
					t.Errorf("%+v lies outside the file", found)
				}
			}
		}
	})
}
