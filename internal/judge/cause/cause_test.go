package cause_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/cause"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

// suspects returns one for each line that a header gains, in order. Line 2i+1
// holds the i-th name.
func suspects(t *testing.T, names []string) []cause.Suspect {
	t.Helper()
	var before, after string
	for i, name := range names {
		before, after = before+fmt.Sprintf("kept%d;\n", i), after+fmt.Sprintf("%s;\nkept%d;\n", name, i)
	}
	texts := map[diff.Name]string{diff.InBase("h.h"): before, diff.InHead("h.h"): after, diff.InHead("a.c"): "x = LIMIT;\n"}
	files := diff.New([]git.Change{{Old: "h.h", New: "h.h"}}, func(at diff.Name) ([]byte, error) { return []byte(texts[at]), nil })
	if err := files.Load(t.Context(), []diff.Name{diff.InHead("a.c"), diff.InHead("h.h")}); err != nil {
		t.Fatal(err)
	}
	return cause.Rank(files, &cause.Finding{Path: "a.c", Line: 1}, []string{"h.h"})
}

func indexes(places []cause.Place) (found []int) {
	for _, place := range places {
		found = append(found, place.Line/2)
	}
	return found
}

func has(chosen []cause.Suspect, i int) bool {
	return slices.ContainsFunc(chosen, func(s cause.Suspect) bool { return s.Hunk == i })
}

func TestRankPrefersAHunkThatNamesWhatTheLineNames(t *testing.T) {
	if first := suspects(t, []string{"one", "LIMIT", "two"})[0]; first.Hunk != 1 || first.Kind != cause.Dependency {
		t.Errorf("the first is %+v", first)
	}
}

// Some hunks each cause the finding, and some pairs compile only together.
// The proven cause is the former with their partners, and nothing else.
func TestSearchFindsExactlyTheCauses(t *testing.T) {
	const count = 14
	random := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		names, partner, order := make([]string, count), map[int]int{}, random.Perm(count)
		for i := range names {
			names[i] = fmt.Sprintf("own%d", i)
		}
		for pair := range slices.Chunk(order[:2*random.IntN(4)], 2) {
			partner[pair[0]], partner[pair[1]], names[pair[1]] = pair[1], pair[0], names[pair[0]]
		}
		causes := random.Perm(count)[:1+random.IntN(3)]
		want := slices.Clone(causes)
		for _, i := range causes {
			if other, ok := partner[i]; ok && !slices.Contains(want, other) {
				want = append(want, other)
			}
		}
		got, err := cause.Search(suspects(t, names), nil, func(chosen []cause.Suspect) (bool, *cause.Failure, error) {
			for i := range count {
				if other, ok := partner[i]; ok && has(chosen, i) != has(chosen, other) {
					return false, &cause.Failure{Message: "undefined: " + names[i]}, nil
				}
			}
			return !slices.ContainsFunc(causes, func(i int) bool { return !has(chosen, i) }), nil, nil
		})
		if err != nil || got == nil || !got.Proven || !slices.Equal(slices.Sorted(slices.Values(indexes(got.Places))), slices.Sorted(slices.Values(want))) {
			t.Fatalf("causes %v, partners %v: got %+v, %v", causes, partner, got, err)
		}
	}
}

func TestSearchProvesNothingWithoutEvidence(t *testing.T) {
	ranked, timeUp, calls := suspects(t, []string{"a", "b", "c", "d", "e", "f", "g"}), errors.New("time is up"), 0
	for name, trial := range map[string]cause.Trial{
		"it stays":         func([]cause.Suspect) (bool, *cause.Failure, error) { return false, nil, nil },
		"nothing compiles": func([]cause.Suspect) (bool, *cause.Failure, error) { return false, &cause.Failure{}, nil },
		"time runs out before the set is the smallest": func(chosen []cause.Suspect) (bool, *cause.Failure, error) {
			if calls++; calls > 6 {
				return false, nil, timeUp
			}
			return has(chosen, 6), nil, nil
		},
	} {
		if got, _ := cause.Search(ranked, nil, trial); got != nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestSearchTriesAnEarlierCauseEarly(t *testing.T) {
	trials := 0
	got, _ := cause.Search(suspects(t, []string{"a", "b", "c", "d", "e", "f", "g"}), []*cause.Cause{{Places: []cause.Place{{Path: "h.h", Line: 13}}}}, func(chosen []cause.Suspect) (bool, *cause.Failure, error) {
		trials++
		return has(chosen, 6), nil, nil
	})
	if got == nil || got.Places[0].Line != 13 || trials != 2 {
		t.Errorf("got %+v after %d trials", got, trials)
	}
}
