package cproject_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/internal/tool"
)

const makefile = "-include local.mk\nCFLAGS += -DSIZE=4\napp: a.o b.o\n\t$(CC) -o app a.o b.o\n"

func makeProject(t *testing.T, head files) *testkit.Repo {
	testkit.Need(t, "make")
	return testkit.NewChange(t, files{
		"Makefile": makefile, ".gitignore": "*.o\napp\nlocal.mk\n", "README.md": "old",
		"a.c": "int main(void) { return 0; }\n", "b.c": "int b;\n",
	}, head)
}

// counted returns a command that runs script, and the number of times it has.
func counted(t *testing.T, script string) (string, func() int) {
	log := filepath.Join(t.TempDir(), "log")
	return "echo >>" + tool.Quote(log) + "; " + script, func() int {
		data, _ := os.ReadFile(log)
		return len(data)
	}
}

func TestRecordsABuiltTree(t *testing.T) {
	repo := makeProject(t, files{"b.c": "long b;\n"})
	repo.Write(files{"local.mk": "CFLAGS += -I" + repo.Dir + "/local\n"})
	if out, err := exec.Command("make", "-C", repo.Dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	status := repo.Git("status", "--porcelain", "--ignored")
	build, builds := counted(t, "make -s")
	cacheDir := t.TempDir()
	v := look(t, repo, cproject.Options{Build: build}, cacheDir)
	v.want(t, "b.c")
	if got := v.flags(diffgate.SideHead, "a.c"); got != "-Ilocal -DSIZE=4" {
		t.Errorf("flags = %s", got)
	}
	if now := repo.Git("status", "--porcelain", "--ignored"); now != status {
		t.Errorf("the repository changed from %q to %q", status, now)
	}
	repo.Commit(files{"b.c": "char b;\n"})
	if look(t, repo, cproject.Options{Build: build}, cacheDir); builds() != 2 {
		t.Errorf("%d builds for two edits of a source, want one of each head", builds())
	}
}

func TestTheHeadIsBuiltOnTheLastResult(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	repo := makeProject(t, files{"b.c": "long b;\n"})
	configure, configured := counted(t, "true")
	options, cacheDir := cproject.Options{Configure: configure, Build: "make >" + tool.Quote(log)}, t.TempDir()
	look(t, repo, options, cacheDir).want(t, "b.c")

	repo.Commit(files{"b.c": "char b;\n"})
	look(t, repo, options, cacheDir).want(t, "b.c")
	if ran, _ := os.ReadFile(log); configured() != 1 || !strings.Contains(string(ran), "b.c") || strings.Contains(string(ran), "a.c") {
		t.Errorf("configured %d times; the second build ran:\n%s", configured(), ran)
	}

	repo.Commit(files{"b.c": "int absent(void);\nint b(void) { return absent(); }\n"})
	ctest.WantBlocked(t, look(t, repo, options, cacheDir).Result, "absent")
}

func TestABuildFollowsItsEnvironmentAndScripts(t *testing.T) {
	testkit.Need(t, "gcc")
	repo := testkit.NewChange(t, files{".ci/compile": "gcc -DSIZE=$SHELVES -c a.c\n", "a.c": "int a;\n"}, files{"a.c": "long a;\n"})
	options, cacheDir := cproject.Options{Build: "sh .ci/compile"}, t.TempDir()
	for _, size := range []string{"1", "2"} {
		t.Setenv("SHELVES", size)
		if got := look(t, repo, options, cacheDir).flags(diffgate.SideBase, "a.c"); got != "-DSIZE="+size {
			t.Errorf("with %s shelves the flags are %s", size, got)
		}
	}
	repo.Commit(files{".ci/compile": "gcc -DOTHER -c a.c\n"})
	if got := look(t, repo, options, cacheDir).flags(diffgate.SideHead, "a.c"); got != "-DOTHER" {
		t.Errorf("after an edit to the script the flags are %s", got)
	}
}

func TestABuildFollowsAScriptOutsideTheRepository(t *testing.T) {
	testkit.Need(t, "gcc")
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"a.c": "long a;\n"})
	script, cacheDir := filepath.Join(t.TempDir(), "build.sh"), t.TempDir()
	for _, flag := range []string{"-DONE", "-DTWO"} {
		if err := os.WriteFile(script, []byte("gcc -c a.c "+flag), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := look(t, repo, cproject.Options{Build: "sh " + script}, cacheDir).flags(diffgate.SideHead, "a.c"); got != flag {
			t.Errorf("the flags are %s, want %s", got, flag)
		}
	}
}

func TestEachBuildSeesItsOwnCommit(t *testing.T) {
	testkit.Need(t, "gcc")
	repo := testkit.NewChange(t, files{"a.c": "int a;\n"}, files{"a.c": "long a;\n"})
	repo.Git("tag", "v1", "main")
	v := look(t, repo, cproject.Options{Build: "gcc -DV=$(git describe --tags --dirty) -c a.c"}, t.TempDir())
	base, head := v.flags(diffgate.SideBase, "a.c"), v.flags(diffgate.SideHead, "a.c")
	if base != "-DV=v1" || head != "-DV="+repo.Git("describe", "--tags") {
		t.Errorf("the base has %s and the head %s", base, head)
	}
}

func TestRecordsACompilerNamedByItsPath(t *testing.T) {
	repo := makeProject(t, files{"b.c": "long b;\n"})
	look(t, repo, cproject.Options{Build: "make CC=" + testkit.Need(t, "gcc")}, t.TempDir()).want(t, "b.c")
}

