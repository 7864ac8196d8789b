package flow

import "hash/maphash"

// mostCells bounds the table of an alignment. Beyond it a function counts as rewritten.
const mostCells = 4 << 20

// Align returns, by ID, the node of an earlier version that each node of a
// function is, or nil. It takes their longest common subsequence.
func Align(before, after *Graph) []*Node {
	was := make([]*Node, len(after.Nodes))
	old, now := signatures(before), signatures(after)
	start := 0
	for ; start < min(len(old), len(now)) && old[start] == now[start]; start++ {
		was[start] = before.Nodes[start]
	}
	for len(old) > start && len(now) > start && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
		was[len(now)] = before.Nodes[len(old)]
	}
	old, now = old[start:], now[start:]
	width := len(now) + 1
	if (len(old)+1)*width > mostCells {
		return was
	}
	common := make([]uint16, (len(old)+1)*width)
	for i := len(old) - 1; i >= 0; i-- {
		for j := len(now) - 1; j >= 0; j-- {
			if old[i] == now[j] {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			} else {
				common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(old) && j < len(now); {
		switch {
		case old[i] == now[j]:
			was[start+j] = before.Nodes[start+i]
			i, j = i+1, j+1
		case common[(i+1)*width+j] >= common[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return was
}

func signatures(g *Graph) []uint64 {
	all := make([]uint64, len(g.Nodes))
	for i, n := range g.Nodes {
		text := ""
		switch {
		case n.Op == Branch && n.Place != nil && n.Place.Kind != Temporary:
			// "!p" and "p == NULL" are one test.
			all[i] = maphash.Comparable(seed, [2]any{n.Place.Text, n.Holds})
			if n.Holds[0]&n.Holds[1] == 0 {
				continue
			}
		case n.Op == Jump:
			text = n.Stmt.Label
		case n.Op == Assign || n.Op == Deref:
			text = n.Place.Text
		}
		all[i] += Hash(n.Expr)*31 + maphash.String(seed, text) + uint64(n.Op)
	}
	return all
}
