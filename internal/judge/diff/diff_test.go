package diff_test

import (
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

func TestFilesFollowRenames(t *testing.T) {
	texts := map[diff.Name]string{diff.InBase("a.c"): "one;\r\n", diff.InHead("b.c"): "zero;\none;\n", diff.InBase("gone.c"): "x;\n", diff.InHead("same.c"): "y;\n"}
	files := diff.New([]git.Change{{Old: "a.c", New: "b.c"}, {Old: "gone.c"}}, func(at diff.Name) ([]byte, error) { return []byte(texts[at]), nil })
	if err := files.Load(t.Context(), []diff.Name{files.Either("a.c"), files.Either("gone.c"), files.Either("same.c")}); err != nil {
		t.Fatal(err)
	}
	if moved := files.Head("b.c"); moved != files.Get(diff.InBase("a.c")) || !moved.Adds(1) || moved.Adds(2) {
		t.Errorf("the renamed file is %+v", moved)
	}
	if gone, same := files.Get(diff.InBase("gone.c")), files.Head("same.c"); gone.Path() != "gone.c" || same.Adds(1) || same.Base != same.Head {
		t.Errorf("the deleted file is %+v and the unchanged one %+v", gone, same)
	}
}

func TestAHugeFileIsRefused(t *testing.T) {
	files := diff.New(nil, func(diff.Name) ([]byte, error) { return make([]byte, 64<<20+1), nil })
	if _, err := files.Text(diff.InHead("big.c")); err == nil || !strings.Contains(err.Error(), "exclude") {
		t.Errorf("got %v", err)
	}
}
