package layout

import (
	"go/build"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseGo(t *testing.T) {
	got := parseGo([]byte(`//go:build linux

package p

/*
#cgo CFLAGS: -I${SRCDIR}/include -I ../other
#include <a.h>
# include "b/c.h"
*/
import "C"
import _ "embed"

const text = "\n//go:embed no"

//go:embed a "b c"
var files string
`))
	want := &header{
		Package: "p", Constraints: "//go:build linux\n\n", Imports: []string{"C", "embed"},
		Embeds:   []embed{{"a", 15}, {"b c", 15}},
		Includes: []string{"a.h", "b/c.h"}, IncludeDirs: []string{"./include", "../other"},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(header{})); diff != "" {
		t.Error(diff)
	}
}

// A header must lead go/build to the verdict that the whole file does.
func FuzzHeader(f *testing.F) {
	for _, start := range []string{
		"", "//go:build no\n", "\ufeff//go:build no\r\n\r\n", "// +build no\n\n", "// +build no\n", "// +build no\n// text\n",
		"/*\n//go:build no\n*/\n", "/* a */ /* b\n\n*/\n//go:build no\n", "/* a */\n// +build no\n\n", "//go:build yes\n// +build no\n\n",
		"/* a */ package p\n//go:build no\n//",
	} {
		f.Add(start + "package p\n")
	}
	matches := func(text string) (bool, error) {
		context := build.Context{BuildTags: []string{"yes"}}
		context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
		return context.MatchFile("", "a.go")
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseOther([]byte(text))
		parseVendored("vendor", []byte(text))
		h := parseGo([]byte(text))
		if want, err := matches(text); err == nil && h.Package != "" {
			if got, _ := matches(h.Constraints + "package p\n"); got != want {
				t.Errorf("built = %t, want %t", got, want)
			}
		}
	})
}
