package edit_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/judge/edit"
	"github.com/diffgate/diffgate/internal/judge/hunks"
)

func at(line, column, endLine, endColumn int, text string) edit.Edit {
	return edit.Edit{Line: line, Column: column, EndLine: endLine, EndColumn: endColumn, Text: text}
}

func TestApply(t *testing.T) {
	for _, test := range []struct {
		data  string
		edits []edit.Edit
		want  string // or "" for an error
	}{
		{"caf\xe9 = 1\n", []edit.Edit{at(1, 8, 1, 9, "2")}, "caf\xe9 = 2\n"},
		{"a\r\nb\r\n", []edit.Edit{at(2, 1, 2, 1, "x\n"), at(3, 1, 3, 1, "end\n")}, "a\r\nx\r\nb\r\nend\r\n"},
		{"a\nb\r\n", []edit.Edit{at(1, 1, 1, 1, "x\r\n")}, "x\na\nb\r\n"},
		{"a\nb", []edit.Edit{at(2, 2, 2, 2, "\n"), at(1, 1, 2, 1, "")}, "b\n"},
		{"a\n", []edit.Edit{at(1, 1, 1, 1, "x"), at(1, 1, 1, 1, "x")}, "xa\n"},
		{"abc\n", []edit.Edit{at(1, 1, 1, 3, "x"), at(1, 2, 1, 4, "y")}, ""},
		{"a\nlonger\n", []edit.Edit{at(1, 5, 1, 6, "x")}, ""},
		{"a\n", []edit.Edit{at(0, 0, 0, 0, "x")}, ""},
		{"a\x00\n\x00", []edit.Edit{at(1, 1, 1, 2, "x")}, ""},
	} {
		if got, err := edit.Apply([]byte(test.data), test.edits); string(got) != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%q: got %q, %v; want %q", test.data, got, err, test.want)
		}
	}
}

func TestConflict(t *testing.T) {
	word := at(1, 3, 1, 6, "x")
	for other, want := range map[edit.Edit]bool{word: false, at(1, 7, 1, 8, ""): false, at(1, 6, 1, 6, "y"): true, at(1, 1, 2, 1, ""): true} {
		if edit.Conflict(word, other) != want || edit.Conflict(other, word) != want {
			t.Errorf("%+v: want %v", other, want)
		}
	}
}

func TestTakingBackEveryHunkGivesTheBase(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func() (text string) {
		for range random.IntN(12) {
			text += string(rune('a'+random.IntN(4))) + "\n"
		}
		return text
	}
	pairs := make([]hunks.Texts, 200)
	for i := range pairs {
		pairs[i] = hunks.Texts{Old: text(), New: text()}
	}
	diffs, err := hunks.Compare(t.Context(), pairs)
	if err != nil {
		t.Fatal(err)
	}
	crlf := func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }
	for i, pair := range pairs {
		all, _ := edit.TakeBack(crlf(pair.Old), crlf(pair.New), diffs[i])
		none, _ := edit.TakeBack(crlf(pair.Old), crlf(pair.New), nil)
		if string(all) != string(crlf(pair.Old)) || string(none) != string(crlf(pair.New)) {
			t.Fatalf("%+v: all give %q, none give %q", pair, all, none)
		}
	}
}
