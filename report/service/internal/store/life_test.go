package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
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
func TestLifeInRandomHistories(t *testing.T) {
	s, repo := newStore(t)
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 7))
		results, lives := randomHistory(random, 14)
		var runs []*Run
		for _, i := range random.Perm(len(results)) {
			runs = append(runs, add(t, s, Upload{repo, fmt.Sprint("branch", seed), 0, results[i]}))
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

func TestLifeWithoutEveryChange(t *testing.T) {
	s, repo := newStore(t)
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
				result.Findings = []diffgate.Finding{{State: state, Path: "a.c", Fingerprint: "x"}}
			}
			if run := add(t, s, Upload{repo, history, 0, result}); letter == 'N' || letter == 'E' {
				start = run
			}
		}
		if got := tell(t, s, start, must(s.Finding(t.Context(), start, "x", false))); got != want {
			t.Errorf("%s: got %s, want %s", history, got, want)
		}
	}
}
