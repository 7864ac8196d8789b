package pair

import (
	"slices"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// A scope is a function, or all of a file's code outside functions.
type scope struct {
	file       *version
	name       string
	statements []int

	// These are filled on first use.
	holders     map[string][]int    // the statements that hold each name
	counts      map[string]int      // of each statement's code
	fresh       map[string][]int    // the holders that the other side lacks
	definitions map[string][]value  // of each variable
	branches    map[int]*branch     // that each statement lies in
	likeness    map[*scope]float64  // of its body to others
	overlaps    map[*scope]overlap  // of its vocabulary with others
	bindings    map[*scope][]values // of its parameters, by each call from another
	others      *[]*scope
	relocated   *bool
}

// scopeOf returns the scope of a statement; of -1, the one outside functions.
func (v *version) scopeOf(statement int) *scope {
	if statement < 0 {
		return v.scope(-1)
	}
	return v.scope(v.Statements[statement].Function)
}

func (v *version) scope(function int32) *scope {
	return remember(&v.scopes, function, func() *scope {
		s := &scope{file: v}
		start, end := 0, len(v.Statements)
		if function >= 0 {
			f := v.Functions[function]
			s.name, start, end = f.Name, f.Start, f.End
		}
		for i := start; i < end; i++ {
			if v.Statements[i].Function == function {
				s.statements = append(s.statements, i)
			}
		}
		return s
	})
}

// named returns the file's scopes of a name.
func (v *version) named(name string) (scopes []*scope) {
	if v.byName == nil {
		v.byName = map[string][]int32{"": {-1}}
		for i, f := range v.Functions {
			v.byName[f.Name] = append(v.byName[f.Name], int32(i))
		}
	}
	for _, function := range firstFew(v.byName[name]) {
		scopes = append(scopes, v.scope(function))
	}
	return scopes
}

// namesakes returns the scopes of the same name in the file's other version.
func (s *scope) namesakes() []*scope {
	if s.others == nil {
		s.others = new(slices.Clip(s.file.other.named(s.name)))
	}
	return *s.others
}

// isOneSided reports whether the scope is a function that the change adds,
// removes, renames or moves to another file.
func (s *scope) isOneSided() bool { return len(s.namesakes()) == 0 }

func (s *scope) isHeader(statement int) bool { return s.name != "" && s.statements[0] == statement }

// holding returns the scope's statements in which a name or literal occurs.
func (s *scope) holding(name string) []int {
	if s.holders == nil {
		s.holders = map[string][]int{}
		for _, i := range s.statements {
			tokens := s.file.tokens(i)
			for j, token := range tokens {
				isTag := j > 0 && tokens[j-1] == "struct" // a variable may have its name
				mayBeName := isTerm(token) || s.file.Language == source.C && isWord(token)
				if held := s.holders[token]; mayBeName && !isTag && (len(held) == 0 || held[len(held)-1] != i) {
					s.holders[token] = append(held, i)
				}
			}
		}
	}
	return s.holders[name]
}

// uses reports whether a name occurs in the scope.
func (s *scope) uses(name string) bool { return !isLiteral(name) && len(s.holding(name)) > 0 }

// hasName reports whether a word of a message is one of the scope's names. A
// variable of C may be called "type" or "error", which other languages reserve.
func (s *scope) hasName(word string) bool {
	return s.uses(word) && (source.IsName(word) || s.declares(word))
}

// count returns how many of the scope's statements have this code.
func (s *scope) count(code string) int {
	if s.counts == nil {
		s.counts = map[string]int{}
		for _, i := range s.statements {
			s.counts[s.file.code(i)]++
		}
	}
	return s.counts[code]
}

// A spot is a statement in its scope.
type spot struct {
	*scope
	statement int
}

func (s spot) tokens() []string { return s.file.tokens(s.statement) }

// remember returns the value of a key, which it computes the first time.
func remember[K comparable, V any](known *map[K]V, key K, compute func() V) V {
	value, ok := (*known)[key]
	if !ok {
		value = compute()
		if *known == nil {
			*known = map[K]V{}
		}
		(*known)[key] = value
	}
	return value
}

func firstFew[T any](items []T) []T { return items[:min(len(items), mostAlternatives)] }

// around returns so many of the sorted statements on either side of one.
func around(statements []int, statement, reach int) []int {
	at, _ := slices.BinarySearch(statements, statement)
	return statements[max(at-reach, 0):min(at+reach, len(statements))]
}

// without returns the items that the others lack.
func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}
