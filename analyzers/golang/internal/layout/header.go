package layout

import (
	"bytes"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A header is what the import graph needs to know of a file.
type header struct {
	Package     string
	Constraints string // the lines that hold build constraints
	Imports     []string
	Embeds      []embed
	Includes    []string // of C, in a cgo preamble too
	IncludeDirs []string // of #cgo lines

	isUsed bool // in this run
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
