package diffgate_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// BenchmarkLargeChange judges a change that moves and edits every file, each
// with 20 findings, of which one is new. The toy analyzer costs next to nothing.
func BenchmarkLargeChange(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprintf("%d-files", count), func(b *testing.B) {
			base, head := files{}, files{}
			for i := range count {
				var text strings.Builder
				for j := range 19 {
					fmt.Fprintf(&text, "f%d_%d() {\n  prepare %d\n  bad(%d)\n}\n", i, j, i, j)
				}
				name := fmt.Sprintf("%d/%d.src", i/50, i)
				base["old/"+name], head["old/"+name], head["new/"+name] = text.String(), "", "bad(added)\n"+text.String()
			}
			repo := testkit.NewChange(b, base, head)
			b.ReportAllocs()
			for b.Loop() {
				result, err := diffgate.Check(b.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", Analyzers: []*diffgate.Analyzer{toy()}})
				if err != nil || result.WriteJSON(io.Discard) != nil {
					b.Fatal(err)
				}
				if result.Count(diffgate.StateNew) != count || len(result.Findings) != 20*count {
					b.Fatalf("%d new of %d findings", result.Count(diffgate.StateNew), len(result.Findings))
				}
			}
		})
	}
}
