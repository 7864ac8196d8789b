package layout

import (
	"go/build"
	"path"
	"testing"

	"github.com/diffgate/diffgate/analyzers/golang/internal/toolchain"
)

func TestNearest(t *testing.T) {
	context := build.Context{GOOS: "linux", GOARCH: "amd64", CgoEnabled: true, Compiler: "gc", BuildTags: []string{"own"}, ToolTags: []string{"amd64.v1"}}
	x := &Index{catalog: &catalog{settings: Settings{Context: context}}, choice: Choice{Configuration: toolchain.ConfigurationOf(&context)}}
	x.sources = map[string]*sources{"ported": {files: []File{{Name: "ported/b_windows.go"}}}}
	for _, test := range []struct{ name, constraint, want string }{
		{"a.go", "", "linux/amd64, cgo, tags own"},
		{"a_windows.go", "", "windows/amd64, no cgo, tags own"},
		{"a_arm64_test.go", "", "linux/arm64, no cgo, tags own"},
		{"a_freebsd_arm.go", "", "freebsd/arm, no cgo, tags own"},
		{"a_aix.go", "cgo", "aix/ppc64, cgo, tags own"},
		{"a.go", "!unix", "windows/amd64, no cgo, tags own"},
		{"a.go", "unix && !linux", "darwin/amd64, no cgo, tags own"},
		{"a.go", "!linux", "darwin/amd64, no cgo, tags own"},
		{"ported/a.go", "!linux", "windows/amd64, no cgo, tags own"},
		{"a.go", "!cgo", "linux/amd64, no cgo, tags own"},
		{"a.go", "!own", "linux/amd64, cgo"},
		{"a.go", "windows || slow", "linux/amd64, cgo, tags own,slow"},
		{"a.go", "(a && b) || c", "linux/amd64, cgo, tags c,own"},
		{"a.go", "js && wasm && a", "js/wasm, no cgo, tags a,own"},
		{"a.go", "!amd64.v1", "linux/arm64, no cgo, tags own"},
		{"a_linux.go", "darwin", ""},
		{"a_zos.go", "", ""},
		{"a.go", "go1.99", ""},
		{"a.go", "gccgo", ""},
		{"a.go", "ignore", ""},
	} {
		text := "package a\n"
		if test.constraint != "" {
			text = "//go:build " + test.constraint + "\n\n" + text
		}
		got := ""
		if nearest, ok := x.Nearest(path.Dir(test.name), Constraint{path.Base(test.name), parseGo([]byte(text))}); ok {
			got = nearest.String()
		}
		if got != test.want {
			t.Errorf("%s with %q: got %q, want %q", test.name, test.constraint, got, test.want)
		}
	}
}
