// Package decode turns the bytes of a file into text.
package decode

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Text returns a file as UTF-8 with plain line feeds and no byte order
// mark. Its lines keep their numbers. A byte that is not UTF-8 is read as
// Windows-1252, which includes Latin-1. Fingerprints hash this text, so it must
// stay what it is.
func Text(data []byte) string {
	if order, ok := utf16Order(data); ok {
		if decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	text := string(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if !utf8.ValidString(text) {
		text = repair(text)
	}
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// utf16Order knows UTF-16 by its mark, or by two ASCII letters at its start.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	unmarked := len(data) >= 4 && len(data)%2 == 0
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), unmarked && data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), unmarked && data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0:
		return unicode.BigEndian, true
	}
	return unicode.BigEndian, false
}

func repair(text string) string {
	var clean strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		clean.WriteRune(r)
		text = text[size:]
	}
	return clean.String()
}
