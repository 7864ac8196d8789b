package symbol

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/internal/tool"
)

const awkwardC = `#include <stdio.h>
#include <stdlib.h>
#define GETTER(name) int get_##name(void) { return read_##name(); }
typedef const int fixed;
typedef void (*logger)(const char *text);
struct __attribute__((packed)) ops { int (*open)(void); };
enum { ONE = 1 } state = ONE;
int read_size(void), through_table(void), at_exit(void *);
GETTER(size)
static int helper(void) { puts("} \" {"); return '}'; }
static struct ops table = { .open = through_table };
int (wrapped)(int a[static 2]) { return helper() + a[0]; }
void (*handler(int n))(int) { return 0; }
int (*rows(void))[3] { return 0; }
struct point { int x; } origin(void) { return (struct point){0}; }
int old_style(a, compare) int a; int (*compare)(); { return table.open(); }
__attribute__((noinline)) int attributed(void) { int x __attribute__((cleanup(at_exit))) = 0; return x; }
const int first = 1, second[2] = {1, 2};
fixed third = 3;
int (*const chosen)(void) = helper;
logger log_to = 0;
`

func TestScanAgreesWithClang(t *testing.T) {
	lister, err := cproject.FindTool("clang-extdef-mapping")
	if err != nil {
		testkit.Missing(t, "clang-extdef-mapping")
	}
	clang := cproject.ClangBeside(lister)
	file := filepath.Join(t.TempDir(), "a.c")
	if err := os.WriteFile(file, []byte(awkwardC), 0o644); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) string {
		out, err := tool.Command{Args: append(args, "-O2", "-std=gnu11", "-w")}.Run(t.Context())
		if err != nil || out.ExitCode != 0 {
			t.Fatal(err, string(out.Stderr))
		}
		return string(out.Stdout)
	}
	var want, got []string
	for _, match := range regexp.MustCompile(`@(\w+) /`).FindAllStringSubmatch(run(lister, file, "--"), -1) {
		want = append(want, match[1])
	}
	scanned, err := Scan(run(clang, "-E", file))
	if err != nil {
		t.Fatal(err)
	}
	uses := map[string][]string{}
	for _, d := range scanned.Definitions {
		if uses[d.Name] = d.Uses; d.Exported {
			got = append(got, d.Name)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" || len(want) < 10 {
		t.Errorf("exported (-clang +scan):\n%s", diff)
	}
	for user, used := range map[string]string{"get_size": "read_size", "old_style": "table", "table": "through_table", "attributed": "at_exit", "chosen": "helper"} {
		if !slices.Contains(uses[user], used) {
			t.Errorf("%s uses %q, want %s among them", user, uses[user], used)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(awkwardC)
	f.Add("# 1 \"a.h\" 1 3\nint f(){}\n# 2 \"a.c\" 2\nextern const int x;")
	f.Fuzz(func(t *testing.T, text string) {
		scanned, err := Scan(text)
		if err != nil {
			return
		}
		for _, d := range scanned.Definitions {
			if !strings.Contains(text, d.Name) || d.Exported && d.Name == "" {
				t.Errorf("%+v is not in the text", d)
			}
		}
	})
}
