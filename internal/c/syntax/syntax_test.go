package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	file := Outline(`#include "a.h"
# include <sys/b.h> /* { */
#define OPEN { \
	"}"
extern "C" {
EXPORT(int) declared(const char *format, ...) PRINTF(1, 2);
struct PACKED(4) shape { int (*area)(void); };
static const struct op table[] = { OP(a), { f(1) } };
typedef int handler(int);
#if 0
it's prose, void dead(void) { }
#endif
REGISTER(thing)
static NORETURN void stop(void) { flush(); exit(1); }
int old_style(a, b) int a; char *b; { return a; }
#ifdef WIDE
int twice(long n) {
#else
int twice(int n) {
#endif
#if A
	if (n) {
#else
	if (!n) {
#endif
	}
}
void __locked(void) __acquires(lock) { char c = '}'; }
}`)
	var got []string
	for _, f := range slices.Concat(file.Functions, file.Prototypes[:1]) {
		line, _ := file.Position(f.NamePos)
		got = append(got, fmt.Sprint(f.Name, " ", line))
	}
	if want := []string{"stop 14", "old_style 15", "twice 17", "__locked 28", "declared 6"}; !slices.Equal(got, want) {
		t.Errorf("functions = %q, want %q", got, want)
	}
	if !slices.Equal(file.Includes, []string{"a.h", "sys/b.h"}) || len(file.Macros) != 1 {
		t.Errorf("includes = %q, macros = %v", file.Includes, file.Macros)
	}
	if stop := file.Functions[0]; stop.FinalCall != "exit" || !slices.Contains(stop.Signature().Words, "NORETURN") {
		t.Errorf("stop = %+v", stop)
	}
	if format := file.Prototypes[0].Signature().Params[0]; format != (Variable{Name: "format", Pointer: true, Const: true}) {
		t.Errorf("the first parameter is %+v", format)
	}
}

func (e *Expr) dump() string {
	if e == nil {
		return ""
	}
	parts := []string{e.Text, e.X.dump(), e.Y.dump(), e.Z.dump(), e.Block.dump()}
	for _, element := range e.List {
		parts = append(parts, element.dump())
	}
	if e.Kind == Call || e.Kind == Aggregate || e.Kind == BlockExpr {
		parts[0] = ""
	} else if e.Kind == Unknown {
		return "?"
	} else if e.X == nil {
		return e.Text
	}
	return "(" + strings.Join(strings.Fields(strings.Join(parts, " ")), " ") + ")"
}

func (s *Stmt) dump() string {
	if s == nil {
		return ""
	}
	kinds := []string{"", "", "", "var", "if", "loop", "do", "each", "switch", "case", "label", "goto", "break", "continue", "return", "opaque"}
	parts := []string{kinds[s.Kind], s.Label, s.Variable.Name}
	for _, inner := range s.List {
		parts = append(parts, inner.dump())
	}
	return strings.Join(strings.Fields(strings.Join(append(parts, s.Expr.dump(), s.Step.dump(), s.Body.dump(), s.Else.dump()), " ")), " ")
}

func macrosOf(file *File) Macros {
	return func(name string) *Macro {
		if i := slices.IndexFunc(file.Macros, func(m *Macro) bool { return m.Name == name }); i >= 0 {
			return file.Macros[i]
		}
		return nil
	}
}

const definitions = `#define TRY(x) if ((x) < 0) return -1
#define LOG(...) log(__VA_ARGS__)
#define DROP(kind, p) kind##_free(p, #p)
#define SELF SELF + 1
`

var bodies = map[string]string{
	"a = b + c * -d;":                          "(= a (+ b (* c (- d))))",
	"a = b = c ? d : e, f;":                    "(, (= a (= b (? c d e))) f)",
	"p->q.r[1]++;":                             "(++ ([ (r (q p)) 1))",
	"thing *p = (thing *)q, r[2];":             "var p q var r",
	"a = (b) * c + (size_t)-1 + (T)d;":         "(= a (+ (+ (* b c) (- 1)) d))",
	"STACK_OF(X) *s; int (*call)(int) = f;":    "var s var call f",
	"f(sizeof(int), struct x, <, \"a\" B);":    `(f ? ? ? "a")`,
	"x = (struct p){.a = 1, [2] = y};":         "(= x (1 y))",
	"x = ({ f(); y; });":                       "(= x ((f) y))",
	"for (int i = 0; i < n; i++) continue;":    "loop var i 0 (< i n) (++ i) continue",
	"list_for_each(p, l) f(p); RUN(x) { g; }":  "each (list_for_each p l) (f p) each (RUN x) g",
	"switch (a) { case 1: default: break; }":   "switch a case 1 case break",
	"if (a) out: goto b; else do ; while (c);": "if a label out goto b do c",
	"BEGIN_THREADS return a;":                  "return a",
	"asm volatile (\"\" : : ); f();":           "opaque (f)",
	"a = = b; f();":                            "opaque (f)",
	"TRY(f(a, b)); LOG(a, b); DROP(buf, p);":   `if (< (f a b) 0) return (- 1) (log a b) (buf_free p "")`,
	"a = SELF;":                                "(= a (+ SELF 1))",
}

func TestParse(t *testing.T) {
	for body, want := range bodies {
		file := Outline(definitions + "void f(void) {" + body + "}")
		if tree, _ := file.Functions[0].Parse(macrosOf(file), 0); tree.dump() != want {
			t.Errorf("%s\n got %s\nwant %s", body, tree.dump(), want)
		}
	}
}

func TestAConditionKeepsItsValue(t *testing.T) {
	file := Outline("void f(void) {\n#ifdef A\na;\n#elif B\nb;\n#else\nc;\n#endif\n#if !defined(A)\nnot_a;\n#endif\n#if 0\nnever;\n#endif\n}")
	for branch, want := range []string{"a", "b not_a", "c not_a"} {
		if tree, branches := file.Functions[0].Parse(macrosOf(file), branch); tree.dump() != want || branches != 3 {
			t.Errorf("branch %d of %d is %q, want %q", branch, branches, tree.dump(), want)
		}
	}
}

func TestDeepNestingBecomesOpaque(t *testing.T) {
	for _, body := range []string{strings.Repeat("(", 5000) + "a" + strings.Repeat(")", 5000) + ";", "a" + strings.Repeat("+a", 5000) + ";"} {
		file := Outline("void f(void) {" + body + "}")
		if tree, _ := file.Functions[0].Parse(macrosOf(file), 0); tree.dump() != "opaque" {
			t.Errorf("%.10s gives %.40s", body, tree.dump())
		}
	}
}

func FuzzParse(f *testing.F) {
	for body := range bodies {
		f.Add(definitions + "void f(int a) {\n#if A\n" + body + "\n#else\n#endif\n}")
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := Outline(text)
		for _, function := range slices.Concat(file.Functions, file.Prototypes) {
			function.Signature()
			if function.Pos > function.NamePos || function.NamePos >= function.End || int(function.End) > len(text) {
				t.Fatalf("%+v lies outside the text", function)
			}
		}
		for _, function := range file.Functions {
			for branch := range 2 {
				tree, _ := function.Parse(macrosOf(file), branch)
				tree.dump()
			}
		}
	})
}
