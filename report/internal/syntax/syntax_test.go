package syntax

import (
	"strings"
	"testing"
)

// classify returns source with each token that is not plain as "class‹text›".
func classify(path, source string) string {
	lines := strings.Split(source, "\n")
	scanner := ForPath(path).Scanner(lines[0])
	for i, line := range lines {
		lines[i] = ""
		for _, token := range scanner.Line(nil, line) {
			if token.Class != Plain {
				token.Text = string(token.Class) + "‹" + token.Text + "›"
			}
			lines[i] += token.Text
		}
	}
	return strings.Join(lines, "\n")
}

func TestLine(t *testing.T) {
	for _, c := range []struct{ path, source, want string }{
		{"a.go", `if f(x2, 0x1F) == "a\"//" { // why`, `k‹if› f‹f›(x2, n‹0x1F›) == s‹"a\"//"› { c‹// why›`},
		{"a.C", "#include <x.h>\n/* one\ntwo */ int n;", "k‹#include› <x.h>\nc‹/* one›\nc‹two */› k‹int› n;"},
		{"a.c", " * begun above, if\n */ return", "c‹ * begun above, if›\nc‹ */› k‹return›"},
		{"a.c", "* p = NULL;", "* p = k‹NULL›;"},
		{"a.sh", `echo ${#a} $b it's a#b # c`, `echo f‹${#a}› f‹$b› it's a#b c‹# c›`},
		{"ci.yml", `  - run-name: x ${{ a }} true`, `  - f‹run-name›: x f‹${{ a }}› k‹true›`},
		{"notes.txt", `if "x" // 1`, `if "x" // 1`},
	} {
		if got := classify(c.path, c.source); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.path, got, c.want)
		}
	}
}

func FuzzLine(f *testing.F) {
	for _, seed := range []string{`"\`, "/*/", "${", "$", "#", "é: '", "1.", "*/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, language := range []string{"c", "go", "sh", "yaml", ""} {
			scanner, joined := Named(language).Scanner(line), ""
			for _, token := range scanner.Line(nil, line) {
				joined += token.Text
			}
			if joined != line {
				t.Errorf("%s: the tokens of %q join to %q", language, line, joined)
			}
		}
	})
}
