package ci_test

import (
	"fmt"
	"testing"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func BenchmarkCold500(b *testing.B) {
	all := archives(b)
	files := testkit.Files{}
	for i := range 250 {
		files[fmt.Sprintf("ci/%d.sh", i)] = all["lost-exit-status.txtar"]["inner.sh"] + fmt.Sprintln("#", i)
		files[fmt.Sprintf(".github/workflows/%d.yml", i)] = all["mixed.txtar"][".github/workflows/a.yml"] + fmt.Sprintln("#", i)
	}
	repo := testkit.NewChange(b, files, nil)
	for b.Loop() {
		result, err := diffgate.Check(b.Context(), diffgate.Options{
			Dir: repo.Dir, Base: "main", All: true, CacheDir: b.TempDir(), Analyzers: []*diffgate.Analyzer{ci.New(ci.Options{})},
		})
		if err != nil || result.Units.Analyzed != len(files) {
			b.Fatalf("%+v, %v", result, err)
		}
	}
}
