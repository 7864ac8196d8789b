// Package text keeps track of where a string came from. A script may be a
// quoted word in a script in a YAML scalar, and its findings must still land
// on the right line of the file.
package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A Text is a string whose every byte has an origin: an offset in a file.
type Text struct {
	Value   string
	origins []int32 // nil if Value is the file
}

// Whole returns the text of a whole file.
func Whole(contents string) Text { return Text{Value: contents} }

// Origin returns the offset in the file of the byte at i. An i past the end
// stands for the last byte.
func (t Text) Origin(i int) int {
	i = max(min(i, len(t.Value)-1), 0)
	if t.origins == nil {
		return i
	}
	return int(t.origins[i])
}

// Edit returns the edit of the file that puts a value in the place of the
// text's bytes from start up to end.
func (t Text) Edit(start, end int, value string) Edit {
	// White space may have been folded, so only other bytes have a sure origin.
	from := t.Origin(start)
	if start > 0 && (start >= len(t.Value) || t.origins != nil && t.Value[start] <= ' ') {
		from = t.Origin(start-1) + 1
	}
	if end <= start {
		return Edit{from, from, value}
	}
	return Edit{from, max(t.Origin(end-1)+1, from), value}
}

// Slice returns the part of the text from start up to end.
func (t Text) Slice(start, end int) Text {
	var b Builder
	b.Copy(t, start, end)
	return b.Text()
}

// Overwrite returns the text with another value of the same length.
func (t Text) Overwrite(value string) Text { return Text{value, t.origins} }

// A Builder puts a Text together. The zero value is empty.
type Builder struct {
	value   strings.Builder
	origins []int32
}

// Put adds bytes that all stem from one offset of the file.
func (b *Builder) Put(value string, origin int) {
	b.value.WriteString(value)
	for range len(value) {
		b.origins = append(b.origins, int32(origin))
	}
}

// Copy adds the bytes of t from start up to end.
func (b *Builder) Copy(t Text, start, end int) {
	for i := start; i < end; i++ {
		b.Put(t.Value[i:i+1], t.Origin(i))
	}
}

// Text returns what has been added.
func (b *Builder) Text() Text { return Text{b.value.String(), b.origins} }

// Lines converts between offsets and positions in one string.
type Lines struct {
	value  string
	starts []int

	// The last answer of Offset, from which a later column of the same line
	// is counted, so that a file of one long line takes linear time.
	line, column, offset int
}

// NewLines indexes the lines of value.
func NewLines(value string) *Lines {
	starts := []int{0}
	for i := range len(value) {
		if value[i] == '\n' {
			starts = append(starts, i+1)
		}
	}
	return &Lines{value: value, starts: starts}
}

// Position returns the line and the column, in bytes, of an offset. Both
// count from 1.
func (l *Lines) Position(offset int) (line, column int) {
	line, _ = slices.BinarySearch(l.starts, offset+1)
	return line, offset - l.starts[line-1] + 1
}

// Offset returns the offset of a line and a column that counts characters.
// A position that does not exist gives the nearest one that does.
func (l *Lines) Offset(line, column int) int {
	line = max(min(line, len(l.starts)), 1)
	if line > 1 && l.starts[line-1] == len(l.value) {
		line--
	}
	if line != l.line || column < l.column {
		l.line, l.column, l.offset = line, 1, l.starts[line-1]
	}
	for l.column < column && l.offset < len(l.value) && l.value[l.offset] != '\n' {
		_, size := utf8.DecodeRuneInString(l.value[l.offset:])
		l.offset += size
		l.column++
	}
	return l.offset
}