func TestDocumentsNeedNoBuild(t *testing.T) {
	build, builds := counted(t, "make")
	look(t, makeProject(t, files{"README.md": "new"}), cproject.Options{Build: build}, t.TempDir()).want(t)
	if builds() != 0 {
		t.Errorf("%d builds", builds())
	}
}

func TestTheBaseHasItsOwnFlags(t *testing.T) {
	repo := makeProject(t, files{"Makefile": strings.Replace(makefile, "=4", "=2", 1)})
	v := look(t, repo, cproject.Options{Build: "make"}, t.TempDir())
	v.want(t, "a.c", "b.c")
	if got := v.flags(diffgate.SideBase, "a.c"); got != "-DSIZE=4" {
		t.Errorf("the base's flags = %s", got)
	}
}

func TestAHeaderMadeOfASource(t *testing.T) {
	repo := testkit.NewChange(t, files{
		"Makefile": "all: ops.h a.o\nops.h: ops.c\n\tcp ops.c ops.h\n", "a.c": "#include \"ops.h\"\n", "ops.c": "int ops;\n",
	}, files{"ops.c": "long ops;\n"})
	look(t, repo, cproject.Options{Build: "make"}, t.TempDir()).want(t, "a.c", "ops.c")
}

func TestFailedBuilds(t *testing.T) {
	repo := makeProject(t, files{"b.c": "int b = ;\n"})
	for options, want := range map[cproject.Options]string{
		{Build: "make"}:     "b.c:1:9: error: expected expression",
		{Build: "true"}:     "ran no C or C++ compiler",
		{Configure: "true"}: "set c.build too",
	} {
		ctest.WantBlocked(t, look(t, repo, options, t.TempDir()).Result, want)
	}
}

func TestABrokenBaseBorrowsTheHeadsFlags(t *testing.T) {
	repo := testkit.NewChange(t, files{"Makefile": "broken", "a.c": "int a;\n"}, files{"Makefile": "all: a.o\n"})
	v := look(t, repo, cproject.Options{Build: "make"}, t.TempDir())
	if v.want(t); !strings.Contains(strings.Join(v.Notices, "\n"), "the base could not be built") {
		t.Errorf("notices = %q", v.Notices)
	}
}

func TestProposalForCMakeWorks(t *testing.T) {
	testkit.Need(t, "cmake")
	lists := "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nset(SIZE 4)\nconfigure_file(size.h.in size.h)\n" +
		"add_library(p a.c b.c)\ntarget_include_directories(p PRIVATE ${CMAKE_BINARY_DIR})\n"
	repo := testkit.NewChange(t,
		files{"CMakeLists.txt": lists, "size.h.in": "#define SIZE @SIZE@\n", "a.c": "#include <size.h>\n", "b.c": "int b;\n"},
		files{"CMakeLists.txt": strings.Replace(lists, "SIZE 4", "SIZE 2", 1)})
	options := cproject.Propose(t.Context(), repo.Dir, t.Logf)
	if !strings.HasPrefix(options.Configure, "cmake") || options.Build != "" {
		t.Errorf("proposed %+v", options)
	}
	look(t, repo, options, t.TempDir()).want(t, "a.c")
}

func TestAProposalThatFailsIsLeftOut(t *testing.T) {
	repo := testkit.NewRepo(t)
	repo.Commit(files{"a.c": "int a;", "configure.ac": "broken(", "config.status": `ac_cs_config='--enable-x '\''CFLAGS=-O2 -g'\'''` + "\n"})
	var notes strings.Builder
	got := cproject.Propose(t.Context(), repo.Dir, func(format string, args ...any) { fmt.Fprintf(&notes, format, args...) })
	if got != (cproject.Options{}) || !strings.Contains(notes.String(), "autoreconf -fi && ./configure --enable-x 'CFLAGS=-O2 -g'") {
		t.Errorf("got %+v after %s", got, &notes)
	}
}

func TestDiagnoseNamesAMissingHeader(t *testing.T) {
	testkit.Need(t, "gcc")
	repo := testkit.NewChange(t, files{"a.c": "int a;"}, files{"a.c": "#include <absent.h>\n"})
	ctest.WriteDatabase(t, repo, "gcc", "a.c")
	var checks []cproject.Check
	ctest.Check(t, repo, &diffgate.Analyzer{
		Name: "probe",
		Units: func(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
			if pass.Side == diffgate.SideHead {
				checks = cproject.New(cproject.Options{}).Diagnose(ctx, pass)
			}
			return nil, nil
		},
		Analyze: func(context.Context, *diffgate.Pass, []*diffgate.Unit) error { return nil },
	})
	first, last := checks[0], checks[len(checks)-1]
	if !strings.Contains(first.Text, "build/compile_commands.json") || last.OK || !strings.Contains(last.Text, "absent.h") || last.Remedy == "" {
		t.Errorf("checks = %+v", checks)
	}
}

func FuzzParseDiagnostic(f *testing.F) {
	f.Add(`C:\src\a.c:3:5: fatal error: x.h: No such file`)
	f.Fuzz(func(t *testing.T, line string) {
		if d, ok := cproject.ParseDiagnostic(line); ok && (!strings.HasPrefix(line, d.File+":") || d.Line < 0) {
			t.Errorf("got %+v", d)
		}
	})
}
