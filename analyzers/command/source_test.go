package command

import (
	"testing"

	"github.com/diffgate/diffgate/internal/sariflog"
)

func TestRegions(t *testing.T) {
	const plain, windows = "a😀b\nsecond\n", "\uFEFFa😀b\r\nsecond\r\n"
	offset := func(at, length int, unit sariflog.Unit) sariflog.Region {
		return sariflog.Region{ByOffset: true, Offset: at, Length: length, Unit: unit}
	}
	for name, test := range map[string]struct {
		text       string
		region     sariflog.Region
		want, edit span // edit is zero if the region cannot be edited
	}{
		"code points":      {plain, sariflog.Region{Line: 1, Column: 3, EndLine: 1, EndColumn: 4}, span{1, 6, 1, 7}, span{1, 6, 1, 7}},
		"UTF-16 units":     {plain, sariflog.Region{Line: 1, Column: 4, Unit: sariflog.UTF16Units}, span{1, 6, 0, 0}, span{1, 6, 1, 7}},
		"a whole line":     {plain, sariflog.Region{Line: 2}, span{2, 0, 0, 0}, span{2, 1, 2, 7}},
		"characters":       {plain, offset(5, 2, sariflog.CodePoints), span{2, 2, 2, 4}, span{2, 2, 2, 4}},
		"with a line end":  {plain, offset(0, 4, sariflog.CodePoints), span{1, 1, 2, 1}, span{1, 1, 2, 1}},
		"after CRLF":       {windows, offset(6, 2, sariflog.CodePoints), span{2, 2, 2, 4}, span{2, 2, 2, 4}},
		"after a mark":     {windows, offset(2, 1, sariflog.CodePoints), span{1, 6, 1, 7}, span{1, 9, 1, 10}},
		"bytes":            {windows, offset(11, 6, sariflog.Bytes), span{2, 1, 2, 7}, span{2, 1, 2, 7}},
		"UTF-16 with CRLF": {"\xff\xfea\x00\r\x00\n\x00b\x00c\x00", offset(4, 1, sariflog.CodePoints), span{2, 2, 2, 3}, span{}},
		"past the end":     {plain, sariflog.Region{Line: 9, Column: 2}, span{9, 2, 0, 0}, span{}},
	} {
		file := newSource([]byte(test.text))
		if got := file.span(test.region); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
		if got, ok := file.editSpan(test.region); ok != (test.edit != span{}) || ok && got != test.edit {
			t.Errorf("%s: the edit is at %v (%t), want %v", name, got, ok, test.edit)
		}
	}
}
