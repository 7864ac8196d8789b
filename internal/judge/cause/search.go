package cause

// The search keeps a set of suspects that is known to be enough: with all of
// them taken back, the finding goes. It starts from the likeliest single ones,
// else from all, and drops ever smaller runs of the least likely until none
// can be dropped. So where each of several hunks causes the finding alone, all
// of them stay in the set.
//
// A tree that does not compile is no evidence. The hunks that go with the ones
// just moved are then looked for by the compiler's error and moved too, which
// is how a call and its import, or all the uses of a renamed function, go
// together.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/sets"
)

const (
	// singlesTried is how many suspects are tried alone before halving. One of
	// the first few is usually right, and halving takes more trials than that.
	singlesTried = 5

	// singlesMended is how many of those are tried again with their partners.
	singlesMended = 2

	// earlierTried is how many of the latest causes of other findings are tried.
	earlierTried = 3

	// mostMends bounds the attempts to make one tree compile.
	mostMends = 6

	// mostPlaces is the largest set that still tells a reader something.
	mostPlaces = 20
)

// A Trial takes back some suspects and reports whether the finding goes, or
// else why the tree could not be analysed.
type Trial func(suspects []Suspect) (isGone bool, failure *Failure, err error)

type result struct {
	isGone  bool
	failure *Failure
}

// A search names suspects by their index, so a sorted set has the likeliest first.
type search struct {
	suspects []Suspect
	trial    Trial
	results  map[string]result
	err      error // the first, after which every trial fails
}

// Search returns the proven cause among ranked suspects. It returns nil if
// taking back all of them does not remove the finding, and an error if a trial
// does, as when time runs out. The causes of earlier findings are tried early,
// since one hunk often has many.
func Search(suspects []Suspect, earlier []*Cause, trial Trial) (*Cause, error) {
	s := &search{suspects: suspects, trial: trial, results: map[string]result{}}
	enough := s.start(earlier)
	for size := (len(enough) + 1) / 2; len(enough) > 1 && s.err == nil; {
		smaller := s.dropRun(enough, size)
		switch {
		case smaller != nil:
			enough, size = smaller, min(size, (len(smaller)+1)/2)
		case size > 1:
			size = (size + 1) / 2
		default:
			return s.cause(enough), s.err
		}
	}
	return s.cause(enough), s.err
}

func (s *search) start(earlier []*Cause) (enough []int) {
	all := make([]int, len(s.suspects))
	for i := range all {
		all[i] = i
	}
	var likely [][]int
	for i := range min(singlesTried, len(all)) {
		likely = append(likely, []int{i})
	}
	for _, cause := range earlier[max(len(earlier)-earlierTried, 0):] {
		set := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return !slices.Contains(cause.Places, s.suspects[i].Place()) })
		if len(set) > 0 {
			likely = slices.Insert(likely, 1, set)
		}
	}
	for _, set := range likely {
		if s.try(set).isGone {
			return set
		}
	}
	for i := range min(singlesMended, len(all)) {
		if set, isGone := s.mend([]int{i}, []int{i}, without(all, []int{i})); isGone {
			return set
		}
	}
	if len(all) > 0 && s.try(all).isGone {
		return all
	}
	return nil
}

// dropRun returns a smaller set that is enough, or nil.
func (s *search) dropRun(enough []int, size int) []int {
	for end := len(enough); end > 0; end -= size {
		run := enough[max(end-size, 0):end]
		rest := without(enough, run)
		// Either the rest needs some of the run, or the run takes some of the rest along.
		for _, movable := range [][]int{run, rest} {
			if set, isGone := s.mend(rest, run, movable); isGone && len(set) < len(enough) {
				return set
			}
		}
	}
	return nil
}

// mend tries a set. While its tree does not compile, it moves into or out of
// the set those of the movable suspects that go with the ones already moved.
func (s *search) mend(set, moved, movable []int) (_ []int, isGone bool) {
	for range mostMends {
		if len(set) == 0 {
			break
		}
		tried := s.try(set)
		if tried.failure == nil {
			return set, tried.isGone
		}
		partners := s.partners(tried.failure, moved, movable)
		if len(partners) == 0 {
			break
		}
		if slices.Contains(set, partners[0]) {
			set = without(set, partners)
		} else {
			set = slices.Sorted(slices.Values(slices.Concat(set, partners)))
		}
		moved, movable = slices.Concat(moved, partners), without(movable, partners)
	}
	return nil, false
}

