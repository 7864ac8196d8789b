// Package program answers what the rules ask about the code around a function:
// what a macro hides, and what a callee does.
//
// It reads only what a question needs, so that its cost follows the change and
// not the repository. A name is looked for in the file, then in the headers
// that the file reaches, then in the few sources that are named like the header
// or the function. Where that fails, the C library's table and the words of the
// name decide. Answers depend on the tree alone, never on the order of questions.
package program

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/c/syntax"
	"github.com/diffgate/diffgate/internal/cache"
)

// mostHeaders is how many headers a file sees, the nearest first.
const mostHeaders = 300

// A Program is the C files of one tree. Its methods may be called concurrently.
type Program struct {
	read    func(path string) *syntax.File
	byName  map[string][]string // paths, by their last element
	byStem  map[string][]string // sources, by that element without signs and extension
	sources cache.Flights[string, *Source]

	mu      sync.RWMutex
	symbols map[string][]symbol // of the files read so far
}

// A symbol is one file's macro, definition or prototype of a name.
type symbol struct {
	source   *Source
	macro    *syntax.Macro
	function *Function
}

// New returns the program of some sources and headers, which read supplies.
func New(paths []string, read func(path string) *syntax.File) *Program {
	p := &Program{read: read, byName: map[string][]string{}, byStem: map[string][]string{}, symbols: map[string][]symbol{}}
	for _, name := range paths {
		base := path.Base(name)
		p.byName[base] = append(p.byName[base], name)
		if strings.HasSuffix(base, ".c") {
			p.byStem[stemOf(base)] = append(p.byStem[stemOf(base)], name)
		}
	}
	return p
}

func stemOf(name string) string {
	return strings.Join(words(strings.TrimSuffix(path.Base(name), path.Ext(name))), "")
}

// A Source is one file, with the names that it sees.
type Source struct {
	*syntax.File
	Path      string
	Functions []*Function

	program  *Program
	included func() []*Source
	distance func() map[*Source]int // of the file itself and its headers

	macros   memo[string, *syntax.Macro]
	callees  memo[string, *Callee]
	noReturn memo[string, bool]
}

// Source reads a file.
func (p *Program) Source(name string) *Source {
	s, _ := p.sources.Do(name, func() (*Source, error) {
		s := &Source{File: p.read(name), Path: name, program: p}
		s.included, s.distance = sync.OnceValue(s.resolveIncludes), sync.OnceValue(s.reachHeaders)
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, macro := range s.Macros {
			p.symbols[macro.Name] = append(p.symbols[macro.Name], symbol{source: s, macro: macro})
		}
		for _, written := range slices.Concat(s.File.Functions, s.Prototypes) {
			f := &Function{Function: written, Source: s}
			if f.Body > 0 {
				s.Functions = append(s.Functions, f)
			}
			p.symbols[f.Name] = append(p.symbols[f.Name], symbol{source: s, function: f})
		}
		return s, nil
	})
	return s
}

func (s *Source) resolveIncludes() (headers []*Source) {
	for _, name := range s.Includes {
		beside := path.Join(path.Dir(s.Path), name)
		candidates := slices.DeleteFunc(slices.Clone(s.program.byName[path.Base(name)]), func(found string) bool {
			return found != beside && found != name && !strings.HasSuffix(found, "/"+name)
		})
		if slices.Contains(candidates, beside) {
			headers = append(headers, s.program.Source(beside))
		} else if len(candidates) > 0 {
			headers = append(headers, s.program.Source(Nearest(candidates, s.Path)[0]))
		}
	}
	return headers
}

// Nearest sorts paths by how many folders they share with another.
func Nearest(paths []string, to string) []string {
	shared := func(name string) (length int) {
		for length < min(len(name), len(to)) && name[length] == to[length] {
			length++
		}
		return strings.LastIndexByte(name[:length], '/')
	}
	return slices.SortedStableFunc(slices.Values(paths), func(a, b string) int { return cmp.Or(shared(b)-shared(a), len(a)-len(b)) })
}

func (s *Source) reachHeaders() map[*Source]int {
	distance := map[*Source]int{s: 0}
	for queue := []*Source{s}; len(queue) > 0 && len(distance) < mostHeaders; queue = queue[1:] {
		for _, header := range queue[0].included() {
			if _, seen := distance[header]; !seen {
				distance[header], queue = len(distance), append(queue, header)
			}
		}
	}
	return distance
}

func (p *Program) symbolsOf(name string) []symbol {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.symbols[name]
}

// visible lists the symbols of a name that the file sees, the nearest first.
func (s *Source) visible(name string) (found []symbol) {
	distance := s.distance()
	for _, sym := range s.program.symbolsOf(name) {
		if _, ok := distance[sym.source]; ok {
			found = append(found, sym)
		}
	}
	slices.SortStableFunc(found, func(a, b symbol) int { return distance[a.source] - distance[b.source] })
	return found
}

// define finds the body of a function that a header declares.
func (s *Source) define(prototype *Function) *Function {
	// git_odb_read may lie in odb.c, and window_pane_key in window.c.
	stems, parts := []string{stemOf(prototype.Source.Path)}, words(prototype.Name)
	for first := range min(2, len(parts)) {
		for last := min(first+3, len(parts)); last > first; last-- {
			stems = append(stems, strings.Join(parts[first:last], ""))
		}
	}
	for _, stem := range stems {
		candidates := Nearest(s.program.byStem[stem], s.Path)
		for _, name := range candidates[:min(2, len(candidates))] {
			if found := s.program.Source(name).Defines(prototype.Name); len(found) > 0 {
				return found[0]
			}
		}
	}
	return nil
}

// Defines lists the file's definitions of a name. Each lies under another condition.
func (s *Source) Defines(name string) (found []*Function) {
	for _, sym := range s.program.symbolsOf(name) {
		if sym.source == s && sym.function != nil && sym.function.Body > 0 {
			found = append(found, sym.function)
		}
	}
	return found
}

// A memo keeps answers. Unlike a flight it never waits, so that a question may
// lead back to its asker; two who ask at once both compute the same answer.
type memo[K comparable, V any] struct {
	mu     sync.RWMutex
	values map[K]V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.RLock()
	value, ok := m.values[key]
	m.mu.RUnlock()
	if ok {
		return value
	}
	value = compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, ok := m.values[key]; ok {
		return first
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
