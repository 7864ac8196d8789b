package cproject_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// headerMap returns an .hmap file with one entry.
func headerMap(name, dir, base string) string {
	data := []byte("pamh\x01\x00\x00\x00")
	for _, word := range []int{36, 1, 1, 0, 1, 2 + len(name), 3 + len(name) + len(dir)} {
		data = binary.LittleEndian.AppendUint32(data, uint32(word))
	}
	return string(data) + "\x00" + name + "\x00" + dir + "\x00" + base + "\x00"
}

func TestIndirectIncludesLeadToEachSidesHeader(t *testing.T) {
	for name, prepare := range map[string]func(repo *testkit.Repo, outside string) (string, error){
		"a header map": func(repo *testkit.Repo, _ string) (string, error) {
			repo.Write(files{"build/app.hmap": headerMap("Kit/size.h", repo.Dir+"/public/", "size.h")})
			return "app.hmap", nil
		},
		"a link to a folder": func(repo *testkit.Repo, outside string) (string, error) {
			return outside, os.Symlink(filepath.Join(repo.Dir, "public"), filepath.Join(outside, "Kit"))
		},
	} {
		repo := testkit.NewChange(t, files{"a.c": "#include <Kit/size.h>\n", "public/size.h": "int a;\n"}, files{"public/size.h": "long a;\n"})
		dir, err := prepare(repo, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		ctest.WriteDatabase(t, repo, "cc -I"+dir, "a.c")
		t.Run(name, func(t *testing.T) { look(t, repo, cproject.Options{}, t.TempDir()).want(t, "a.c") })
	}
}

func TestKeysCoverSystemHeaders(t *testing.T) {
	testkit.Need(t, "gcc")
	installed := t.TempDir()
	t.Setenv("C_INCLUDE_PATH", installed)
	repo := testkit.NewChange(t, files{"a.c": "int a;", "b.c": "int b;"}, files{"a.c": "#include <outer.h>\n"})
	ctest.WriteDatabase(t, repo, "gcc", "a.c", "b.c")
	keys := func(inner string) (a, b string) {
		for name, text := range (files{"outer.h": "#include <inner.h>\n", "inner.h": inner}) {
			if err := os.WriteFile(filepath.Join(installed, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		head := look(t, repo, cproject.Options{}, t.TempDir()).sides[diffgate.SideHead]
		return head["a.c"].Key, head["b.c"].Key
	}
	a, b := keys("#define SIZE 1\n")
	if laterA, laterB := keys("#define SIZE 2\n"); a == laterA || b != laterB {
		t.Errorf("after an upgrade, the includer's key is the same: %t; the other's: %t", a == laterA, b == laterB)
	}
}

func FuzzParseHeaderMap(f *testing.F) {
	f.Add([]byte(headerMap("a.h", "/src/", "a.h")))
	f.Fuzz(func(t *testing.T, data []byte) {
		for name := range compdb.ParseHeaderMap(data) {
			if !bytes.Contains(data, []byte(name)) {
				t.Errorf("%q is not in the file", name)
			}
		}
	})
}
