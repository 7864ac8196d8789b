package directive

import (
	"slices"
	"strings"
	"testing"
)

func names(file *File) []string {
	var names []string
	for _, include := range file.Includes {
		names = append(names, include.Name)
	}
	return names
}

func TestScanFindsEverySpelling(t *testing.T) {
	for _, text := range []string{
		`#include "a.h"`,
		"int x;\r\n  #\tinclude<a.h>\r\n",
		"int x;\r#include <a.h>\r",
		"#inc\\\nlude \\\r\n\"a.h\"",
		`/* why */ # /* how */ include /* what */ "a.h" // rest`,
		"/* long\n comment */ #include <a.h>",
		"#include /* on\n two lines */ <a.h>",
		"#define OPEN \"/*\"\n#include <a.h>\n/* closed */",
		"%:include <a.h>",
		"#include_next <a.h>",
		"#embed \"a.h\"",
		"#if 0\n#include <a.h>\n#endif",
		"#if defined(X) && __has_include ( <a.h> )",
		`#define HAVE_A __has_include("a.h")`,
	} {
		if got := names(Scan(text)); !slices.Equal(got, []string{"a.h"}) {
			t.Errorf("Scan(%q) includes %q, want a.h", text, got)
		}
	}
}

func TestScanIgnoresProse(t *testing.T) {
	file := Scan("/*\n * #include <a.h>\n */\n// #include <b.h>\nchar *s = \"#include <c.h>\";\nint class = 1;\n")
	if len(file.Includes) > 0 || file.LooksCXX {
		t.Errorf("got %+v, want nothing", file)
	}
}

func TestScanMacros(t *testing.T) {
	file := Scan("#define A \"a.h\"\n#define B A\n#define N 1\n#define F(x) x\n#include A\n#if __linux__ && OWN\nnamespace n {\n")
	want := []Define{{"A", Include{Name: "a.h", Quoted: true}}, {Macro: "B"}}
	if !slices.Equal(file.Defines, want) || !slices.Equal(file.Computed, []string{"A"}) || file.Opaque ||
		!slices.Equal(file.Reserved, []string{"__linux__"}) || !file.LooksCXX {
		t.Errorf("got %+v", file)
	}
	if !Scan("#include STR(a.h)").Opaque {
		t.Error("an include through a function-like macro is not opaque")
	}
}

func FuzzScan(f *testing.F) {
	f.Add("#define A /* \n#if __has_include(<")
	f.Add("# /*/ include \"\\")
	f.Fuzz(func(t *testing.T, before string) {
		// Nothing that comes before a directive hides it.
		if got := names(Scan(before + " \n#include <last.h>\n")); !slices.Contains(got, "last.h") {
			t.Errorf("includes %q lack last.h", got)
		}
		if slices.ContainsFunc(names(Scan(before)), func(name string) bool { return name == "" || strings.Contains(name, "\n") }) {
			t.Error("an include has no name, or one of several lines")
		}
	})
}
