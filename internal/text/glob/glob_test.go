package glob_test

import (
	"testing"

	"github.com/diffgate/diffgate/internal/text/glob"
)

func TestPaths(t *testing.T) {
	for _, test := range []struct {
		pattern, path     string
		whole, withFolder bool
	}{
		{"src/*.c", "src/a.c", true, true},
		{"src", "src/deep/a.c", false, true},
		{"./src/", "src/a.c", false, true},
		{"*.c", "src/a.c", false, false},
		{"**/*.c", "a.c", true, true},
		{glob.Escape("a[1]{x}*.c"), "a[1]{x}*.c", true, true},
		{glob.Escape("a*.c"), "ab.c", false, false},
	} {
		if glob.Match(test.pattern, test.path) != test.whole || glob.MatchPath(test.pattern, test.path) != test.withFolder {
			t.Errorf("%+v", test)
		}
	}
}

func TestRules(t *testing.T) {
	for pattern, want := range map[string]bool{"gosec/G304": true, "go/gosec/G304": true, "go/*": true, "*G3*": true, "gosec": true, "go/gosec": true, "go": false, "G304": false, "ci/*": false} {
		if glob.MatchRule(pattern, "go", "gosec/G304") != want {
			t.Errorf("%s: want %v", pattern, want)
		}
	}
}
