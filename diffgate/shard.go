package diffgate

import "fmt"

// A Shard is share Index of Count, from 1. The zero value is all the work.
type Shard struct{ Index, Count int }

// String returns "Index/Count".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }
