package forge

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/githubtest"
)

func finding(path string, line int) diffgate.Finding {
	return diffgate.Finding{
		Analyzer: "cppcheck", Rule: "memleak", Severity: diffgate.SeverityWarning, State: diffgate.StateNew,
		Path: path, Line: line, Column: 2, Message: "Memory leak: buffer", Fingerprint: fmt.Sprint(path, line),
		Cause: &diffgate.Cause{Path: path, Line: line, Proven: true},
	}
}

func reportOf(findings ...diffgate.Finding) *Report {
	result := &diffgate.Result{Verdict: diffgate.VerdictPass, Findings: findings, Head: diffgate.Revision{Commit: headCommit}}
	if len(findings) > 0 {
		result.Verdict = diffgate.VerdictFail
	}
	return &Report{Result: result}
}

// added returns a file whose patch adds count lines from first on.
func added(path string, first, count int) githubtest.File {
	return githubtest.File{Name: path, Patch: fmt.Sprintf("@@ -%d,0 +%d,%d @@ f()\n", first-1, first, count) + strings.Repeat("+x\n", count)}
}

func (f *fixture) publish(t *testing.T, report *Report) {
	t.Helper()
	err := errors.Join(f.client.PublishCheck(t.Context(), report),
		f.client.PublishComment(t.Context(), githubtest.Pull, report),
		f.client.PublishReview(t.Context(), githubtest.Pull, report))
	if err != nil {
		t.Fatal(err)
	}
}

