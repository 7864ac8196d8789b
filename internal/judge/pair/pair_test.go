package pair_test

import (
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

// A mark, «label|message», stands before the token that a finding is at. Two
// findings must pair if and only if their labels are equal. A label that starts
// with "leak" has a rule that reports where a path ends.
var mark = regexp.MustCompile(`«(\w+)(?:\|([^»]*))?»`)

type tree map[string]string

// findings removes the marks from a tree and returns what they stand for.
func (marked tree) findings() (plain tree, findings []pair.Finding, labels []string) {
	plain = tree{}
	for _, name := range slices.Sorted(maps.Keys(marked)) {
		lines := strings.Split(marked[name], "\n")
		for i := range lines {
			for at := mark.FindStringIndex(lines[i]); at != nil; at = mark.FindStringIndex(lines[i]) {
				match := mark.FindStringSubmatch(lines[i])
				lines[i] = lines[i][:at[0]] + lines[i][at[1]:]
				isLeak := strings.HasPrefix(match[1], "leak")
				rule := map[bool]string{true: "leak", false: "other"}[isLeak]
				findings = append(findings, pair.Finding{Rule: rule, Path: name, Line: i + 1, Column: at[0] + 1, Message: match[2], PathEnd: isLeak})
				labels = append(labels, match[1])
			}
		}
		plain[name] = strings.Join(lines, "\n")
	}
	return plain, findings, labels
}

func changeOf(t testing.TB, base, head tree) *pair.Change {
	t.Helper()
	var files []*pair.File
	var texts []hunks.Texts
	growth := map[string]int{}
	all := maps.Clone(base)
	maps.Copy(all, head)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		f := &pair.File{BasePath: name, HeadPath: name, Base: source.Parse(name, base[name]), Head: source.Parse(name, head[name])}
		files = append(files, f)
		texts = append(texts, hunks.Texts{Old: base[name], New: head[name]}, hunks.Texts{Old: pair.Outline(f.Base), New: pair.Outline(f.Head)})
		for step, file := range map[int]*source.File{-1: f.Base, +1: f.Head} {
			for _, statement := range file.Statements {
				for _, token := range statement.Tokens() {
					growth[token] += step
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
	return pair.NewChange(files, func(name string) int { return growth[name] })
}

// checkPairs holds the pairing of two marked trees to their labels.
func checkPairs(t *testing.T, markedBase, markedHead tree) {
	t.Helper()
	base, before, baseLabels := markedBase.findings()
	head, after, headLabels := markedHead.findings()
	var got, want []string
	for _, p := range pair.Findings(changeOf(t, base, head), before, after) {
		got = append(got, baseLabels[p.Base]+"="+headLabels[p.Head])
	}
	for _, label := range baseLabels {
		if slices.Contains(headLabels, label) {
			want = append(want, label+"="+label)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("pairs %v, want %v\nbase: %s\nhead: %s", got, want, markedBase, markedHead)
	}
}

// Each scenario is the files SCENARIO/base/... and SCENARIO/head/... of an archive.
func TestScenarios(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		scenarios := map[string]map[string]tree{}
		for _, file := range archive.Files {
			parts := strings.SplitN(file.Name, "/", 3)
			if scenarios[parts[0]] == nil {
				scenarios[parts[0]] = map[string]tree{"base": {}, "head": {}}
			}
			scenarios[parts[0]][parts[1]][parts[2]] = string(file.Data)
		}
		for name, sides := range scenarios {
			t.Run(name, func(t *testing.T) { checkPairs(t, sides["base"], sides["head"]) })
			t.Run(name+"-reversed", func(t *testing.T) { checkPairs(t, sides["head"], sides["base"]) })
		}
	}
}
