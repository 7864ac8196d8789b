package diffgate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/diffgate/diffgate/internal/cache"
)

// unitOverhead is what any unit costs beyond its size, in bytes of source.
const unitOverhead = 2000

// chooseShare returns the shard's items, and a hash of the whole division. The
// costliest item goes to the least loaded shard, and so on, by nothing that
// differs between machines.
func chooseShare(s Shard, tasks []*task, wanted func(*item) bool) (mine map[*item]bool, division string) {
	type job struct {
		*item
		cost int64
	}
	var jobs []job
	for _, t := range tasks {
		for _, it := range t.itemsWhere(wanted) {
			j := job{item: it}
			if it.head != nil {
				j.cost += it.head.Cost + unitOverhead
			}
			if it.base != nil && it.affected {
				j.cost += it.base.Cost + unitOverhead
			}
			jobs = append(jobs, j)
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(b.cost, a.cost) })
	mine = map[*item]bool{}
	loads := make([]int64, max(min(s.Count, len(jobs)), 1))
	key := cache.NewKey("division")
	for _, j := range jobs {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += j.cost
		mine[j.item] = s.Count == 0 || lightest == s.Index-1
		key.Add(j.id, strconv.Itoa(lightest))
	}
	return mine, key.String()
}
