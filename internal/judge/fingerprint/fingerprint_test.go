package fingerprint_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/diffgate/diffgate/internal/judge/fingerprint"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/decode"
)

func TestReleasedFingerprintsAreFrozen(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/released.txtar")
	if err != nil {
		t.Fatal(err)
	}
	savedAs := map[string]func(string) string{
		"as written":   func(text string) string { return text },
		"CRLF and BOM": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"Latin-1":      func(text string) string { return strings.ReplaceAll(text, "é", "\xe9") },
	}
	sources, want := archive.Files[:len(archive.Files)-1], string(archive.Files[len(archive.Files)-1].Data)
	if want == "" {
		t.Fatal("there are no values to hold")
	}
	for form, save := range savedAs {
		files := map[string]*fingerprint.File{}
		for _, file := range sources {
			files[file.Name] = fingerprint.In(source.Parse(file.Name, decode.Text([]byte(save(string(file.Data))))))
		}
		for line := range strings.Lines(want) {
			f, released := fingerprint.Finding{Analyzer: "tool", Rule: "rule"}, ""
			if _, err := fmt.Sscan(line, &f.Path, &f.Line, &f.Column, &released); err != nil {
				t.Fatal(err)
			}
			if got, _ := files[f.Path].Next(f); got != released {
				t.Errorf("%s, %+v: got %s, but %s is stored", form, f, got, released)
			}
		}
	}
}
