package page

import "testing"

func TestForgeLine(t *testing.T) {
	for _, c := range []struct{ repository, commit, path, want string }{
		{"https://github.com/o/r.git", "abc1", "a b/c#?.c", "https://github.com/o/r/blob/abc1/a%20b/c%23%3F.c#L7"},
		{"https://gitlab.example.com/g/s/r/", "abc1", "a.c", "https://gitlab.example.com/g/s/r/-/blob/abc1/a.c#L7"},
		{"https://bitbucket.org/o/r", "abc1", "a.c", "https://bitbucket.org/o/r/src/abc1/a.c#lines-7"},
		{"https://codeberg.org/o/r?x#y", "abc1", "a.c", "https://codeberg.org/o/r/src/commit/abc1/a.c#L7"},
		{"https://github.com/o/r", "abc1", "../../../settings", ""},
		{"https://github.com/o/r", "../x", "a.c", ""},
		{"javascript://example.com/%0aalert(1)", "abc1", "a.c", ""},
		{"", "abc1", "a.c", ""},
	} {
		if got := NewForge(c.repository).Line(c.commit, c.path, 7); got != c.want {
			t.Errorf("%s at %s of %s: got %q, want %q", c.path, c.commit, c.repository, got, c.want)
		}
	}
}
