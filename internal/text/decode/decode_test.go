package decode_test

import (
	"testing"

	"github.com/diffgate/diffgate/internal/text/decode"
)

func TestText(t *testing.T) {
	const want = "ab é\nc\n"
	for name, saved := range map[string]string{
		"plain":            want,
		"crlf":             "ab é\r\nc\r\n",
		"cr":               "ab é\rc\r",
		"bom":              "\uFEFF" + want,
		"latin-1":          "ab \xe9\nc\n",
		"utf-16le":         "\xff\xfea\x00b\x00 \x00\xe9\x00\r\x00\n\x00c\x00\n\x00",
		"utf-16be":         "\xfe\xff\x00a\x00b\x00 \x00\xe9\x00\n\x00c\x00\n",
		"utf-16le-no-mark": "a\x00b\x00 \x00\xe9\x00\n\x00c\x00\n\x00",
	} {
		if got := decode.Text([]byte(saved)); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
