// Package fingerprint names a finding so that the name survives edits to other
// lines.
//
// Users, the service and code scanning store fingerprints, so every byte that
// is hashed here is frozen. That is why the package has a hasher of its own
// and shares none with the cache, whose keys may change in any release.
package fingerprint

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/internal/judge/source"
)

// A Finding is what a fingerprint is made from, besides the source.
type Finding struct {
	Analyzer, Rule, Path string
	Line, Column         int
}

// A File gives fingerprints to the findings of one file.
type File struct {
	text     *source.File
	ordinals []int          // of each statement, among its function's equal ones
	seen     map[string]int // how many findings each place has had
}

// In starts on a file.
func In(text *source.File) *File {
	type inFunction struct{ function, code string }
	counts := map[inFunction]int{}
	ordinals := make([]int, len(text.Statements))
	for i, statement := range text.Statements {
		key := inFunction{code: statement.Code}
		if statement.Function >= 0 {
			key.function = text.Functions[statement.Function].Name
		}
		ordinals[i] = counts[key]
		counts[key]++
	}
	return &File{text: text, ordinals: ordinals, seen: map[string]int{}}
}

// Next returns the fingerprint of the file's next finding, in the order of
// their places, and the function that it lies in.
//
// It hashes the rule, file, function and statement, and which of the
// function's equal statements that is. Other findings take no part unless they
// are at the very same place, so --all does not change it.
func (file *File) Next(f Finding) (fingerprint, function string) {
	if enclosing := file.text.FunctionAt(f.Line); enclosing != nil {
		function = enclosing.Name
	}
	place := record(nil).add("finding").add("rule", f.Analyzer, f.Rule).add("place", f.Path, function)
	if statement, token := file.text.At(f.Line, f.Column); statement >= 0 {
		place = place.add("statement", file.text.Statements[statement].Code, strconv.Itoa(file.ordinals[statement]), strconv.Itoa(token))
	} else {
		place = place.add("line", strings.Fields(file.text.Line(f.Line))...)
	}
	file.seen[string(place)]++
	sum := sha256.Sum256(place.add("count", strconv.Itoa(file.seen[string(place)])))
	return hex.EncodeToString(sum[:16]), function
}

// A record is labelled values, each after its length so that none runs into
// the next.
type record []byte

func (r record) add(label string, values ...string) record {
	r = binary.AppendUvarint(r, uint64(len(values)))
	for _, text := range append([]string{label}, values...) {
		r = append(binary.AppendUvarint(r, uint64(len(text))), text...)
	}
	return r
}
