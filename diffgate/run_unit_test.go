package diffgate

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestShardsDivideTheWorkEvenly(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 50 {
		work, largest := &task{}, int64(0)
		for i := range random.IntN(30) {
			unit := &Unit{Cost: random.Int64N(50_000)}
			work.items, largest = append(work.items, &item{id: strconv.Itoa(i), head: unit}), max(largest, unit.Cost+unitOverhead)
		}
		count, takers := 1+random.IntN(5), map[*item]int{}
		loads := make([]int64, count)
		for index := range count {
			mine, _ := chooseShare(Shard{Index: index + 1, Count: count}, []*task{work}, func(*item) bool { return true })
			for _, it := range work.itemsWhere(func(it *item) bool { return mine[it] }) {
				takers[it]++
				loads[index] += it.head.Cost + unitOverhead
			}
		}
		if slices.ContainsFunc(work.items, func(it *item) bool { return takers[it] != 1 }) || slices.Max(loads)-slices.Min(loads) > largest {
			t.Fatalf("%d units in %d shards: loads %v", len(work.items), count, loads)
		}
	}
}

func TestAFullDiskIsNotTheCodesFault(t *testing.T) {
	for message, want := range map[string]FailureKind{"cc1: No space left on device": FailureCrashed, "'x' undeclared": FailureBroken} {
		if got := blameMachine(&Failure{Kind: FailureBroken, Message: message}); got.Kind != want {
			t.Errorf("%s: got %s, want %s", message, got.Kind, want)
		}
	}
}

func TestAFailedBatchIsSplitByBlame(t *testing.T) {
	var batch []candidate
	for _, path := range []string{"a", "b", "c", "d"} {
		batch = append(batch, candidate{trialCase: &trialCase{Finding: Finding{Fixes: []Fix{{Edits: []Edit{{Path: path}}}}}}})
	}
	if parts := divide(batch, map[string]bool{"b": true}); len(parts[0]) != 3 || parts[1][0] != batch[1] {
		t.Errorf("the blamed fix is not alone: %v", parts)
	}
	if parts := divide(batch, map[string]bool{"elsewhere": true}); len(parts[0]) != 2 || len(parts[1]) != 2 {
		t.Errorf("with no blame, got %v", parts)
	}
}
