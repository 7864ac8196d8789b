package layout

import (
	"bytes"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/internal/cache"
)

// A header is what the import graph needs to know of a file.
type header struct {
	Package     string
	Constraints string // the lines that hold build constraints
	Imports     []string
	Embeds      []embed
	Includes    []string // of C, in a cgo preamble too
	IncludeDirs []string // of #cgo lines
}

type embed struct {
	Pattern string
	Line    int
}

// parseGo reads a Go file's header. Syntax errors are left to the analysis.
func parseGo(text []byte) *header {
	mode := parser.ParseComments | parser.SkipObjectResolution
	embeds := bytes.Contains(text, []byte("//go:embed"))
	if !embeds {
		mode |= parser.ImportsOnly
	}
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, "", text, mode)
	h := &header{Package: file.Name.Name, Constraints: constraints(text)}
	for _, spec := range file.Imports {
		if path, err := strconv.Unquote(spec.Path.Value); err == nil {
			h.Imports = append(h.Imports, path)
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if slices.Contains(h.Imports, "C") {
				h.scanC(comment.Text)
			}
			if d, ok := ast.ParseDirective(comment.Slash, comment.Text); ok && d.Tool == "go" && d.Name == "embed" {
				args, _ := d.ParseArgs()
				for _, arg := range args {
					h.Embeds = append(h.Embeds, embed{arg.Arg, fset.PositionFor(comment.Slash, false).Line})
				}
			}
		}
	}
	return h
}

func parseOther(text []byte) *header {
	h := &header{Constraints: constraints(text)}
	h.scanC(string(text))
	return h
}

// constraints keeps, of the comments that open a file, what go/build needs to
// decide on it: the constraints, and the blank lines and blocks around them.
func constraints(text []byte) string {
	var kept strings.Builder
	for rest := bytes.TrimPrefix(text, []byte("\ufeff")); len(rest) > 0; {
		line, next, _ := bytes.Cut(rest, []byte("\n"))
		switch line := string(bytes.TrimSpace(line)); {
		case strings.HasPrefix(line, "/*"):
			_, rest, _ = bytes.Cut(rest, []byte("/*"))
			_, next, _ = bytes.Cut(rest, []byte("*/"))
			kept.WriteString("/**/")
		case constraint.IsGoBuild(line) || constraint.IsPlusBuild(line) || line == "" && kept.Len() > 0:
			kept.WriteString(line + "\n")
		case strings.HasPrefix(line, "//") && strings.HasSuffix(kept.String(), "/**/"):
			kept.WriteString("\n")
		case line != "" && !strings.HasPrefix(line, "//"):
			next = nil
		}
		rest = next
	}
	if !strings.Contains(kept.String(), "build") {
		return ""
	}
	return kept.String()
}

var (
	includeLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`#\s*(?:include|import)\s*["<]([^">\n]+)[">]`)
	})
	includeFlag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\s"?-(?:I|iquote|isystem)\s*"?([^\s"]+)`)
	})
)

func (h *header) scanC(text string) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "#cgo") {
			for _, match := range includeFlag().FindAllStringSubmatch(line, -1) {
				h.IncludeDirs = append(h.IncludeDirs, strings.Replace(match[1], "${SRCDIR}", ".", 1))
			}
		} else if strings.Contains(line, "#") {
			if match := includeLine().FindStringSubmatch(line); match != nil {
				h.Includes = append(h.Includes, strings.Clone(match[1]))
			}
		}
	}
}

// Headers remembers the headers of a repository's files by their object ids,
// all in one cache entry, so that a warm run reads no source to find its units.
// Both sides share it.
type Headers struct {
	store cache.Store
	key   string

	mu           sync.Mutex
	stored, used map[string]*header
	dirty        bool
}

const storedHeaders = cache.Table[map[string]*header]("go headers")

// LoadHeaders returns the headers kept for the repository that name stands for.
func LoadHeaders(store cache.Store, name string) *Headers {
	h := &Headers{store: store, key: name, used: map[string]*header{}}
	h.stored, _ = storedHeaders.Load(store, h.key)
	return h
}

func (h *Headers) get(file File, read func(File) ([]byte, error)) (*header, error) {
	id, parse := file.ID, parseGo
	if !strings.HasSuffix(file.Name, ".go") {
		id, parse = "other "+id, parseOther
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if found := h.used[id]; found != nil {
		return found, nil
	}
	found := h.stored[id]
	if found == nil {
		text, err := read(file)
		if err != nil {
			return nil, err
		}
		found, h.dirty = parse(text), true
	}
	h.used[id] = found
	return found, nil
}

// Save stores the headers in use, and as many again for other branches.
func (h *Headers) Save() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.dirty {
		return
	}
	h.dirty = false
	kept := maps.Clone(h.used)
	for id, old := range h.stored {
		if len(kept) < 2*len(h.used)+100 {
			kept[id] = old
		}
	}
	storedHeaders.Store(h.store, h.key, kept)
}
