package coverage_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/coverage"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

func TestAddedLinesAreCode(t *testing.T) {
	texts := map[diff.Name]string{
		diff.InBase("old.c"): "int a;\nint gone;\n",
		diff.InHead("a.c"):   "int a;\r\n/* one\r\n   two */\r\n\r\nint b; // so\r\n// only\r\n",
		diff.InHead("b.go"):  "var s = `\n// text\n\n`\n",
		diff.InHead("c.sh"):  "# says\necho '#'\n",
	}
	files := diff.New([]git.Change{{Old: "old.c", New: "a.c"}, {New: "b.go"}, {New: "c.sh"}}, func(at diff.Name) ([]byte, error) { return []byte(texts[at]), nil })
	got, err := coverage.AddedLines(t.Context(), files, []string{"a.c", "b.go", "c.sh"})
	if d := cmp.Diff(map[string][]int{"a.c": {5}, "b.go": {1, 2, 4}, "c.sh": {2}}, got); err != nil || d != "" {
		t.Error(err, d)
	}
}

func TestMeasureKeepsTheMostTellingReason(t *testing.T) {
	files := []coverage.File{
		{Path: "a.c", Lines: []int{1, 2, 4, 5, 6, 20}},
		{Path: "gen.c", Lines: []int{3}, Reason: "generated", Hidden: true},
		{Path: "win.c", Lines: []int{1, 9}, Reason: "in no unit"},
	}
	got := coverage.Measure(files, []coverage.Reading{
		{Path: "a.c", Unread: []coverage.Gap{{Line: 2, EndLine: 30, Reason: "#ifdef"}}},
		{Path: "a.c", Unread: []coverage.Gap{{Line: 1, EndLine: 4, Reason: "#if 0"}, {Line: 6, EndLine: 30, Reason: "gave up", Blocking: true}}},
		{Path: "gen.c"},
	})
	want := &coverage.Coverage{Changed: 9, Analyzed: 2, Gaps: []coverage.Gap{
		{Path: "a.c", Line: 2, EndLine: 4, Reason: "#ifdef"},
		{Path: "a.c", Line: 6, EndLine: 6, Reason: "gave up", Blocking: true},
		{Path: "a.c", Line: 20, EndLine: 20, Reason: "gave up", Blocking: true},
		{Path: "gen.c", Line: 3, EndLine: 3, Reason: "generated"},
		{Path: "win.c", Line: 1, EndLine: 1, Reason: "in no unit"},
		{Path: "win.c", Line: 9, EndLine: 9, Reason: "in no unit"},
	}}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}

func TestGapsHoldExactlyTheUnreadLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		file := coverage.File{Path: "a.c"}
		for line := 1; line <= 30; line++ {
			if random.IntN(2) == 0 {
				file.Lines = append(file.Lines, line)
			}
		}
		readings := make([]coverage.Reading, random.IntN(3))
		for i := range readings {
			from := 1 + random.IntN(20)
			readings[i] = coverage.Reading{Path: "a.c", Unread: file.Touching([]coverage.Gap{{Line: from, EndLine: from + random.IntN(20)}})}
		}
		got, read := coverage.Measure([]coverage.File{file}, readings), 0
		for _, line := range file.Lines {
			isRead := slices.ContainsFunc(readings, func(r coverage.Reading) bool { return r.Missed(line) == nil })
			if isRead == slices.ContainsFunc(got.Gaps, func(g coverage.Gap) bool { return g.Line <= line && line <= g.EndLine }) {
				t.Fatalf("line %d: read is %v, and the gaps are %+v", line, isRead, got.Gaps)
			}
			if isRead {
				read++
			}
		}
		if got.Changed != len(file.Lines) || got.Analyzed != read {
			t.Fatalf("got %d of %d, want %d of %d", got.Analyzed, got.Changed, read, len(file.Lines))
		}
	}
}
