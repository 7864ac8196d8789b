package driver

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/token"
	"go/types"
	"io"
	"strconv"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

// A Summary is what importers can learn of a package: the export data of its
// API, with every type that the API reaches, and the facts about all of that.
//
// Its form is a hash of the rest, the size of the export data and a newline,
// the export data, and the facts.
type Summary string

// Hash is equal for equal summaries.
func (s Summary) Hash() string { return string(s[:sha256.Size]) }

func (s Summary) parts() (api, facts string) {
	digits, rest, _ := strings.Cut(string(s[sha256.Size:]), "\n")
	size, _ := strconv.Atoi(digits) // written by Summarize
	return rest[:size], rest[size:]
}

func (s Summary) readAPI(fset *token.FileSet, known map[string]*types.Package, path string) (*types.Package, error) {
	api, _ := s.parts()
	return readAPI(api, fset, known, path)
}

func readAPI(api string, fset *token.FileSet, known map[string]*types.Package, path string) (*types.Package, error) {
	// Given a limit, Read allocates its buffer once.
	return gcexportdata.Read(io.LimitReader(strings.NewReader(api), int64(len(api))), fset, known, path)
}

// Summarize returns the package's summary. The suite's producers must have run.
func (p *Package) Summarize() (Summary, error) {
	// Without a file set no positions are written, so that the bytes survive
	// edits to comments and to the bodies of functions.
	var api strings.Builder
	if err := gcexportdata.Write(&api, nil, p.Types); err != nil {
		return "", fmt.Errorf("cannot export the API of %s: %w", p.Types.Path(), err)
	}
	// Reading it back shows which objects an importer can reach.
	reachable := map[string]*types.Package{}
	if _, err := readAPI(api.String(), token.NewFileSet(), reachable, p.Types.Path()); err != nil {
		return "", err
	}
	facts, err := p.facts.encode(p.Types, reachable)
	if err != nil {
		return "", err
	}
	body := bytes.NewBuffer(make([]byte, sha256.Size, sha256.Size+16+api.Len()+len(facts)))
	fmt.Fprintf(body, "%d\n", api.Len())
	body.WriteString(api.String())
	body.WriteString(facts)
	hash := sha256.Sum256(body.Bytes()[sha256.Size:])
	copy(body.Bytes(), hash[:])
	return Summary(body.String()), nil
}
