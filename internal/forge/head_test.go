package forge

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestOnHead(t *testing.T) {
	const body = "one\ntwo\nthree\nfour\nfive\nsix\n"
	origin := testkit.NewChange(t, testkit.Files{"old.c": body}, testkit.Files{"ring.h": "ring\n"})
	head := origin.Git("rev-parse", "HEAD")
	origin.Git("checkout", "-q", "main")
	origin.Commit(testkit.Files{"old.c": "", "new.c": "top\n" + body + "end\n", "main.c": "only on main\n"})
	origin.Git("merge", "-q", "--no-ff", "-m", "merge", "topic")
	repo, err := git.Open(t.Context(), origin.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()

	result := reportOf(finding("new.c", 3), finding("new.c", 1), finding("new.c", 8), finding("main.c", 1), finding("ring.h", 1)).Result
	result.Head.Commit = origin.Git("rev-parse", "HEAD")
	result.Excerpts = []diffgate.Excerpt{{Path: "new.c", Rows: []diffgate.Row{{New: 1, Text: "top"}, {New: 2, Text: "one"}, {New: 3, Text: "two"}}}}
	edit := func(line, endLine int) []diffgate.Fix {
		return []diffgate.Fix{{Edits: []diffgate.Edit{{Path: "new.c", Line: line, Column: 1, EndLine: endLine, EndColumn: 1}}}}
	}
	result.Findings[0].Fixes, result.Findings[1].Fixes = edit(7, 8), edit(1, 3)
	result.Findings[0].Cause.Also = &[]diffgate.Place{{Path: "new.c", Line: 5}}
	result.Coverage = &diffgate.Coverage{Gaps: []diffgate.Gap{{Path: "new.c", Line: 3, EndLine: 4}}}
	moved, err := OnHead(t.Context(), repo, result)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range moved.Findings {
		got = append(got, f.Position()+" from "+f.Cause.String())
	}
	want := []string{"old.c:2:2 from old.c:2", "old.c:1 from old.c:1", "old.c:6 from old.c:6", "main.c:1:2 from main.c:1", "ring.h:1:2 from ring.h:1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if rows, at := moved.Rows(diffgate.SideHead, "old.c", 2, 5); len(rows) != 2 || rows[at].Text != "two" || moved.Head.Commit != head {
		t.Errorf("got the rows %v of commit %s", rows, moved.Head.Commit)
	}
	first := moved.Findings[0]
	if e := first.Fixes[0].Edits[0]; e.Path != "old.c" || e.Line != 6 || e.EndLine != 7 || moved.Findings[1].Fixes != nil {
		t.Errorf("got the edit %+v, and %v for a line that only the merge has", e, moved.Findings[1].Fixes)
	}
	if also, gap := first.Cause.Places()[1].String(), moved.Coverage.Gaps[0].Position(); also != "old.c:4" || gap != "old.c:2-3" {
		t.Errorf("got the further cause %s and the gap %s", also, gap)
	}
	if original := result.Findings[0]; original.Line != 3 || original.Fixes[0].Edits[0].Line != 7 || result.Coverage.Gaps[0].Line != 3 || original.Cause.Line != 3 {
		t.Errorf("the original became %+v", original)
	}
}
