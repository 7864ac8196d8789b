package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/webtest"
)

func tell(t *testing.T, s *Store, run *Run, finding *Finding) string {
	var story []string
	for _, event := range must(s.Life(t.Context(), run, finding)) {
		story = append(story, fmt.Sprint(event.Kind, "@", event.Run.Head))
	}
	return strings.Join(story, " ")
}

// A defect's fingerprint here is its file and its rank in that file, so that
// fingerprints keep passing from one defect to another.
type defect struct {
	name int
	was  diffgate.Previous
}

// randomHistory returns the results of some commits, and each defect's true life.
func randomHistory(random *rand.Rand, commits int) (results []*diffgate.Result, lives map[string][]string) {
	var open []*defect
	lives = map[string][]string{}
	for n := range commits {
		result := resultAt(n)
		report := func(d *defect, f diffgate.Finding, kind EventKind) {
			f.Message = fmt.Sprint(d.name)
			if result.Findings = append(result.Findings, f); kind != "" {
				lives[f.Message] = append(lives[f.Message], fmt.Sprint(kind, "@", n))
			}
		}
		if random.IntN(3) == 0 && len(open) > 0 {
			i := random.IntN(len(open))
			report(open[i], diffgate.Finding{State: diffgate.StateFixed, Path: open[i].was.Path, Fingerprint: open[i].was.Fingerprint}, Fixed)
			open = slices.Delete(open, i, i+1)
		}
		if random.IntN(2) == 0 || n == 0 {
			open = slices.Insert(open, random.IntN(len(open)+1), &defect{name: n})
		}
		ranks := map[string]int{}
		for _, d := range open {
			was, path := d.was, d.was.Path
			if path == "" || random.IntN(8) == 0 {
				path = fmt.Sprint("file", random.IntN(2))
			}
			ranks[path]++
			d.was = diffgate.Previous{Path: path, Fingerprint: fmt.Sprint(path, "-", ranks[path])}
			f, kind := diffgate.Finding{State: diffgate.StateExisting, Path: path, Fingerprint: d.was.Fingerprint}, EventKind("")
			switch {
			case n == 0:
				kind = FirstSeen
			case was.Path == "":
				f.State, kind = diffgate.StateNew, Introduced
			case was != d.was:
				f.Previous, kind = &was, Moved
			}
			report(d, f, kind)
		}
		results = append(results, result)
	}
	for _, d := range open {
		lives[fmt.Sprint(d.name)] = append(lives[fmt.Sprint(d.name)], fmt.Sprint(LastSeen, "@", commits-1))
	}
	return results, lives
}

// From whichever run one starts, and in whichever order the runs came, a
// finding has its true life.
func TestLifeInRandomHistories(t *testing.T) { onBoth(t, testLifeInRandomHistories) }

func testLifeInRandomHistories(t *testing.T, s *Store, repo *Repo) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 7))
		results, lives := randomHistory(random, 14)
		var runs []*Run
		for _, i := range random.Perm(len(results)) {
			runs = append(runs, add(t, s, Upload{Repo: repo, Branch: fmt.Sprint("branch", seed), Result: results[i]}))
		}
		for _, run := range runs {
			for _, f := range must(s.Findings(t.Context(), run, FindingFilter{}, Page{Limit: 99})).Items {
				found := must(s.Finding(t.Context(), run, f.Fingerprint, f.State == diffgate.StateFixed))
				if got, want := tell(t, s, run, found), strings.Join(lives[f.Message], " "); got != want {
					t.Fatalf("seed %d, defect %s seen from commit %s:\n got %s\nwant %s", seed, f.Message, run.Head, got, want)
				}
			}
		}
	}
}

func TestLifeWithoutEveryChange(t *testing.T) { onBoth(t, testLifeWithoutEveryChange) }

