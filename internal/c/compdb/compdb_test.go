package compdb

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/tool"
)

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{\"file\": \"a.c\",":          "line 2",
		`{"file": "a.c"}`:                 "not a list",
		`[{"arguments": "cc a.c"}]`:       `"arguments" has the wrong type`,
		`[{"command": "cc a.c"}]`:         `entry 1 has no "file"`,
		`[{"file": "a.c", "command":""}]`: "neither",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want %q", text, err, want)
		}
	}
}

func TestSplitKeepsWindowsPaths(t *testing.T) {
	got := split(`cl "-IC:\my src" -DA=\"b\" C:\it's\a.c`, true)
	if want := []string{"cl", `-IC:\my src`, `-DA="b"`, `C:\it's\a.c`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// newRoot returns a repository with a build folder, and a link that leads to it.
func newRoot(t *testing.T) (r *Relocator, link string) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	root, link := filepath.Join(dir, "repo"), filepath.Join(dir, "link")
	for _, err := range []error{
		os.MkdirAll(filepath.Join(root, "build"), 0o755),
		os.Symlink(root, link),
		os.WriteFile(filepath.Join(root, "build/flags.rsp"), []byte("\uFEFF-I../include\r\n\"-DNAME=a b\"\r\n"), 0o644),
		os.WriteFile(filepath.Join(root, "build/loop.rsp"), []byte("@loop.rsp"), 0o644),
		os.WriteFile(filepath.Join(root, "build/config.h"), nil, 0o644),
		os.WriteFile(filepath.Join(dir, "private"), []byte("-DSECRET"), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return &Relocator{Root: root, Home: filepath.Join(root, "build")}, link
}

func TestCommands(t *testing.T) {
	r, link := newRoot(t)
	for line, want := range map[string]string{
		"cc -I. -I ../include -isystem /opt/x -c ../src/a.c -o a.o":         "cc -Ibuild -Iinclude -isystem /opt/x",
		"CCACHE_DIR=/x ccache gcc -MD -MT a.o -MF .deps/a.d -O2 ../src/a.c": "gcc -O2",
		"cc -Wp,-MMD,a.d -Wp,-DX -g3 --coverage -save-temps ../src/a.c":     "cc -DX",
		"cc @flags.rsp ../src/a.c":                                          "cc -Iinclude '-DNAME=a b'",
		"cc -include config.h -include stdio.h ../src/a.c":                  "cc -include build/config.h -include stdio.h",
		"cc ../src/a.c ../src/b.c c.o -lm -L. -Wl,-z,now -o app":            "cc",
		"cc -I" + link + "/include ../src/a.c":                              "cc -Iinclude",
		`cc -DDATA=\"` + r.Root + `/data\" ../src/a.c`:                      `cc '-DDATA="./data"'`,
		"../tools/cc --sysroot=../sys --param x=1 ../src/a.c":               "./tools/cc --sysroot=sys --param=x=1",
		"cl /nologo /I../include /DX /Foa.obj ../src/a.c":                   "cl -Iinclude -DX",
	} {
		got, err := r.Commands([]Entry{{Directory: r.Home, File: "../src/a.c", Arguments: Split(line)}})
		if err != nil || len(got) != 1 || got[0].Path != "src/a.c" || tool.Quote(append([]string{got[0].Compiler}, got[0].Flags...)...) != want {
			t.Errorf("%s\n got %+v, %v\nwant %s", line, got, err, want)
		}
	}
}

func TestCommandsMergesOnlyTwins(t *testing.T) {
	r, _ := newRoot(t)
	var entries []Entry
	for _, line := range []string{"cc -fPIC -DPIC a.c", "cc -DBUILDING_A_SHARED=1 a.c", "cc -DWIDE a.c", "cc a.c", "cc start.S"} {
		words := Split(line)
		entries = append(entries, Entry{Directory: r.Root, File: words[len(words)-1], Arguments: words})
	}
	got, err := r.Commands(entries)
	if err != nil || len(got) != 2 || len(got[0].Flags) != 0 || !slices.Equal(got[1].Flags, []string{"-DWIDE"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAPrecompiledHeaderIsReadAsText(t *testing.T) {
	r, _ := newRoot(t)
	got, err := r.Commands([]Entry{
		{File: "../a.c", Arguments: Split("cc -include all.h ../a.c")},
		{File: "../pch/all.h", Arguments: Split("cc -o all.h.gch ../pch/all.h")},
	})
	if err != nil || len(got) != 1 || !slices.Equal(got[0].Flags, []string{"-include", "pch/all.h"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadResponseFiles(t *testing.T) {
	r, _ := newRoot(t)
	for name, want := range map[string]string{"gone.rsp": "is missing", "loop.rsp": "names itself", "../../private": "outside"} {
		_, err := r.Commands([]Entry{{Directory: r.Home, File: "a.c", Arguments: []string{"cc", "@" + name}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("@%s: got %v, want %q", name, err, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`-DA="b c"`, "it's\n")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got := split(tool.Quote(a, b), false); !slices.Equal(got, []string{a, b}) {
			t.Errorf("%q and %q came back as %q", a, b, got)
		}
	})
}

func FuzzDatabase(f *testing.F) {
	f.Add(`[{"directory": "/repo", "file": "a.c", "command": "ccache cc -Wp,-DX -Xclang -include -I -x c a.c -o"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := Parse(text)
		commands, _ := (&Relocator{Root: "/repo", Home: "/repo"}).Commands(entries)
		for _, command := range commands {
			if !filepath.IsAbs(command.Path) && !filepath.IsLocal(command.Path) {
				t.Errorf("%q leaves the root", command.Path)
			}
		}
	})
}
