package cpp

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/c/directive"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/internal/tool"
)

// unitOf returns the unit of "a.c" among some files.
func unitOf(texts map[string]string, defines ...string) *Unit {
	headers := map[string]*Header{}
	for name, text := range texts {
		headers[name] = &Header{Name: name, Path: name, File: Parse(text)}
	}
	return &Unit{Files: []*Header{headers["a.c"]}, Defines: defines, Find: func(_ *Header, include directive.Include) *Header { return headers[include.Name] }}
}

func randomCondition(random *rand.Rand, depth int) string {
	name := string(rune('A' + random.IntN(4)))
	if depth == 0 {
		return []string{name, "defined(" + name + ")", "defined " + name, "TWICE(" + name + ")", "2", "0x3u", "'a'"}[random.IntN(7)]
	}
	a, b := randomCondition(random, depth-1), randomCondition(random, depth-1)
	operators := []string{"&&", "||", "==", "!=", "<", ">=", "+", "*", "&", "|", "? 1 :"}
	return []string{"", "!"}[random.IntN(2)] + "(" + a + " " + operators[random.IntN(len(operators))] + " " + b + ")"
}

func randomBlock(random *rand.Rand, depth int) (text string) {
	for range 3 {
		name := string(rune('A' + random.IntN(4)))
		switch kind := random.IntN(6); {
		case kind == 0:
			text += fmt.Sprintf("#undef %s\n#define %[1]s \\\n %d /* a comment\n\n#endif */\n", name, random.IntN(4))
		case kind == 1:
			text += "#undef " + name + "\n"
		case depth > 0:
			text += "# if " + randomCondition(random, random.IntN(3)) + "\n" + randomBlock(random, depth-1)
			text += "#elif " + randomCondition(random, 1) + " // why\n" + randomBlock(random, depth-1)
			text += "#else\n" + randomBlock(random, depth-1) + "#endif\n"
		}
		text += "line(__LINE__);\n"
	}
	return text
}

func gcc(t *testing.T, text string, flags ...string) string {
	t.Helper()
	out, err := tool.Command{Args: append([]string{testkit.Need(t, "gcc"), "-w", "-E", "-xc", "-"}, flags...), Stdin: []byte(text)}.Run(t.Context())
	if err != nil || out.ExitCode != 0 {
		t.Fatalf("%v %s\n%s", err, out.Stderr, text)
	}
	return string(out.Stdout)
}

// In random nests of conditionals, the walk takes the branches that gcc takes,
// and its text has the same code on the same lines.
func TestWalkAgreesWithGCC(t *testing.T) {
	for seed := range uint64(15) {
		text := "#define TWICE(x) ((x) + (x))\n" + randomBlock(rand.New(rand.NewPCG(seed, 1)), 3)
		unit := unitOf(map[string]string{"a.c": text})
		want, tokens := ReadOutput(gcc(t, text, "-dD", "-dI"), func(printed string) *Header { return map[string]*Header{"<stdin>": unit.Files[0]}[printed] })
		if got := unit.Read(); !slices.Equal(got["a.c"], want["a.c"]) {
			t.Fatalf("seed %d: took %v, but gcc %v", seed, got, want)
		}
		if _, flat := ReadOutput(gcc(t, unit.Flatten()), func(string) *Header { return nil }); flat != tokens {
			t.Fatalf("seed %d: the flattened text has other tokens:\n%s", seed, unit.Flatten())
		}
	}
}

func TestSteer(t *testing.T) {
	for text, want := range map[string]string{
		"#ifdef A\ngoal\n#endif":                                    "-DA",
		"#ifdef ON\n#else\ngoal\n#endif":                            "-UON",
		"#define A 0\n#if A\ngoal\n#endif":                          "-DA",
		"#if V >= 0x0300 && V < 0x0400\ngoal\n#endif":               "-DV=768",
		"#if ON\n#elif defined(B)\n#ifndef C\ngoal\n#endif\n#endif": "-DB -UON",
		"#if defined(_WIN32) || defined(__CYGWIN__)\ngoal\n#endif":  "-D_WIN32 -U__linux__",
		"#if __has_feature(address_sanitizer)\ngoal\n#endif":        "-D__has_feature(...)=1",
		"#ifdef __cplusplus\ngoal\n#endif":                          "none",
		"#if 0\ngoal\n#endif":                                       "none",
		"#ifdef A\n#ifndef A\ngoal\n#endif\n#endif":                 "none",
		"#ifdef __ASSEMBLER__\ngoal\n#endif":                        "none",
	} {
		unit := unitOf(map[string]string{"a.c": text}, "ON 1", "__linux__ 1")
		line := 1 + strings.Count(text[:strings.Index(text, "goal")], "\n")
		pins, ok := unit.Steer([]Goal{{"a.c", unit.Files[0].BranchAt(line)}})
		var flags []string
		for _, pin := range pins {
			flags = append(flags, pin.Flag())
		}
		if unit.Pins = pins; !ok {
			flags = []string{"none"}
		}
		if got := strings.Join(flags, " "); got != want || strings.Contains(unit.Flatten(), "goal") != ok {
			t.Errorf("%q: got %s, want %s; the text is %q", text, got, want, unit.Flatten())
		}
	}
}

