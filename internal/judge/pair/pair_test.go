package pair_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/diffgate/diffgate/internal/judge/hunks"
	"github.com/diffgate/diffgate/internal/judge/pair"
	"github.com/diffgate/diffgate/internal/judge/source"
)

// A mark, «label options|message», stands before the token that a finding is
// at. Two findings must pair if and only if their labels are equal. A label
// that starts with "leak" has a rule that reports where a path ends, and one
// that starts with "size" has a rule that measures. The options are:
//
//	lines=N    the finding has no column, and covers N lines
//	subject=S  the analyzer names its subject
//	possible   the analyzer is not sure of it
//	by=PASS    the pass that must pair it, with dashes for spaces
var mark = regexp.MustCompile(`«(\w+)([^|»]*)(?:\|([^»]*))?»`)

type tree map[string]string

// A side is a tree without its marks, and what they stood for.
type side struct {
	files          tree
	findings       []pair.Finding
	labels, passes []string
}

func (marked tree) side() side {
	s := side{files: tree{}}
	for _, name := range slices.Sorted(maps.Keys(marked)) {
		lines := strings.Split(marked[name], "\n")
		for i := range lines {
			for at := mark.FindStringIndex(lines[i]); at != nil; at = mark.FindStringIndex(lines[i]) {
				match := mark.FindStringSubmatch(lines[i])
				lines[i] = lines[i][:at[0]] + lines[i][at[1]:]
				s.add(match[1], match[2], pair.Finding{Path: name, Line: i + 1, Column: at[0] + 1, Message: match[3]})
			}
		}
		s.files[name] = strings.Join(lines, "\n")
	}
	return s
}

func (s *side) add(label, options string, f pair.Finding) {
	f.PathEnd, f.Measures = strings.HasPrefix(label, "leak"), strings.HasPrefix(label, "size")
	f.Rule = fmt.Sprint(f.PathEnd, f.Measures)
	pass := ""
	for option := range strings.FieldsSeq(options) {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "lines":
			f.Column, f.EndLine = 0, f.Line+int(value[0]-'1')
		case "subject":
			f.Subject = value
		case "possible":
			f.Possible = true
		case "by":
			pass = strings.ReplaceAll(value, "-", " ")
		default:
			panic("unknown option " + option)
		}
	}
	s.findings, s.labels, s.passes = append(s.findings, f), append(s.labels, label), append(s.passes, pass)
}

// A trial is a change, ready to be paired.
type trial struct {
	name       string
	base, head side
	files      []*pair.File
	growth     map[string]int
}

// bothWays returns a change and its reverse, which swaps new and fixed and so
// has the same pairs.
func bothWays(name string, base, head tree) []*trial {
	return []*trial{{name: name, base: base.side(), head: head.side()}, {name: name + "-reversed", base: head.side(), head: base.side()}}
}

// prepare parses and compares the files of all trials, with one run of git.
func prepare(t testing.TB, trials ...*trial) {
	t.Helper()
	var files []*pair.File
	var texts []hunks.Texts
	for _, trial := range trials {
		base, head := trial.base.files, trial.head.files
		trial.growth = map[string]int{}
		all := maps.Clone(base)
		maps.Copy(all, head)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			f := &pair.File{BasePath: name, HeadPath: name, Base: source.Parse(name, base[name]), Head: source.Parse(name, head[name])}
			files, trial.files = append(files, f), append(trial.files, f)
			texts = append(texts, hunks.Texts{Old: base[name], New: head[name]}, hunks.Texts{Old: pair.Outline(f.Base), New: pair.Outline(f.Head)})
			for step, text := range map[int]string{-1: base[name], +1: head[name]} {
				for _, word := range source.Words(text) {
					trial.growth[word] += step
				}
			}
		}
	}
	diffs, err := hunks.Compare(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range files {
		f.Lines, f.Statements = diffs[2*i], diffs[2*i+1]
	}
}

func (t *trial) pairs() []pair.Pair {
	return pair.Findings(pair.NewChange(t.files, func(name string) int { return t.growth[name] }), t.base.findings, t.head.findings)
}

