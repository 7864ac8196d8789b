package forge

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/githubtest"
)

func TestGuessNeverPlacesAComment(t *testing.T) {
	f := newFixture(t)
	f.Files = []githubtest.File{added("ring.h", 10, 3), added("use.c", 20, 2)}
	guessed := func(path string, line int) diffgate.Finding {
		found := finding(path, line)
		found.Cause = &diffgate.Cause{Path: "ring.h", Line: 11}
		return found
	}
	f.publish(t, reportOf(guessed("untouched.c", 1), guessed("use.c", 21), guessed("use.c", 90)))
	f.wantReview(t, "use.c:21 RIGHT open")
	if body := f.ReviewComments[0].Body; !strings.Contains(body, "a guess") || strings.Contains(body, "caused by") {
		t.Errorf("the comment is:\n%s", body)
	}
}

func TestOneRefusedCommentLosesNoOther(t *testing.T) {
	f := newFixture(t)
	f.Files, f.TooLarge = []githubtest.File{added("a.c", 1, 50), added("huge.c", 1, 5)}, []string{"huge.c"}
	var findings []diffgate.Finding
	for line := range 20 {
		findings = append(findings, finding("a.c", line+1))
	}
	err := f.client.PublishReview(t.Context(), githubtest.Pull, reportOf(slices.Insert(findings, 7, finding("huge.c", 1))...))
	if len(f.ReviewComments) != 20 || f.Writes() > 11 || !strings.Contains(fmt.Sprint(err), "refused 1 of 21") {
		t.Errorf("got %d comments from %d writes, and %v", len(f.ReviewComments), f.Writes(), err)
	}
}

func TestJobsThatPostAtOnceLeaveOneComment(t *testing.T) {
	for _, otherName := range []string{"clang", "gcc"} {
		for _, path := range []string{"/reviews", "/issues/7/comments"} {
			f := newFixture(t)
			f.Files = []githubtest.File{added("a.c", 1, 5)}
			mine, other := reportOf(finding("a.c", 1), finding("a.c", 2)), reportOf(finding("a.c", 1))
			mine.Name, other.Name = "gcc", otherName
			f.Fault = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, path) {
					f.Fault = nil
					f.Meanwhile(func() { f.publish(t, other) })
				}
				next.ServeHTTP(w, r)
			}
			f.publish(t, mine)
			f.wantReview(t, "a.c:1 RIGHT open", "a.c:2 RIGHT open")
			if want := len(slices.Compact([]string{"gcc", otherName})); len(f.Comments) != want {
				t.Errorf("beside %s, at %s: got %d summaries, want %d", otherName, path, len(f.Comments), want)
			}
		}
	}
}

func TestAnsweredRepeatStays(t *testing.T) {
	f := newFixture(t)
	f.Files = []githubtest.File{added("a.c", 1, 5)}
	f.publish(t, reportOf(finding("a.c", 1)))
	answered, bare := *f.ReviewComments[0], *f.ReviewComments[0]
	answered.ID, answered.Line, bare.ID, bare.Line = 100, 2, 101, 3
	f.ReviewComments = append(f.ReviewComments, &answered, &bare, &githubtest.Comment{ID: 102, InReplyTo: 100, Body: "Why?"})
	f.publish(t, reportOf(finding("a.c", 1)))
	f.wantReview(t, "a.c:1 RIGHT open", "a.c:2 RIGHT open")
}

func TestTriagedFindingIsNotCalledFixed(t *testing.T) {
	f := newFixture(t)
	f.Files = []githubtest.File{added("a.c", 1, 5)}
	known, later := finding("a.c", 1), finding("a.c", 2)
	f.publish(t, reportOf(known))
	known.Triage = &diffgate.Triage{Status: "false-positive", Reason: "@all it is freed"}
	later.Triage = known.Triage
	f.publish(t, reportOf(known, later))
	if body := f.ReviewComments[0].Body; len(f.ReviewComments) != 1 || strings.Contains(body, "Fixed") || !strings.Contains(body, "a false positive: `@all`") {
		t.Errorf("got %d comments, the first:\n%s", len(f.ReviewComments), body)
	}
	if out := f.CheckRuns[1].Output; out.Annotations[0].Level != "notice" || !strings.Contains(out.Title, "(2 triaged)") {
		t.Errorf("the check run says %+v", out)
	}
}

// withFix returns a report on a file with these lines, all of which it holds.
func withFix(lines []string, edits ...diffgate.Edit) *Report {
	found := finding("a.c", 2)
	found.Fixes = []diffgate.Fix{{Message: "Free it", Edits: edits}}
	report := reportOf(found)
	excerpt := diffgate.Excerpt{Path: "a.c"}
	for i, line := range lines {
		excerpt.Rows = append(excerpt.Rows, diffgate.Row{New: i + 1, Text: line})
	}
	report.Result.Excerpts = []diffgate.Excerpt{excerpt}
	return report
}

