package text_test

import (
	"testing"

	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

func TestEditsLandInTheFile(t *testing.T) {
	const file = "run: rm\n     $a"
	var b text.Builder
	b.Copy(text.Whole(file), 5, 7)
	b.Put(" ", 0) // folded white space has no place of its own
	b.Copy(text.Whole(file), 13, 15)
	script := b.Text()
	for _, test := range []struct {
		start, end int
		want       string
	}{{0, 0, "run: Xrm\n     $a"}, {2, 2, "run: rmX\n     $a"}, {3, 5, "run: rm\n     X"}, {5, 5, "run: rm\n     $aX"}} {
		edit := script.Edit(test.start, test.end, "X")
		if got := file[:edit.Start] + edit.Text + file[edit.End:]; got != test.want {
			t.Errorf("from %d to %d of %q: got %q, want %q", test.start, test.end, script.Value, got, test.want)
		}
	}
}