// mistake says how the pairs differ from what the marks ask for, or returns "".
func (t *trial) mistake() string {
	var got, want, passes []string
	for _, p := range t.pairs() {
		got, passes = append(got, t.base.labels[p.Base]+"="+t.head.labels[p.Head]), append(passes, p.Pass)
		if by := t.base.passes[p.Base] + t.head.passes[p.Head]; by != "" && by != p.Pass {
			return fmt.Sprintf("%s is paired as %q, want %q", got[len(got)-1], p.Pass, by)
		}
	}
	left := map[string]int{}
	for _, label := range t.head.labels {
		left[label]++
	}
	for _, label := range t.base.labels {
		if left[label]--; left[label] >= 0 {
			want = append(want, label+"="+label)
		}
	}
	if slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		return ""
	}
	return fmt.Sprintf("pairs %v by %q, want %v", got, passes, want)
}

// scenarios reads the archives in testdata. A scenario's files are given for
// each side, as SCENARIO/base/FILE and SCENARIO/head/FILE, or for both as
// SCENARIO/FILE, whose lines start with "-", "+" or a space, as in a diff.
func scenarios(t *testing.T) (trials []*trial) {
	t.Helper()
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		bases, heads := map[string]tree{}, map[string]tree{}
		for _, file := range archive.Files {
			scenario, name, _ := strings.Cut(file.Name, "/")
			if bases[scenario] == nil {
				bases[scenario], heads[scenario] = tree{}, tree{}
			}
			switch folder, rest, _ := strings.Cut(name, "/"); folder {
			case "base":
				bases[scenario][rest] = string(file.Data)
			case "head":
				heads[scenario][rest] = string(file.Data)
			default:
				bases[scenario][name], heads[scenario][name] = sidesOf(string(file.Data))
			}
		}
		for _, scenario := range slices.Sorted(maps.Keys(bases)) {
			trials = append(trials, bothWays(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+scenario, bases[scenario], heads[scenario])...)
		}
	}
	prepare(t, trials...)
	return trials
}

func sidesOf(diff string) (base, head string) {
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			base += line[1:]
		}
		if line[0] != '-' {
			head += line[1:]
		}
	}
	return base, head
}

func TestScenarios(t *testing.T) {
	for _, trial := range scenarios(t) {
		t.Run(trial.name, func(t *testing.T) {
			if mistake := trial.mistake(); mistake != "" {
				t.Error(mistake)
			}
		})
	}
}

func TestIdentical(t *testing.T) {
	const base = "int f(void)\n{\n\treturn slots«a|index 4»[N];\n}\n"
	for head, want := range map[string]bool{
		"// A line more.\n" + base:                     true,
		strings.Replace(base, "index 4", "index 5", 1): false,
		strings.Replace(base, "\t", "\t\t", 1):         false,
	} {
		trial := &trial{base: tree{"a.c": base}.side(), head: tree{"a.c": head}.side()}
		prepare(t, trial)
		if pairs := trial.pairs(); len(pairs) != 1 || pairs[0].Identical != want {
			t.Errorf("%q: got %+v, want identical: %t", head, pairs, want)
		}
	}
}

// FuzzFindings puts a finding at every byte of two texts. Whatever they hold,
// pairing ends, and uses no finding twice.
func FuzzFindings(f *testing.F) {
	f.Add("package a\nfunc (t T) f(p string) { x := T{a: 1}; for _, v := range x { g(v)[0].y = *p } }", "package a\nfunc f() { g(func(a int) {}(1)) }", true)
	f.Add("int f(int *p) { switch (*p) { case 1: p = (int *)malloc(4); else return -p[(1]; } }", "#define A(x\nint g() { f(&) ; = . -> ) ( }", false)
	f.Add("void f() { g[a *]; }", "void f() { g[b *]; }", false)
	f.Fuzz(func(t *testing.T, base, head string, isGo bool) {
		name := map[bool]string{true: "a.go", false: "a.c"}[isGo]
		everywhere := func(text string) side {
			s := side{files: tree{name: text[:min(len(text), 120)]}}
			for i, line := range strings.Split(s.files[name], "\n") {
				for column := range len(line) + 2 {
					s.add([]string{"a", "leak", "size"}[(i+column)%3], "", pair.Finding{Path: name, Line: i + 1, Column: column, Message: "'p' is wrong"})
				}
			}
			return s
		}
		trial := &trial{base: everywhere(base), head: everywhere(head)}
		prepare(t, trial)
		bases, heads := map[int]bool{}, map[int]bool{}
		for _, p := range trial.pairs() {
			if bases[p.Base] || heads[p.Head] {
				t.Fatalf("%+v uses a finding again", p)
			}
			bases[p.Base], heads[p.Head] = true, true
		}
	})
}