func TestOutline(t *testing.T) {
	const code = "#define USED INNER\n#define INNER 1\n#define WHERE __LINE__\nint f(void)\n{\n\treturn USED;\n}\n"
	outline := func(text string, detail Detail) *Outline {
		unit := unitOf(map[string]string{"a.c": text})
		return (&Sketch{Files: map[string]*File{"a.c": unit.Files[0].File}, Reading: unit.Read(), Detail: detail}).Outline()
	}
	edit := func(old, replacement string) string { return strings.Replace(code, old, replacement, 1) }
	for _, test := range []struct {
		name, before, after string
		shownFrom           Detail
	}{
		{"comments", code, "/* a\n\n b */\n" + edit("USED;", "USED; // c"), Text},
		{"an unused macro", code, "#define SPARE 1\n" + code, Directives},
		{"a dead branch", code + "#ifdef OFF\n#endif\n", code + "#ifdef OFF\nint g; break;\n#endif\n", Text},
		{"a macro behind a used one", code, edit("INNER 1", "INNER 2"), Code},
		{"indentation", code, edit("\treturn", "\t\treturn"), Code},
		{"a suppression", code, edit("\treturn", "// cppcheck-suppress x\n\treturn"), Code},
		{"a line after a suppression", edit("\treturn", "// NOLINTNEXTLINE\n\treturn"), edit("\treturn", "// NOLINTNEXTLINE\n\n\treturn"), Code},
		{"a string that looks like a comment", edit("USED;", `"/*a";`), edit("USED;", `"/*b";`), Code},
		{"a line that the code asks for", edit("USED;", "WHERE;"), "\n" + edit("USED;", "WHERE;"), Code},
		{"a macro that pasting cannot name", "#define AC 1\n#define J(a, b) a##b\nJ(A, B)", "#define AC 2\n#define J(a, b) a##b\nJ(A, B)", Directives},
		{"a macro that pasting may name", "#define AB 1\n#define J(a, b) a##b\nJ(A, B)", "#define AB 2\n#define J(a, b) a##b\nJ(A, B)", Code},
	} {
		for detail := Code; detail <= Text; detail++ {
			if differs := outline(test.before, detail).Hash != outline(test.after, detail).Hash; differs != (detail >= test.shownFrom) {
				t.Errorf("%s, at detail %d: the outlines differ: %t", test.name, detail, differs)
			}
		}
	}
	ordinal, _ := outline(code, Code).Ordinal("a.c", 6)
	if line, ok := outline("// one\n#define SPARE\n"+code, Code).Line("a.c", ordinal); line != 8 || !ok {
		t.Errorf("line 6 moved to %d, want 8", line)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("#ifndef G\n#define G(a,\\\nb) a##b #a\n#include \"a.c\"\n#elif G(1,(2)) / 0 ? 'x' : R\"(\n#endif /* \n\n*/ // \\\n")
	f.Add("#endif\n#else\n#if defined\n#if defined(\n#include G\n")
	f.Fuzz(func(t *testing.T, text string) {
		unit := unitOf(map[string]string{"a.c": text})
		file := unit.Files[0].File
		if file.Len() != strings.Count(text, "\n")+1 || !file.HasCodeOf(Parse("/* x */\n"+text)) {
			t.Errorf("%d lines, or a comment changed the code", file.Len())
		}
		if body, ok := BodyAt(unit.Flatten(), "a.c", 1); ok {
			body.Dropped()
			body.WithoutLiterals()
		}
		(&Sketch{Files: map[string]*File{"a.c": file}, Reading: unit.Read()}).Outline()
		if pins, ok := unit.Steer([]Goal{{"a.c", len(file.Branches) - 1}}); ok {
			if unit.Pins = pins; !unit.Read().Took("a.c", len(file.Branches)-1) {
				t.Errorf("%v do not read the branch", pins)
			}
		}
	})
}

func TestBody(t *testing.T) {
	const text = "#line 7 \"a.c\"\n#define OPEN {\nint f(void)\n{ /* } */\n\tif (a) { g(&(struct p){.x = '}', {y},}); }\n}\nint after;\n"
	body, ok := BodyAt(text, "a.c", 10)
	if _, outside := BodyAt(text, "a.c", 12); !ok || outside || body.Line != 9 || body.EndLine != 11 {
		t.Fatalf("got %+v; outside a function: %t", body, outside)
	}
	if got := body.WithoutLiterals(); !strings.Contains(got, "if (a) { g(&_         (     '}', (y) )); }") {
		t.Errorf("without literals: %q", got)
	}
	if got := body.Dropped(); !strings.HasSuffix(got, "int f(void)\n;\n\n\nint after;\n") {
		t.Errorf("dropped: %q", got)
	}
}