// shown returns a file whose patch adds these runs of its lines.
func shown(lines []string, lineEnd string, runs ...[2]int) []githubtest.File {
	var patch string
	for _, run := range runs {
		patch += fmt.Sprintf("@@ -0,0 +%d,%d @@\n+", run[0], run[1]-run[0]+1) + strings.Join(lines[run[0]-1:run[1]], lineEnd+"+") + lineEnd
	}
	return []githubtest.File{{Name: "a.c", Patch: patch}}
}

// click returns what committing a comment's suggestion makes of the lines.
func click(lines []string, c *githubtest.Comment) (text string, offered bool) {
	before, rest, offered := strings.Cut(c.Body, "```suggestion\n")
	if !offered {
		return "", false
	}
	fence := "```" + before[len(strings.TrimRight(before, "`")):]
	first := c.Line
	if c.StartLine > 0 {
		first = c.StartLine
	}
	join := func(lines []string) string { return strings.Join(append(slices.Clone(lines), ""), "\n") }
	return join(lines[:first-1]) + strings.TrimSuffix(rest, fence+"\n") + join(lines[c.Line:]), true
}

func TestSuggestionDoesWhatTheFixDoes(t *testing.T) {
	lines := []string{"int f(void) {", "\tchar *p = g(\"```\");", "", "\treturn 0;", "}", "int é;"}
	whole := strings.Join(lines, "\n") + "\n"
	var places [][2]int // by offset
	for i, line := range lines {
		for column := range len(line) + 1 {
			places = append(places, [2]int{i + 1, column + 1})
		}
	}
	random, f, offers := rand.New(rand.NewPCG(1, 2)), newFixture(t), 0
	for range 200 {
		cuts := []int{random.IntN(len(whole)), random.IntN(len(whole)), random.IntN(len(whole)), random.IntN(len(whole))}
		slices.Sort(cuts)
		want, edits := whole, []diffgate.Edit{}
		for _, i := range []int{2, 0}[:1+random.IntN(2)] {
			from, to := cuts[i], cuts[i+random.IntN(2)]
			text := []string{"", "x", "free(p);\n", "\n````\n"}[random.IntN(4)]
			edits = append([]diffgate.Edit{{Path: "a.c", Line: places[from][0], Column: places[from][1], EndLine: places[to][0], EndColumn: places[to][1], Text: text}}, edits...)
			want = want[:from] + text + want[to:]
		}
		f.Files, f.ReviewComments = shown(lines, []string{"\n", "\r\n"}[random.IntN(2)], [2]int{1, len(lines)}), nil
		if err := f.client.PublishReview(t.Context(), githubtest.Pull, withFix(lines, edits...)); err != nil {
			t.Fatal(err)
		}
		got, offered := click(lines, f.ReviewComments[0])
		if offered && got != want {
			t.Fatalf("%+v gives %q, want %q", edits, got, want)
		} else if offered {
			offers++
		}
	}
	if offers < 150 {
		t.Errorf("only %d of 200 fixes were offered", offers)
	}
}

func TestNoPartOfAFixIsSuggested(t *testing.T) {
	lines := strings.Fields("one two three four five six")
	edit := func(path string, line int) diffgate.Edit {
		return diffgate.Edit{Path: path, Line: line, Column: 1, EndLine: line, EndColumn: 2, Text: "x"}
	}
	otherLines := strings.Fields("one TWO three four five six")
	for name, test := range map[string]struct {
		files []githubtest.File
		edits []diffgate.Edit
	}{
		"outside the diff":        {shown(lines, "\n", [2]int{1, 3}), []diffgate.Edit{edit("a.c", 2), edit("a.c", 5)}},
		"in two hunks":            {shown(lines, "\n", [2]int{1, 3}, [2]int{4, 6}), []diffgate.Edit{edit("a.c", 3), edit("a.c", 4)}},
		"in two files":            {shown(lines, "\n", [2]int{1, 6}), []diffgate.Edit{edit("a.c", 2), edit("b.c", 2)}},
		"GitHub shows other text": {shown(otherLines, "\n", [2]int{1, 6}), []diffgate.Edit{edit("a.c", 2)}},
		"forged":                  {shown(lines, "\n", [2]int{1, 6}), []diffgate.Edit{{Path: "a.c", Line: 2, Column: -9, EndLine: 1 << 40}}},
	} {
		f := newFixture(t)
		f.Files = test.files
		f.publish(t, withFix(lines, test.edits...))
		if body := f.ReviewComments[0].Body; strings.Contains(body, "suggestion") || !strings.Contains(body, "`diffgate fix` repairs it") {
			t.Errorf("%s: the comment is:\n%s", name, body)
		}
	}
}

func TestFixedCommentSuggestsNothing(t *testing.T) {
	f, lines := newFixture(t), []string{"one", "two"}
	f.Files = shown(lines, "\n", [2]int{1, 2})
	f.publish(t, withFix(lines, diffgate.Edit{Path: "a.c", Line: 2, Column: 1, EndLine: 3, EndColumn: 1}))
	if got, _ := click(lines, f.ReviewComments[0]); got != "one\n" {
		t.Errorf("deleting the last line gives %q", got)
	}
	f.publish(t, reportOf())
	if _, offered := click(lines, f.ReviewComments[0]); offered {
		t.Errorf("the comment is:\n%s", f.ReviewComments[0].Body)
	}
}
