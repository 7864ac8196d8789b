package c

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestMain(m *testing.M) {
	testkit.Isolate()
	os.Exit(m.Run())
}

func newAnalyzer() *diffgate.Analyzer { return New(func() defect.Order { return defect.Standard }) }

func gate(t *testing.T, base, head testkit.Files) *diffgate.Result {
	t.Helper()
	return ctest.Check(t, testkit.NewChange(t, base, head), newAnalyzer())
}

func greet(exits string) string {
	return "int greet(int n)\n{\n\tstruct buf *b = buf_new();\n" + exits + "\tbuf_free(b);\n\treturn 0;\n}\n"
}

const (
	oldExit = "\tif (n < 0)\n\t\treturn -1;\n"
	newExit = "\tif (n > 9)\n\t\treturn -2;\n"
)

func TestANewExitBesideAnOldLeak(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":        strings.Clone,
		"CRLF and BOM": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"Latin-1":      func(text string) string { return "/* caf\xe9 */ " + text },
	} {
		t.Run(name, func(t *testing.T) {
			result := gate(t, testkit.Files{"a.c": save(greet(oldExit))}, testkit.Files{"a.c": save(greet(newExit + oldExit))})
			ctest.WantNew(t, result, "a.c:5 missing-release")
			for _, f := range result.Findings {
				if f.State == diffgate.StateNew && (len(f.Fixes) != 1 || f.Subject != "b" || f.Function != "greet") {
					t.Errorf("the finding lacks a verified fix, its subject or its function: %+v", f)
				}
			}
		})
	}
}

func TestAMovedFileKeepsItsPast(t *testing.T) {
	const before = "void drop(struct job *job)\n{\n\tlog_close(job->log);\n\tfree(job->name);\n\tfree(job);\n}\n"
	after := strings.Replace(before, "\tfree(job->name);\n", "", 1)
	ctest.WantNew(t, gate(t, testkit.Files{"job.c": before}, testkit.Files{"job.c": "", "src/job.c": after}), "src/job.c:4 missing-release")
}

// Each change edits lib.h or lib.c alone, and breaks its user.
func TestAChangedContractReachesItsUsers(t *testing.T) {
	const user = "#include \"lib.h\"\nint use(struct job *job)\n{\n\tchar *p = malloc(1);\n\tCHECK(job);\n\tfree(p);\n" +
		"\tchar *name = job_name(job);\n\tputs(name);\n\tjob_done(job);\n\treturn job->id;\n}\n"
	const header, source = "char *job_name(struct job *);\nvoid job_done(struct job *);\n", "#include \"lib.h\"\n"
	base := testkit.Files{
		"user.c": user, "other.c": greet(oldExit),
		"lib.h": header + "#define CHECK(x) if (!(x)->ok) warn()\n",
		"lib.c": source + "char *job_name(struct job *j) { return j->name; }\nvoid job_done(struct job *j) { j->done = 1; }\n",
	}
	for _, test := range []struct{ file, old, now, want string }{
		{"lib.h", "warn()", "return -1", "user.c:5 missing-release"},
		{"lib.c", "j->name", "strdup(j->name)", "user.c:10 missing-release"},
		{"lib.c", "j->done = 1", "free(j)", "user.c:10 use-after-release"},
		{"lib.c", "j->done = 1", "j->done = 2", ""},
	} {
		t.Run(test.now, func(t *testing.T) {
			result := gate(t, maps.Clone(base), testkit.Files{test.file: strings.Replace(base[test.file], test.old, test.now, 1)})
			ctest.WantNew(t, result, slices.DeleteFunc([]string{test.want}, func(want string) bool { return want == "" })...)
			if slices.ContainsFunc(result.Findings, func(f diffgate.Finding) bool { return f.Path == "other.c" }) {
				t.Error("a file that the change does not reach was analysed")
			}
		})
	}
}

// The same file must not be answered from the cache when what it learns from differs.
func TestTheKeyCoversOtherFiles(t *testing.T) {
	cacheDir := t.TempDir()
	source := "#include \"a.h\"\n" + greet("\tif (n) {\n\t\tleave();\n\t\treturn 1;\n\t}\n")
	for header, want := range map[string][]string{"void leave(void);\n": {"a.c:7 missing-release"}, "_Noreturn void leave(void);\n": nil} {
		repo := testkit.NewChange(t, testkit.Files{"a.h": header}, testkit.Files{"a.c": source})
		result, err := diffgate.Check(t.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", Analyzers: []*diffgate.Analyzer{newAnalyzer()}, CacheDir: cacheDir})
		if err != nil {
			t.Fatal(err)
		}
		ctest.WantNew(t, result, want...)
	}
}

func TestCXXIsLeftAlone(t *testing.T) {
	leaky := greet(oldExit)
	result := gate(t, testkit.Files{"README": "x\n"}, testkit.Files{"a.cc": leaky, "b.h": "namespace n {}\n" + leaky, "c.h": leaky})
	ctest.WantNew(t, result, "c.h:5 missing-release")
}

func TestTheRulesExamples(t *testing.T) {
	files, want := testkit.Files{}, []string{}
	for _, rule := range catalog {
		files["bad/"+rule.ID+".c"], files["good/"+rule.ID+".c"] = rule.Bad+"\n", rule.Good+"\n"
		want = append(want, "bad/"+rule.ID+".c "+rule.ID)
	}
	var got []string
	for _, f := range gate(t, testkit.Files{"README": "x\n"}, files).Findings {
		got = append(got, f.Path+" "+f.Rule)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("findings = %q, want %q", got, want)
	}
}