// partners returns the candidates that best explain a failure: they change a
// name that its message has, or lie in the declaration of one, or failing that
// change one that the moved hunks change.
func (s *search) partners(failure *Failure, moved, candidates []int) (best []int) {
	const inMessage, declaresIt, inMoved, inFile = 8, 4, 2, 1
	said := sets.Sorted(source.Words(failure.Message))
	var alongside []string
	for _, i := range moved {
		alongside = append(alongside, s.suspects[i].changedNames()...)
	}
	alongside = sets.Sorted(alongside)
	bestScore := 1
	for _, i := range candidates {
		names, score := s.suspects[i].changedNames(), 0
		if slices.ContainsFunc(names, func(name string) bool { return sets.Has(said, name) }) {
			score += inMessage
		}
		if sets.Has(said, s.suspects[i].declaredName()) {
			score += declaresIt
		}
		if slices.ContainsFunc(names, func(name string) bool { return sets.Has(alongside, name) }) {
			score += inMoved
		}
		if file := s.suspects[i].File; failure.Path != "" && (file.HeadPath == failure.Path || file.BasePath == failure.Path) {
			score += inFile
		}
		switch {
		case score > bestScore:
			best, bestScore = []int{i}, score
		case score == bestScore:
			best = append(best, i)
		}
	}
	return best
}

// declaredName returns the name of the type or function that a hunk starts in.
func (s *Suspect) declaredName() string {
	head := s.File.Head
	if function := head.FunctionAt(s.line); function != nil {
		return function.Name[strings.LastIndex(function.Name, ".")+1:]
	}
	if start, end := declarationAt(head, s.line); start < end {
		if tokens := head.Statements[start].Tokens(); slices.ContainsFunc(tokens, source.IsName) {
			return tokens[slices.IndexFunc(tokens, source.IsName)]
		}
	}
	return ""
}

// changedNames returns the names that only one side of a hunk has.
func (s *Suspect) changedNames() []string {
	if s.Hunk == NoHunk {
		return source.Words(s.File.BasePath + " " + s.File.HeadPath)
	}
	hunk := s.File.Lines[s.Hunk]
	before, after := sets.Sorted(wordsIn(s.File.Base, hunk.Old)), sets.Sorted(wordsIn(s.File.Head, hunk.New))
	return slices.DeleteFunc(slices.Concat(before, after), func(word string) bool {
		return !source.IsName(word) || sets.Has(before, word) && sets.Has(after, word)
	})
}

func (s *search) try(set []int) result {
	key := fmt.Sprint(set)
	tried, isKnown := s.results[key]
	if isKnown || s.err != nil {
		return tried
	}
	var chosen []Suspect
	for _, i := range set {
		chosen = append(chosen, s.suspects[i])
	}
	tried.isGone, tried.failure, s.err = s.trial(chosen)
	if s.err != nil {
		return result{}
	}
	s.results[key] = tried
	return tried
}

// cause names a set that no suspect can be dropped from. Those that are only
// in it so that the tree compiles come last.
func (s *search) cause(enough []int) *Cause {
	if len(enough) == 0 || s.err != nil {
		return nil
	}
	companions := slices.DeleteFunc(slices.Clone(enough), func(i int) bool { return s.results[fmt.Sprint(without(enough, []int{i}))].failure == nil })
	var places []Place
	ordered := slices.Concat(without(enough, companions), companions)
	for _, i := range ordered {
		places = append(places, s.suspects[i].Place())
	}
	kind := s.suspects[ordered[0]].Kind
	if len(places) > mostPlaces {
		return &Cause{Places: places[:1], Kind: kind}
	}
	return &Cause{Places: places, Kind: kind, Proven: true}
}

// without returns a set less some of its members, which are sorted.
func without(set, members []int) []int {
	return slices.DeleteFunc(slices.Clone(set), func(i int) bool {
		_, found := slices.BinarySearch(members, i)
		return found
	})
}
