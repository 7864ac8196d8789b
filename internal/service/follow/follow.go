// Package follow tells which findings of two results are the same.
//
// The gate pairs findings through the diff of their trees. Between two pushes
// of a pull request, or a decision and a later check, there is no such diff,
// and fingerprints do not suffice: one changes with its file's name or its
// line's text, and passes to a look-alike when that is added above it. So
// findings are compared by their line and the lines around it, and the
// likeliest pairs are taken first.
package follow

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A Pair is an earlier and a later sighting of one finding, by their indexes.
type Pair struct {
	Earlier, Later int

	// Sure says that the evidence is strong enough to excuse a finding by.
	Sure bool

	score float64
}

// reach is how many candidates on either side of its own rank a sighting is
// compared with, which keeps the work linear in a crowd of look-alikes.
const reach = 16

// Match pairs sightings one to one. Both lists are in the order of their places.
// If possible is not nil, it rules pairs out.
func Match(earlier, later []Sighting, possible func(earlier, later int) bool) []Pair {
	var candidates []Pair
	for _, p := range meetings(earlier, later) {
		if possible != nil && !possible(p.Earlier, p.Later) {
			continue
		}
		if p.score, p.Sure = compare(&earlier[p.Earlier], &later[p.Later]); p.score > 0 {
			candidates = append(candidates, p)
		}
	}
	slices.SortFunc(candidates, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(b.score, a.score), a.Earlier-b.Earlier, a.Later-b.Later)
	})
	takenEarlier, takenLater := make([]bool, len(earlier)), make([]bool, len(later))
	var pairs []Pair
	for _, p := range candidates {
		if !takenEarlier[p.Earlier] && !takenLater[p.Later] {
			takenEarlier[p.Earlier], takenLater[p.Later] = true, true
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// A key is something that two sightings of one finding may have in common.
type key struct{ rule, kind, text string }

func group(sightings []Sighting) map[key][]int {
	groups := map[key][]int{}
	for i := range sightings {
		s := &sightings[i]
		for _, k := range []key{{s.Rule, "fingerprint", s.Fingerprint}, {s.Rule, "fingerprint", s.Was}, {s.Rule, "path", s.Path},
			{s.Rule, "code", s.Code}, {s.Rule, "function", s.Function}, {s.Rule, "above", strings.Join(s.Above, "\n")}} {
			if k.text != "" {
				groups[k] = append(groups[k], i)
			}
		}
	}
	return groups
}

// meetings returns the pairs that are worth comparing.
func meetings(earlier, later []Sighting) []Pair {
	var pairs []Pair
	seen, laterGroups := map[Pair]bool{}, group(later)
	for k, ours := range group(earlier) {
		theirs := laterGroups[k]
		for rank, e := range ours {
			middle, width := rank*len(theirs)/len(ours), max(reach, reach*reach/len(ours))
			for _, l := range theirs[max(middle-width, 0):min(middle+width+1, len(theirs))] {
				if p := (Pair{Earlier: e, Later: l}); !seen[p] {
					seen[p] = true
					pairs = append(pairs, p)
				}
			}
		}
	}
	return pairs
}

// compare returns how likely two sightings of a rule are of one finding, or 0.
func compare(a, b *Sighting) (score float64, sure bool) {
	var (
		named    = a.Fingerprint != "" && (a.Fingerprint == b.Fingerprint || a.Fingerprint == b.Was)
		sameFile = a.Path == b.Path
		sameCode = a.Code != "" && a.Code == b.Code
		code     = likeness(a.Code, b.Code)
	)
	if !named && !sameFile && code < 0.5 {
		return 0, false
	}
	around := surroundings(a, b)
	sameFunction := a.Function == b.Function
	// One idiom often stands in many functions, between the same few lines.
	switch {
	case named:
		sure = true
	case sameFile && sameFunction:
		sure = sameCode && around >= 0.5 || a.Message == b.Message && code >= 0.7 && around >= 0.8
	case sameFile:
		sure = sameCode && around == 1 // the function was renamed
	default:
		sure = sameCode && sameFunction && around >= 0.8
	}
	var (
		edited  = sameFile && (code >= 0.5 && around >= 0.4 || around >= 0.9 && a.Message == b.Message)
		moved   = code >= 0.5 && around >= 0.7
		carried = sameCode && sameFunction && a.Function != "" // with its function, whose other lines changed
	)
	if !sure && !edited && !moved && !carried {
		return 0, false
	}
	// The surroundings outweigh the fingerprint, which look-alikes pass on.
	score = 4*around + 2*code + 0.01/float64(1+max(a.Line-b.Line, b.Line-a.Line))
	for _, hint := range []bool{named, sameFile, sameFunction, a.Message == b.Message} {
		if hint {
			score += 0.1
		}
	}
	return score, sure
}

// surroundings returns from 0 to 1 how alike the neighbouring lines are. The
// nearest count most, and a line that has shifted counts for less.
func surroundings(a, b *Sighting) float64 {
	var sum, weights float64
	for _, sides := range [][2][]string{{a.Above, b.Above}, {a.Below, b.Below}} {
		ours, theirs := sides[0], sides[1]
		if len(ours) < len(theirs) {
			ours, theirs = theirs, ours
		}
		for i, line := range ours {
			weight, best := 1/float64(int(1)<<i), 0.0
			switch {
			case i < len(theirs) && theirs[i] == line:
				best = 1
			case slices.Contains(theirs, line):
				best = 0.7
			case i < len(theirs):
				best = 0.8 * likeness(line, theirs[i])
			default:
				weight /= 2 // the file or the excerpt ends there
			}
			sum, weights = sum+weight*best, weights+weight
		}
	}
	if weights == 0 {
		return likeness(a.Code, b.Code)
	}
	return sum / weights
}

// likeness returns from 0 to 1 how many words and signs two lines share.
func likeness(a, b string) float64 {
	if a == "" || b == "" {
		return 0
	}
	if a == b {
		return 1
	}
	ours, theirs := tokens(a), tokens(b)
	total, shared := len(ours)+len(theirs), 0
	for _, token := range ours {
		if i := slices.Index(theirs, token); i >= 0 {
			theirs[i] = ""
			shared += 2
		}
	}
	return float64(shared) / float64(max(total, 1))
}

func tokens(line string) (list []string) {
	word := -1
	for i, r := range line + " " {
		if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			if word < 0 {
				word = i
			}
			continue
		}
		if word >= 0 {
			list, word = append(list, line[word:i]), -1
		}
		if r != ' ' {
			list = append(list, string(r))
		}
	}
	return list
}

// Alike reports whether one line may be another after a small edit.
func Alike(a, b string) bool { return a == b || likeness(a, b) >= 0.7 }
