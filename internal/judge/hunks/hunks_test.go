package hunks_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/judge/hunks"
)

// The lines are those that could pass for parts of a patch.
func TestDiffLeadsFromOldToNew(t *testing.T) {
	pool := []string{"-- i;", "++ i;", "-- a/0", "++ b/0", "@@ -1 +1 @@", "diff --git a/1 b/1", "", " ", "\\ No newline at end of file", "x\r", "\x00", "}"}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (lines []string) {
		for range random.IntN(12) {
			lines = append(lines, pool[random.IntN(len(pool))]+"\n")
		}
		return lines
	}
	var lines [][2][]string
	var texts []hunks.Texts
	for range 300 {
		shared := draw()
		before, after := slices.Concat(draw(), shared, draw()), slices.Concat(draw(), shared, draw())
		lines = append(lines, [2][]string{before, after})
		texts = append(texts, hunks.Texts{Old: strings.Join(before, ""), New: strings.Join(after, "")})
	}
	diffs, err := hunks.Compare(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, diff := range diffs {
		before, after := lines[i][0], lines[i][1]
		patched := slices.Clone(before)
		for _, h := range slices.Backward(diff) {
			patched = slices.Replace(patched, h.Old.Start-1, h.Old.End-1, after[h.New.Start-1:h.New.End-1]...)
		}
		if !slices.Equal(patched, after) {
			t.Fatalf("%v does not lead from %q to %q", diff, before, after)
		}
		for old := 1; old <= len(before); old++ {
			if line, _ := diff.Map(old); line > 0 {
				if back, _ := diff.Reverse().Map(line); back != old || before[old-1] != after[line-1] {
					t.Fatalf("%v maps %d to %d and back to %d", diff, old, line, back)
				}
			}
		}
	}
}

func TestLastLineEndIsNoChange(t *testing.T) {
	diffs, err := hunks.Compare(t.Context(), []hunks.Texts{{Old: "a\nb", New: "a\nb\nc\n"}})
	if want := (hunks.Diff{{Old: hunks.Span{Start: 3, End: 3}, New: hunks.Span{Start: 3, End: 4}}}); err != nil || !slices.Equal(diffs[0], want) {
		t.Errorf("got %v, %v", diffs, err)
	}
}
