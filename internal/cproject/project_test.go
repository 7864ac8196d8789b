package cproject_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

type files = testkit.Files

// A view is what the project makes of a change.
type view struct {
	*diffgate.Result
	sides    map[diffgate.Side]map[string]*cproject.Source
	affected []string

	clangFlags string // of the last source
}

func look(t *testing.T, repo *testkit.Repo, options cproject.Options, cacheDir string) view {
	t.Helper()
	project := cproject.New(options)
	v := view{sides: map[diffgate.Side]map[string]*cproject.Source{}}
	var mu sync.Mutex
	analyzer := &diffgate.Analyzer{
		Name: "probe",
		Units: func(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
			side, err := project.Side(ctx, pass)
			if err != nil {
				return nil, err
			}
			mu.Lock()
			defer mu.Unlock()
			v.sides[pass.Side] = map[string]*cproject.Source{}
			for _, source := range slices.Concat(side.Sources, side.Headers) {
				v.sides[pass.Side][source.ID] = source
			}
			var units []*diffgate.Unit
			for _, source := range side.Sources {
				units = append(units, side.Unit(source, "", side.Compiled))
				v.clangFlags = strings.Join(side.ClangFlags(ctx, "", source), " ")
			}
			return units, nil
		},
		Analyze: func(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
			return pass.Each(ctx, units, func(*diffgate.Unit) diffgate.Outcome { return diffgate.Outcome{} })
		},
	}
	var err error
	v.Result, err = diffgate.Check(t.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", Analyzers: []*diffgate.Analyzer{analyzer}, CacheDir: cacheDir})
	if err != nil {
		t.Fatal(err)
	}
	for id, source := range v.sides[diffgate.SideHead] {
		if old := v.sides[diffgate.SideBase][id]; old == nil || old.Key != source.Key {
			v.affected = append(v.affected, id)
		}
	}
	slices.Sort(v.affected)
	return v
}

func (v view) want(t *testing.T, affected ...string) {
	t.Helper()
	if !slices.Equal(v.affected, affected) || len(v.Problems) > 0 {
		t.Errorf("affected = %q, want %q; problems: %+v", v.affected, affected, v.Problems)
	}
}

func (v view) flags(side diffgate.Side, id string) string {
	if source := v.sides[side][id]; source != nil {
		return strings.Join(source.Flags, " ")
	}
	return "no such source"
}

func TestAChangeReachesItsIncluders(t *testing.T) {
	for _, test := range []struct {
		name, source, flags string
		ignored             files
		head                files
	}{
		{name: "through another header", source: `#include <outer.h>`},
		{name: "in a false branch", source: "#ifdef NEVER\n#include \"x.h\"\n#endif"},
		{name: "by a macro", source: "#define H \"x.h\"\n#include H"},
		{name: "by a flag's macro", source: "#include H", flags: "-DH=<x.h>"},
		{name: "by a computed name", source: "#define S(x) #x\n#include S(x.h)"},
		{name: "a source by a computed name", source: "#define S(x) #x\n#include S(b.c)", head: files{"src/b.c": "long b;"}},
		{name: "forced", source: "int a;", flags: "-include x.h"},
		{name: "through a generated header", source: `#include "config.h"`, ignored: files{"build/config.h": `#include "x.h"`}},
		{name: "in UTF-16", source: "\xff\xfe" + strings.Join(strings.Split("#include <x.h>\n", ""), "\x00") + "\x00"},
		{name: "shadowed", source: `#include "x.h"`, head: files{"src/x.h": "int y;"}},
		{name: "probed", source: "#if __has_include(<new.h>)\n#endif", head: files{"include/new.h": "int y;"}},
		{name: "deleted", source: `#include <outer.h>`, head: files{"include/outer.h": ""}},
		{name: "of any name", source: `#include "../table.txt"`, head: files{"table.txt": "2,"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			if test.head == nil {
				test.head = files{"include/x.h": "long x;"}
			}
			repo := testkit.NewChange(t, files{
				"src/a.c": test.source, "src/b.c": "int b;", "table.txt": "1,",
				"include/outer.h": `#include "x.h"`, "include/x.h": "int x;",
			}, test.head)
			ctest.WriteDatabase(t, repo, "cc "+test.flags, "src/a.c")
			repo.Write(test.ignored)
			v := look(t, repo, cproject.Options{}, t.TempDir())
			v.affected = slices.DeleteFunc(v.affected, func(id string) bool { return id != "src/a.c" })
			v.want(t, "src/a.c")
			if files := v.sides[diffgate.SideHead]["src/a.c"].Files; slices.Contains(files, "src/b.c") && test.head["src/b.c"] == "" {
				t.Errorf("the closure %q holds another source", files)
			}
		})
	}
}

func TestSymbolicLinks(t *testing.T) {
	repo := testkit.NewRepo(t)
	repo.Write(files{"a.c": `#include "inc/x.h"`, "b.c": "int b;", "real/x.h": `#include "loop/x.h"`})
	for link, target := range map[string]string{"inc": "real", "real/loop": "."} {
		if err := os.Symlink(target, filepath.Join(repo.Dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	repo.Commit(nil)
	repo.Write(files{"real/x.h": "#include \"loop/x.h\"\nint x;"})
	look(t, repo, cproject.Options{}, t.TempDir()).want(t, "a.c")
}

// The closure holds all that gcc reads, in random graphs of look-alike headers.
func TestClosureCoversTheCompilers(t *testing.T) {
	testkit.Need(t, "gcc")
	random := rand.New(rand.NewPCG(1, 2))
	tree, dirs := files{}, []string{"include", "src", "src/sub"}
	includes := func(from int) (text string) {
		for range 3 {
			if n := from + random.IntN(10); n < 30 {
				form := []string{"#include \"h%d.h\"\n", "#include <h%d.h>\n", "#undef H\n#define H \"h%d.h\"\n#include H\n"}
				text += fmt.Sprintf(form[random.IntN(len(form))], n)
			}
		}
		return text
	}
	var sources []string
	for i := range 30 {
		for _, dir := range dirs {
			if dir == "include" || random.IntN(3) == 0 {
				tree[fmt.Sprintf("%s/h%d.h", dir, i)] = fmt.Sprintf("#pragma once\n// %s %d\n", dir, i) + includes(i+1)
			}
		}
		if i%3 == 0 {
			sources = append(sources, fmt.Sprintf("%s/s%d.c", dirs[1+i%2], i))
			tree[sources[len(sources)-1]] = "int s;\n" + includes(i)
		}
	}
	repo := testkit.NewChange(t, tree, files{"src/s0.c": "int s;"})
	ctest.WriteDatabase(t, repo, "gcc -iquote ../src/sub", sources...)
	head := look(t, repo, cproject.Options{}, t.TempDir()).sides[diffgate.SideHead]
	for _, name := range sources {
		gcc := exec.Command("gcc", append(head[name].Flags, "-MM", name)...)
		gcc.Dir = repo.Dir
		out, err := gcc.Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, read := range strings.Fields(string(out))[1:] {
			if read != `\` && !slices.Contains(head[name].Files, read) {
				t.Errorf("gcc reads %s for %s, whose closure is %q", read, name, head[name].Files)
			}
		}
	}
}

// A base that draws on its head has the keys that it would have had alone.
func TestReuseChangesNoKey(t *testing.T) {
	base := files{"a.c": `#include "x.h"`, "b.c": `#include "y.h"`, "include/x.h": `#include "z.h"`, "include/y.h": "int y;", "include/z.h": "int z;"}
	for _, listed := range [][]string{nil, {"a.c", "b.c"}} {
		repo := testkit.NewChange(t, base, files{"include/x.h": "int x;"})
		if listed != nil {
			ctest.WriteDatabase(t, repo, "cc", listed...)
		}
		drawn := look(t, repo, cproject.Options{}, t.TempDir()).sides[diffgate.SideBase]
		repo.Git("checkout", "-q", "main")
		alone := look(t, repo, cproject.Options{}, t.TempDir()).sides[diffgate.SideHead]
		for _, id := range []string{"a.c", "b.c"} {
			if drawn[id].Key != alone[id].Key {
				t.Errorf("%s, with a database of %q: the keys differ", id, listed)
			}
		}
	}
}

func TestKeysHoldNoLocation(t *testing.T) {
	key := func(generated string) string {
		repo := testkit.NewChange(t, files{"a.c": "int a;", "include/x.h": "int x;"}, files{"a.c": `#include "config.h"`})
		outside := t.TempDir()
		if err := os.WriteFile(filepath.Join(outside, "config.h"), []byte(generated), 0o644); err != nil {
			t.Fatal(err)
		}
		ctest.WriteDatabase(t, repo, fmt.Sprintf(`cc -I%s -DROOT=\"%s\"`, outside, repo.Dir), "a.c")
		source := look(t, repo, cproject.Options{}, t.TempDir()).sides[diffgate.SideHead]["a.c"]
		if !slices.Contains(source.Files, "include/x.h") {
			t.Errorf("files = %q, without the one that the outside header includes", source.Files)
		}
		return source.Key
	}
	first := key("#include <x.h>")
	if first != key("#include <x.h>") || first == key("#include <x.h>\n#define A") {
		t.Error("the key does not follow the contents alone")
	}
}

func TestWithoutDatabase(t *testing.T) {
	repo := testkit.NewChange(t, files{
		"one/src/a.c": "#include <string.h>\n#include <lib/api.h>\n#include \"util.h\"", "one/util/util.h": "int one;",
		"two/b.c": `#include "util.h"`, "two/include/util.h": "int two;",
		"include/lib/api.h": "int api;", "compat/string.h": "int compat;",
		"alone.hpp": `#include "part.hpp"`, "part.hpp": "int part;",
		"pkg/pkg.go": "package pkg\n\nimport \"C\"\n", "pkg/glue.c": "int glue;",
	}, files{"one/util/util.h": "long one;", "part.hpp": "long part;", "pkg/glue.c": "long glue;"})
	v := look(t, repo, cproject.Options{}, t.TempDir())
	v.want(t, "alone.hpp", "one/src/a.c", "pkg/glue.c")
	if got := v.flags(diffgate.SideHead, "one/src/a.c"); got != "-Iinclude -Ione/util" {
		t.Errorf("flags = %s", got)
	}
}

func TestUnlistedSourcesBorrowFlags(t *testing.T) {
	repo := testkit.NewChange(t,
		files{"lib/a.c": `#include "part.c"`, "lib/part.c": "int p;", "old/moved.c": "int m;", "win/w.c": "int w;"},
		files{"lib/new.c": "int n;", "lib/part.c": "long p;", "old/moved.c": "", "tool/moved.c": "int m;"})
	repo.Write(files{".git/info/exclude": "*.json", "compile_commands.json": `[
		{"directory": ".", "file": "lib/a.c", "command": "cc -DLIB lib/a.c"},
		{"directory": ".", "file": "tool/moved.c", "command": "cc -DTOOL tool/moved.c"}]`})
	v := look(t, repo, cproject.Options{}, t.TempDir())
	v.want(t, "lib/a.c", "lib/new.c", "tool/moved.c")
	if added, moved := v.flags(diffgate.SideHead, "lib/new.c"), v.flags(diffgate.SideBase, "old/moved.c"); added != "-DLIB" || moved != "-DTOOL" {
		t.Errorf("the added file has %s and the moved one had %s", added, moved)
	}
}

func TestDatabaseFromAnotherCheckout(t *testing.T) {
	repo := testkit.NewChange(t, files{"src/a.c": "int a;", "Makefile": "all:"}, files{"src/a.c": "long a;", "Makefile": "all: a"})
	repo.Write(files{"compile_commands.json": "\uFEFF" + `[{"directory": "/container/app/src", "file": "a.c", "command": "cc -I/container/app/include a.c"}]`})
	v := look(t, repo, cproject.Options{}, t.TempDir())
	if got := v.flags(diffgate.SideHead, "src/a.c"); got != "-Iinclude" {
		t.Errorf("flags = %s", got)
	}
	if !strings.Contains(strings.Join(v.Notices, "\n"), "Makefile changed, but both sides were analysed with the head's flags") {
		t.Errorf("notices = %q", v.Notices)
	}
}

func TestACommittedDatabaseRunsNothing(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": "int a;"}, files{
		"a.c":                   "long a;",
		"compile_commands.json": `[{"directory": ".", "file": "a.c", "command": "./tool -DA -fplugin=./p.so -B. -I/home -Iinc a.c"}]`,
	})
	v := look(t, repo, cproject.Options{}, t.TempDir())
	if got := v.sides[diffgate.SideHead]["a.c"].Compiler + " " + v.flags(diffgate.SideHead, "a.c"); got != "cc -DA -Iinc" || len(v.Notices) == 0 {
		t.Errorf("the command is %s, with notices %q", got, v.Notices)
	}
	v = look(t, repo, cproject.Options{CompileCommands: "."}, t.TempDir())
	if got := v.sides[diffgate.SideHead]["a.c"].Compiler; got != "./tool" {
		t.Errorf("the named database's compiler is %s", got)
	}
}

func TestBadDatabases(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": "int a;"}, files{"a.c": "long a;"})
	options := cproject.Options{CompileCommands: "db.json"}
	ctest.WantBlocked(t, look(t, repo, options, t.TempDir()).Result, "db.json is missing")
	for text, want := range map[string]string{
		"[]\n":   "db.json is empty",
		"[{\n\n": "db.json is malformed: line 3",
		`[{"directory": "/", "file": "other.c", "command": "cc other.c"}]`: "db.json is stale",
	} {
		repo.Write(files{"db.json": text})
		ctest.WantBlocked(t, look(t, repo, options, t.TempDir()).Result, want)
	}
}

func TestClangFlags(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.c": "int a;"}, files{"a.c": "long a;"})
	ctest.WriteDatabase(t, repo, "/opt/bin/arm-none-eabi-gcc -Werror -Werror=vla -fconserve-stack -fno-builtin -mthumb -mthumb-interwork --param=x=1 -specs=nano.specs -DX", "a.c")
	got := look(t, repo, cproject.Options{}, t.TempDir()).clangFlags
	if want := "--target=arm-none-eabi -Wvla -fno-builtin -mthumb -DX -Iinclude -Ibuild -Wno-unknown-warning-option"; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want it to start with %s", got, want)
	}
}

func TestFindToolTakesTheHighestSuffix(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"clang-9", "clang-18", "clang-tidy-20"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	if got, err := cproject.FindTool("clang"); got != "clang-18" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := cproject.FindTool("cppcheck"); err == nil || !strings.Contains(err.Error(), "apt install cppcheck") {
		t.Errorf("got %v, want a remedy", err)
	}
}