func testLifeWithoutEveryChange(t *testing.T, s *Store, repo *Repo) {
	// A letter is a commit's run: the finding is n(ew), e(xisting), f(ixed) or
	// absent (-), or the run is incomplete and does not name it (?). The life
	// is asked of the capital.
	for history, want := range map[string]string{
		"--eEe--":     "first_seen@2 gone@5",
		"nE??":        "introduced@0 last_seen@1",
		"n?E?f":       "introduced@0 fixed@4",
		"nef-eE":      "first_seen@4 last_seen@5",
		"Ne-n":        "introduced@0 gone@2",
		"topic:nnNn-": "introduced@0 gone@4",
	} {
		letters, sameBase := strings.CutPrefix(history, "topic:")
		var start *Run
		for n, letter := range letters {
			result := resultAt(n)
			if result.Complete = letter != '?'; sameBase {
				result.Base.Commit = "main"
			}
			states := map[string]diffgate.State{"n": diffgate.StateNew, "e": diffgate.StateExisting, "f": diffgate.StateFixed}
			if state, ok := states[strings.ToLower(string(letter))]; ok {
				result.Findings = []diffgate.Finding{{State: state, Rule: "r", Severity: "note", Path: "a.c", Fingerprint: "x"}}
			}
			if run := add(t, s, Upload{Repo: repo, Branch: history, Result: result}); letter == 'N' || letter == 'E' {
				start = run
			}
		}
		if got := tell(t, s, start, must(s.Finding(t.Context(), start, "x", false))); got != want {
			t.Errorf("%s: got %s, want %s", history, got, want)
		}
	}
}

// A push of several commits, or a check against a distant base, sees what
// earlier commits did. It must not take the blame for it.
func TestLifeNamesTheRightCommit(t *testing.T) { onBoth(t, testLifeNamesTheRightCommit) }

func testLifeNamesTheRightCommit(t *testing.T, s *Store, repo *Repo) {
	upload := func(n, base int, f diffgate.Finding) *Run {
		f.Path, f.Fingerprint = "a.c", "x"
		result := resultAt(n, f)
		result.Base.Commit, result.Head.Parent = fmt.Sprint(base), fmt.Sprint(n-1)
		return add(t, s, Upload{Repo: repo, Branch: "main", Result: result})
	}
	upload(3, 1, diffgate.Finding{State: diffgate.StateNew})
	distant := upload(4, 0, diffgate.Finding{State: diffgate.StateNew})
	upload(5, 4, diffgate.Finding{State: diffgate.StateFixed, Suppressed: true})
	late := upload(6, 4, diffgate.Finding{State: diffgate.StateFixed})
	for _, run := range []*Run{distant, late} {
		finding := must(s.Finding(t.Context(), run, "x", false))
		if got := tell(t, s, run, finding); got != "introduced@3 suppressed@5" {
			t.Errorf("from commit %s the life is %s", run.Head, got)
		}
		if events := must(s.Life(t.Context(), run, finding)); events[0].Since != "1" || events[1].Since != "" {
			t.Errorf("the events span from %q and %q", events[0].Since, events[1].Since)
		}
	}
}

func TestKindOfMove(t *testing.T) {
	result := &diffgate.Result{Excerpts: []diffgate.Excerpt{{Path: "a.c", Rows: []diffgate.Row{
		{Old: 1, Text: "f(a);"}, {New: 1, Text: "f(b);"}, {Old: 2, New: 2, Text: "g();"}, {New: 3, Text: "  f(a);"},
	}}}}
	for want, f := range map[EventKind]diffgate.Finding{
		Edited:     {Line: 1, Previous: &diffgate.Previous{Path: "a.c", Line: 1}},
		renumbered: {Line: 2, Previous: &diffgate.Previous{Path: "a.c", Line: 2}},
		Moved:      {Line: 3, Previous: &diffgate.Previous{Path: "a.c", Line: 1}},
	} {
		f.Path = "a.c"
		if got := kindOfMove(result, &f); got != want {
			t.Errorf("line %d: %s, want %s", f.Line, got, want)
		}
	}
}

// Each push of a topic branch has its findings as new.
func TestLifeOnATopicBranch(t *testing.T) { onBoth(t, testLifeOnATopicBranch) }

func testLifeOnATopicBranch(t *testing.T, s *Store, repo *Repo) {
	const script, twins = "set -e;cd cart;make | tee log;make docs", "cd stock;make | tee log;ls;set -e;cd cart;make | tee log;make docs"
	var run *Run
	for n, push := range [][2]string{{"a.sh", script}, {"a.sh", twins}, {"b.sh", twins}} {
		result := webtest.Script(n+1, push[0], push[1])
		result.Base.Commit, result.Head.Commit = "main", fmt.Sprint(n+1)
		run = add(t, s, Upload{Repo: repo, Branch: "topic", Result: result})
	}
	findings := must(s.Findings(t.Context(), run, FindingFilter{}, Page{Limit: 9})).Items
	for i, want := range []string{"introduced@2 moved@3 last_seen@3", "introduced@1 moved@3 last_seen@3"} {
		if got := tell(t, s, run, &findings[i]); got != want {
			t.Errorf("line %d: %s, want %s", findings[i].Line, got, want)
		}
	}
}
