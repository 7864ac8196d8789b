package clip

import "testing"

func TestToCutsBetweenCharacters(t *testing.T) {
	for limit, want := range map[int]string{8: "crèmes!", 7: "crè…", 6: "cr…"} {
		if got := To(limit, "crèmes!"); got != want {
			t.Errorf("%d: got %q, want %q", limit, got, want)
		}
	}
}
