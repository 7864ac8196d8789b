package clangformat

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/ctest"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestMain(m *testing.M) {
	testkit.Isolate()
	os.Exit(m.Run())
}

func check(t *testing.T, options Options, base, head testkit.Files) *diffgate.Result {
	t.Helper()
	if _, err := cproject.FindTool("clang-format"); err != nil {
		testkit.Missing(t, "clang-format")
	}
	return ctest.Check(t, testkit.NewChange(t, base, head), New(options))
}

const old = "int  old( void );\n\n"

func TestOnlyNewLinesAreBlamedAndFixed(t *testing.T) {
	for name, saved := range map[string]*strings.Replacer{
		"plain":   strings.NewReplacer(),
		"CRLF":    strings.NewReplacer("\n", "\r\n"),
		"Latin-1": strings.NewReplacer("void );", "void ); /* caf\xe9 */"),
	} {
		t.Run(name, func(t *testing.T) {
			head := saved.Replace(old + "void g(int n) {\n    n++;\n      n = n<<1;\n}\n")
			result := check(t, Options{},
				testkit.Files{".clang-format": "IndentWidth: 4\n", "src/-a b.c": saved.Replace(old)},
				testkit.Files{"src/-a b.c": head})
			ctest.WantNew(t, result, "src/-a b.c:5 format")
			i := slices.IndexFunc(result.Findings, func(f diffgate.Finding) bool { return f.State == diffgate.StateNew })
			if i < 0 || len(result.Findings[i].Fixes) != 1 {
				t.Fatalf("no verified fix in %+v", result.Findings)
			}
			line := strings.Split(head, "\n")[4]
			for _, edit := range slices.Backward(result.Findings[i].Fixes[0].Edits) {
				line = line[:edit.Column-1] + edit.Text + line[edit.EndColumn-1:]
			}
			if got := strings.TrimSuffix(line, "\r"); got != "    n = n << 1;" {
				t.Errorf("the fix gives %q", got)
			}
		})
	}
}

func TestAChangedStyleBlamesNoOldLine(t *testing.T) {
	base := testkit.Files{".clang-format": "IndentWidth: 2\n", "a.c": "void g(int n) {\n  n++;\n  n--;\n}\n"}
	ctest.WantNew(t, check(t, Options{}, base, testkit.Files{".clang-format": "IndentWidth: 8\n"}))
}

func TestTheNearestStyleApplies(t *testing.T) {
	base := testkit.Files{"README": "x\n", "theirs/.clang-format": "DisableFormat: true\n"}
	ctest.WantNew(t, check(t, Options{}, base, testkit.Files{"theirs/a.c": old[:len(old)-1], "ours/a.c": old[:len(old)-1]}), "ours/a.c:1 format")
}

func TestStyleSetting(t *testing.T) {
	options := Options{Style: "{PointerAlignment: Left}"}
	ctest.WantNew(t, check(t, options, testkit.Files{"a.h": "int* a;\n"}, testkit.Files{"a.h": "int* a;\nint* b;\nint *c;\n"}), "a.h:3 format")
}

func TestABrokenStyleBlocks(t *testing.T) {
	result := check(t, Options{}, testkit.Files{".clang-format": "NoSuchKey: 1\n"}, testkit.Files{"a.c": "int a;\n"})
	if problem := ctest.WantBlocked(t, result, "NoSuchKey"); strings.Contains(problem.Message, os.TempDir()) {
		t.Errorf("the message names a temporary folder: %s", problem.Message)
	}
}

func TestReplacementsBecomeLines(t *testing.T) {
	const source = "a; \n\n\n  b;\n"
	for output, want := range map[string]diffgate.Edit{
		"<replacement offset='2' length='6'>&#10;</replacement>":             {Line: 1, Column: 3, EndLine: 4, EndColumn: 3, Text: "\n"},
		"<replacement offset='3' length='5'>&#10;&#10;  </replacement>":      {Line: 3, Column: 1, EndLine: 4, EndColumn: 3, Text: "  "},
		"<replacement offset='3' length='5'>&#10;&#10;&#10;\t</replacement>": {Line: 4, Column: 1, EndLine: 4, EndColumn: 3, Text: "\t"},
		"<replacement offset='8' length='0'>&lt;\xe9</replacement>":          {Line: 4, Column: 3, EndLine: 4, EndColumn: 3, Text: "<\xe9"},
	} {
		found := findings("", source, parseReplacements(output))
		if len(found) != 1 || found[0].Line != want.Line || !slices.Equal(found[0].Fixes[0].Edits, []diffgate.Edit{want}) {
			t.Errorf("%s gives %+v, want %+v", output, found, want)
		}
	}
}
