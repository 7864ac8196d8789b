package diffgate

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

func TestExcerptsHoldWhatOutputsShow(t *testing.T) {
	filler := strings.Repeat("int other;\n", 50)
	texts := map[diff.Name]string{
		diff.InHead("a.c"):    filler + "x = LIMIT;\n" + filler,
		diff.InBase("long.h"): "first\nlast\n", diff.InHead("long.h"): "first\n" + filler + "#define LIMIT 9\n" + filler + "last\n",
		diff.InBase("gone.h"): "one\ntwo\n",
		diff.InBase("end.h"):  "kept\nremoved\n", diff.InHead("end.h"): "kept\n",
	}
	changes := []git.Change{{Old: "end.h", New: "end.h"}, {Old: "gone.h"}, {Old: "long.h", New: "long.h"}}
	files := diff.New(changes, func(at diff.Name) ([]byte, error) { return []byte(texts[at]), nil })
	if err := files.Load(t.Context(), []diff.Name{diff.InHead("a.c"), diff.InHead("long.h"), diff.InBase("gone.h"), diff.InHead("end.h")}); err != nil {
		t.Fatal(err)
	}
	fix := Fix{Edits: []Edit{{Path: "a.c", Line: 51, Column: 5, EndLine: 51, EndColumn: 10, Text: "0"}, {Path: "a.c", Line: 102, Column: 1, EndLine: 102, EndColumn: 1, Text: "end\n"}}}
	blamed := &Cause{Path: "long.h", Line: 2, Kind: CauseDependency, Also: &[]Place{{Path: "gone.h"}, {Path: "end.h", Line: 1}}}
	findings := []Finding{{Path: "a.c", Line: 51, Cause: blamed, Fixes: []Fix{fix}}}
	r := &Result{Excerpts: excerptsAround(files, findings, []Gap{{Path: "a.c", Line: 20, EndLine: 21}})}

	long := r.Hunk(blamed.Places()[0])
	at := slices.IndexFunc(long, func(row Row) bool { return row.Text == "#define LIMIT 9" })
	if at < 0 || len(long) > 30 || !slices.ContainsFunc(long[1:at], func(row Row) bool { return row.Gap }) || long[len(long)-1].New != 102 {
		t.Errorf("a long hunk must keep its ends and the line that matters, and mark the cuts: %+v", long)
	}
	if gone, end := r.Hunk(blamed.Places()[1]), r.Hunk(blamed.Places()[2]); len(gone) != 2 || len(end) != 1 || end[0].Text != "removed" {
		t.Errorf("a deleted file shows %+v, and a deleted last line %+v", gone, end)
	}
	if rows, _ := r.Rows(SideHead, "a.c", 21, 0); rows == nil {
		t.Error("a gap has no rows")
	}
	want := []Replacement{{Path: "a.c", Line: 51, Before: []string{"x = LIMIT;"}, After: []string{"x = 0;"}}, {Path: "a.c", Line: 102, After: []string{"end"}}}
	if d := cmp.Diff(want, r.Preview(fix)); d != "" {
		t.Error(d)
	}
}
