package command

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/diffgate/diffgate/internal/sariflog"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A source is a file in which a tool's offsets and columns are turned into
// lines and columns of bytes.
type source struct {
	lines  []string // as text, without their ends
	stored [][]byte // the same lines as the file has them, with their ends
	isUTF8 bool
	starts map[sariflog.Unit][]int // of the lines; filled when first needed
}

// A span is a region in lines and bytes. Its columns are 0 if unknown.
type span struct{ line, column, endLine, endColumn int }

const byteOrderMark = "\uFEFF"

func newSource(data []byte) *source {
	return &source{
		lines: strings.Split(decode.Text(data), "\n"), stored: bytes.SplitAfter(data, []byte("\n")),
		isUTF8: utf8.Valid(data) && bytes.IndexByte(data, 0) < 0, starts: map[sariflog.Unit][]int{},
	}
}

func (s *source) span(r sariflog.Region) (at span) {
	if r.ByOffset {
		at.line, at.column = s.position(r.Offset, r.Unit)
		at.endLine, at.endColumn = s.position(r.Offset+r.Length, r.Unit)
		return at
	}
	return span{r.Line, s.byteColumn(r.Line, r.Column, r.Unit), r.EndLine, s.byteColumn(r.EndLine, r.EndColumn, r.Unit)}
}

// editSpan is like span, but in the bytes of the file as it is stored, and with
// SARIF's defaults: a region without columns is whole lines, less the last end.
func (s *source) editSpan(r sariflog.Region) (at span, ok bool) {
	at = s.span(r)
	at.column, at.endLine = max(at.column, 1), cmp.Or(at.endLine, at.line)
	if !s.isUTF8 || at.line < 1 || at.endLine < at.line || at.endLine > len(s.lines) {
		return at, false
	}
	at.endColumn = cmp.Or(at.endColumn, len(s.lines[at.endLine-1])+1)
	at.column += s.markBefore(at.line)
	at.endColumn += s.markBefore(at.endLine)
	return at, at.endLine > at.line || at.endColumn >= at.column
}

// markBefore returns the size of the byte order mark that a line follows.
func (s *source) markBefore(line int) int {
	if line == 1 && bytes.HasPrefix(s.stored[0], []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return 0
}

func (s *source) byteColumn(line, column int, unit sariflog.Unit) int {
	if column <= 1 || unit == sariflog.Bytes || line < 1 || line > len(s.lines) {
		return max(column, 0)
	}
	text := s.lines[line-1]
	for offset, char := range text {
		if column <= 1 {
			return offset + 1
		}
		column -= width(char, unit)
	}
	return len(text) + 1
}

func (s *source) position(offset int, unit sariflog.Unit) (line, column int) {
	starts := s.lineStarts(unit)
	line, _ = slices.BinarySearch(starts, offset+1)
	line = max(line, 1)
	column = offset - starts[line-1] + 1
	if unit == sariflog.Bytes {
		return line, min(max(column-s.markBefore(line), 1), len(s.lines[line-1])+1)
	}
	return line, s.byteColumn(line, column, unit)
}

// lineStarts counts a carriage return, as SARIF's offsets do.
func (s *source) lineStarts(unit sariflog.Unit) []int {
	if s.starts[unit] != nil {
		return s.starts[unit]
	}
	starts, offset := make([]int, len(s.lines)), 0
	for i, text := range s.lines {
		starts[i] = offset
		stored := s.stored[min(i, len(s.stored)-1)]
		if unit == sariflog.Bytes && len(s.stored) == len(s.lines) {
			offset += len(stored)
			continue
		}
		for _, char := range text + "\n" {
			offset += width(char, unit)
		}
		if bytes.HasSuffix(stored, []byte("\r\n")) || bytes.HasSuffix(stored, []byte("\r\x00\n")) {
			offset++
		}
	}
	s.starts[unit] = starts
	return starts
}

func width(char rune, unit sariflog.Unit) int {
	if unit == sariflog.UTF16Units {
		return utf16.RuneLen(char)
	}
	return 1
}
