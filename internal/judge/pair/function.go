package pair

// Whether two functions are one.

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// sameFunction reports whether two scopes are one function, perhaps moved to
// another file or renamed.
func sameFunction(a, b *scope) bool {
	switch sameFile := a.file.other == b.file; {
	case sameFile && a.name == b.name:
		return true
	case !a.isOneSided() || !b.isOneSided():
		return false
	case sameFile || a.bareName() == b.bareName():
		return bodyLikeness(a, b) >= sharedBody
	}
	return bodyLikeness(a, b) >= sharedBodyAlone
}

// bareName returns the name by which a function is called, without its type.
func (s *scope) bareName() string { return s.name[strings.LastIndexAny(s.name, ".:")+1:] }

// bodyLikeness returns the share of two functions' code that is the same but
// for renaming. Namesakes need only share their tokens, not whole statements.
func bodyLikeness(a, b *scope) float64 {
	return remember(&a.likeness, b, func() float64 {
		ours, theirs := a.pieces(b), b.pieces(a)
		if len(ours)+len(theirs) == 0 {
			return 1
		}
		return share(2*common(ours, theirs), len(ours)+len(theirs))
	})
}

// pieces returns what a function's body is compared by.
func (s *scope) pieces(other *scope) (pieces []string) {
	for _, i := range s.statements[1:] {
		tokens := significant(s.file.tokens(i))
		if s.bareName() == other.bareName() {
			pieces = append(pieces, tokens...)
			continue
		}
		for j, token := range tokens {
			if source.IsName(token) && !other.uses(token) && (!s.calls(i, token) || s.file.isRenamed(token)) {
				tokens[j] = ""
			}
		}
		// Once for each token, so that long statements weigh more.
		pieces = append(pieces, slices.Repeat([]string{strings.Join(tokens, " ")}, len(tokens))...)
	}
	return pieces
}

// inOneFunction is sameFunction for findings with other evidence on their
// side. It also accepts a function that was both renamed and rewritten, if it
// speaks of the same things apart from the flagged code, has its callers, or
// has the words of its name.
func inOneFunction(b, h *site) bool {
	if sameFunction(b.scope, h.scope) {
		return true
	}
	if !b.scope.isOneSided() || !h.scope.isOneSided() {
		return false
	}
	o := remember(&b.scope.overlaps, h.scope, func() overlap { return overlapOf(b.scope, h.scope) })
	flagged := 0
	for _, term := range b.expression().terms {
		if o.shared[term] {
			flagged++
		}
	}
	sameFile := b.file.other == h.file
	needed := sharedBodyAlone
	if sameFile {
		needed = sharedVocabulary
	}
	return o.sameCaller || o.sameWords || share(2*(len(o.shared)-flagged), o.total-2*flagged) >= needed
}

// An overlap is what two functions have in common however they are written.
type overlap struct {
	shared     map[string]bool // of their vocabularies
	total      int             // the size of both vocabularies
	sameCaller bool            // a function that called the one now calls the other
	sameWords  bool            // one name holds all the words of the other
}

func overlapOf(a, b *scope) overlap {
	ours, theirs := a.vocabulary(), b.vocabulary()
	o := overlap{shared: map[string]bool{}, total: len(ours) + len(theirs)}
	for term := range ours {
		if theirs[term] {
			o.shared[term] = true
		}
	}
	o.sameCaller = slices.ContainsFunc(firstFew(a.file.callersOf(a.bareName())), func(caller *scope) bool {
		return !caller.uses(b.bareName()) && slices.ContainsFunc(caller.namesakes(), func(other *scope) bool { return other.uses(b.bareName()) })
	})
	ourName, theirName := wordsOfName(a.name), wordsOfName(b.name)
	o.sameWords = a.bareName() != b.bareName() && common(ourName, theirName) == min(len(ourName), len(theirName))
	return o
}

var wordOfName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Lu}*[\p{Ll}\d]+|\p{Lu}+`) })

// wordsOfName cuts up "ring_resize" and "resizeRing" alike.
func wordsOfName(name string) []string {
	return mapped(wordOfName().FindAllString(name, -1), strings.ToLower)
}

// vocabulary returns the terms of a function that renaming its variables leaves.
func (s *scope) vocabulary() map[string]bool {
	vocabulary := map[string]bool{}
	for _, i := range s.statements[1:] {
		for _, term := range termsOf(s.file.tokens(i)) {
			if !s.declares(term) {
				vocabulary[term] = true
			}
		}
	}
	return vocabulary
}

// callersOf returns the file's functions that call a name.
func (v *version) callersOf(name string) []*scope {
	if v.callers == nil {
		v.callers = map[string][]*scope{}
		for i := range v.Statements {
			s := v.scopeOf(i)
			for _, callee := range callees(v, i) {
				if known := v.callers[callee]; !s.isHeader(i) && (len(known) == 0 || known[len(known)-1] != s) {
					v.callers[callee] = append(known, s)
				}
			}
		}
	}
	return v.callers[name]
}