// wantReview checks the review comments, each as "path:line SIDE state".
func (f *fixture) wantReview(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, c := range f.ReviewComments {
		state := stateOpen
		if strings.Contains(c.Body, "**Fixed**") {
			state = stateFixed
		}
		if c.Path != "" {
			got = append(got, fmt.Sprintf("%s:%d %s %s", c.Path, c.Line, c.Side, state))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("review comments (-want +got):\n%s", diff)
	}
}

func TestThousandFindingsTakeThirtyRequests(t *testing.T) {
	for _, files := range []int{1, 1000} {
		f := newFixture(t)
		var findings []diffgate.Finding
		for i := range files {
			f.Files = append(f.Files, added(fmt.Sprintf("src/%04d.c", i), 1, 1000/files))
			for line := range 1000 / files {
				findings = append(findings, finding(f.Files[i].Name, line+1))
			}
		}
		findings[999].Severity = diffgate.SeverityError // on the last page of files
		if _, err := f.client.PullHead(t.Context(), githubtest.Pull); err != nil {
			t.Fatal(err)
		}
		f.publish(t, reportOf(findings...))
		t.Logf("in %d files: %d requests", files, len(f.Requests))
		if len(f.Requests) > 30 {
			t.Errorf("in %d files: %d requests", files, len(f.Requests))
		}
		run := f.CheckRuns[0]
		if run.Output.Count != 1000 || run.Output.Annotations[0].Level != "failure" || run.Conclusion != "failure" {
			t.Errorf("the check run is a %s with %d annotations, the first %+v", run.Conclusion, run.Output.Count, run.Output.Annotations[0])
		}
		f.publish(t, reportOf(findings...))
		if len(f.ReviewComments) != maxOpenComments || len(f.Comments) != 1 || !strings.Contains(f.Comments[0].Body, "more, which") {
			t.Errorf("after two runs: %d review comments and %d summaries", len(f.ReviewComments), len(f.Comments))
		}
	}
}

func TestCommentsGoToTheCause(t *testing.T) {
	f := newFixture(t)
	f.Files = []githubtest.File{
		added("ring.h", 10, 3), added("near.c", 20, 2), {Name: "huge.h"},
		{Name: "gone.h", Patch: "@@ -1,2 +0,0 @@\n-a\n-b"},
	}
	causedBy := func(path string, line int, cause string, causeLine int) diffgate.Finding {
		found := finding(path, line)
		found.Cause = &diffgate.Cause{Path: cause, Line: causeLine, Proven: true}
		return found
	}
	f.publish(t, reportOf(
		causedBy("untouched.c", 1, "ring.h", 11),
		causedBy("untouched.c", 2, "near.c", 22), // the line after a deletion at the file's end
		causedBy("untouched.c", 3, "gone.h", 0),
		causedBy("near.c", 20, "huge.h", 5),
		causedBy("untouched.c", 4, "huge.h", 5),
	))
	f.wantReview(t, "ring.h:11 RIGHT open", "near.c:21 RIGHT open", "gone.h:1 LEFT open", "near.c:20 RIGHT open")
	if body := f.ReviewComments[0].Body; !strings.Contains(body, "`untouched.c:1`") {
		t.Errorf("the comment does not name the finding's place:\n%s", body)
	}
	if body := f.Comments[0].Body; !strings.Contains(body, "`untouched.c:4`") {
		t.Errorf("the summary lacks the finding that has no comment:\n%s", body)
	}
}

func TestCommentsFollowThePushes(t *testing.T) {
	f := newFixture(t)
	f.Files = []githubtest.File{added("a.c", 1, 50)}
	for range 150 { // ours land on the second page
		chatter := &githubtest.Comment{Body: "Looks good.", User: githubtest.User{Login: "reviewer", Type: "User"}}
		f.Comments, f.ReviewComments = append(f.Comments, chatter), append(f.ReviewComments, chatter)
	}
	first, second := finding("a.c", 3), finding("a.c", 9)
	f.publish(t, reportOf(first, second))
	writes := f.Writes()
	f.publish(t, reportOf(first, second))
	if f.Writes() != writes+1 {
		t.Errorf("a re-run made %d writes, want only its check run", f.Writes()-writes)
	}

	// A force push moves one finding and repairs the other.
	f.Head, first.Line, first.Cause.Line = strings.Repeat("d", 40), 30, 30
	pushed := reportOf(first)
	pushed.Result.Head.Commit = f.Head
	f.publish(t, pushed)
	f.wantReview(t, "a.c:3 RIGHT open", "a.c:9 RIGHT fixed")

	broken := reportOf()
	broken.Result.Verdict = diffgate.VerdictError
	f.publish(t, broken)
	f.wantReview(t, "a.c:3 RIGHT open", "a.c:9 RIGHT fixed")

	f.publish(t, reportOf(second))
	f.wantReview(t, "a.c:3 RIGHT fixed", "a.c:9 RIGHT open")

	f.publish(t, reportOf())
	if len(f.Comments) != 151 || !strings.Contains(f.Comments[150].Body, "passed, no new findings") {
		t.Errorf("got %d comments, the last:\n%s", len(f.Comments), f.Comments[len(f.Comments)-1].Body)
	}
}

func TestVariantsShareReviewCommentsButNotSummaries(t *testing.T) {
	f := newFixture(t)
	f.Files = []githubtest.File{added("a.c", 1, 50)}
	variant := func(name string, findings ...diffgate.Finding) *Report {
		report := reportOf(findings...)
		report.Result.Variants = []string{name}
		return report
	}
	both, debugOnly := finding("a.c", 1), finding("a.c", 2)
	f.publish(t, variant("debug", both, debugOnly))
	f.publish(t, variant("release", both))
	f.wantReview(t, "a.c:1 RIGHT open", "a.c:2 RIGHT open")
	f.publish(t, variant("debug"))
	f.publish(t, variant("release", both))
	f.wantReview(t, "a.c:1 RIGHT open", "a.c:2 RIGHT fixed")
	if len(f.Comments) != 2 || f.CheckRuns[1].Name != "diffgate (release)" {
		t.Errorf("got %d summaries and a check run named %q", len(f.Comments), f.CheckRuns[1].Name)
	}
}

func TestCleanChangeGetsNoComment(t *testing.T) {
	f := newFixture(t)
	f.publish(t, reportOf())
	if len(f.Comments) != 0 || f.CheckRuns[0].Conclusion != "success" {
		t.Errorf("got %d comments and the conclusion %s", len(f.Comments), f.CheckRuns[0].Conclusion)
	}
}

func TestPassWithAGapSaysSo(t *testing.T) {
	f, report := newFixture(t), reportOf()
	report.Result.Coverage = &diffgate.Coverage{Changed: 40, Analyzed: 28, Gaps: []diffgate.Gap{{Path: "io.c", Line: 10, EndLine: 21, Reason: "not built here"}}}
	f.publish(t, report)
	run := f.CheckRuns[0]
	if run.Conclusion != "neutral" || run.Output.Title != "passed, no new findings, but 12 of 40 changed lines were not analysed" {
		t.Errorf("the check run is %s: %s", run.Conclusion, run.Output.Title)
	}
	want := []githubtest.Annotation{{Path: "io.c", StartLine: 10, EndLine: 21, Level: "warning", Title: "not analysed", Message: "Not analysed: not built here"}}
	if diff := cmp.Diff(want, run.Output.Annotations); diff != "" {
		t.Errorf("annotations (-want +got):\n%s", diff)
	}
	if len(f.Comments) != 1 || !strings.Contains(f.Comments[0].Body, "`io.c:10-21`: not built here") {
		t.Errorf("got the comments %v", f.Comments)
	}
}

func TestMarkersCountOnlyFromTheTokensOwner(t *testing.T) {
	for _, user := range []githubtest.User{{Login: "github-actions[bot]", Type: "Bot"}, {Login: "maintainer", Type: "User"}} {
		f := newFixture(t)
		f.User, f.Files = user, []githubtest.File{added("a.c", 1, 5)}
		comment := func() {
			report := reportOf(finding("a.c", 1))
			if err := errors.Join(f.client.PublishComment(t.Context(), githubtest.Pull, report), f.client.PublishReview(t.Context(), githubtest.Pull, report)); err != nil {
				t.Fatal(err)
			}
		}
		comment()
		stranger := githubtest.User{Login: "stranger", Type: "User"}
		f.Comments[0].User, f.ReviewComments[0].User = stranger, stranger
		comment()
		comment()
		if len(f.Comments) != 2 || len(f.ReviewComments) != 2 {
			t.Errorf("as %s: got %d summaries and %d review comments, want the stranger's and ours", user.Login, len(f.Comments), len(f.ReviewComments))
		}
	}
}

func TestLostAnswersRepeatNothing(t *testing.T) {
	for _, tookEffect := range []bool{true, false} {
		f := newFixture(t)
		f.Files = []githubtest.File{added("a.c", 1, 120)}
		failed := map[string]bool{}
		f.Fault = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method == http.MethodGet || failed[r.URL.Path] {
				next.ServeHTTP(w, r)
				return
			}
			failed[r.URL.Path] = true
			if tookEffect {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
			w.WriteHeader(http.StatusBadGateway)
		}
		var findings []diffgate.Finding
		for line := range 120 {
			findings = append(findings, finding("a.c", line+1))
		}
		f.publish(t, reportOf(findings...))
		annotations := f.CheckRuns[len(f.CheckRuns)-1].Output.Count
		if annotations != 120 || len(f.Comments) != 1 || len(f.ReviewComments) != maxOpenComments {
			t.Errorf("took effect %v: %d annotations, %d summaries, %d review comments", tookEffect, annotations, len(f.Comments), len(f.ReviewComments))
		}
	}
}

// The other tests mean something only if the stand-in is strict.
func TestStandInRefuses(t *testing.T) {
	f := newFixture(t)
	f.Files = []githubtest.File{added("a.c", 1, 5)}
	f.Files[0].Patch += added("a.c", 20, 5).Patch
	type object = map[string]any
	ranged := func(first, last int) object {
		return object{"commit_id": headCommit, "event": "COMMENT", "body": "b", "comments": []object{
			{"path": "a.c", "start_line": first, "start_side": "RIGHT", "line": last, "side": "RIGHT", "body": "b"},
		}}
	}
	annotations := make([]object, 51)
	for i := range annotations {
		annotations[i] = object{"path": "a.c", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "m"}
	}
	for path, body := range map[string]object{
		"check-runs":                        {"name": "n", "head_sha": headCommit, "conclusion": "success", "output": object{"title": "t", "summary": "s", "annotations": annotations}},
		"pulls/7/reviews?across-hunks":      ranged(4, 21),
		"pulls/7/reviews?range-of-one-line": ranged(4, 4),
		"issues/7/comments":                 {"body": strings.Repeat("x", 65537)},
		"pulls/7/reviews":                   {"commit_id": headCommit, "event": "COMMENT", "body": "b", "comments": []object{{"path": "a.c", "line": 6, "body": "b"}}},
	} {
		if err := f.client.call(t.Context(), http.MethodPost, path, body, nil); status(err) != http.StatusUnprocessableEntity {
			t.Errorf("POST %s: got %v, want 422", path, err)
		}
	}
}

func FuzzParsePatch(f *testing.F) {
	f.Add("@@ -1 +1,2 @@ f\n-a\n+b\n+c\n@@ -9,2 +10,0 @@\n")
	f.Add("@@ -1,2147483647 +2147483647,2147483647 @@")
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range parsePatch(text).spans {
			if s.first < 1 || s.last < s.first {
				t.Errorf("span %v", s)
			}
		}
	})
}
