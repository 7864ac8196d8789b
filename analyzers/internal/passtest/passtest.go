// Package passtest checks the examples that our go/analysis passes keep.
package passtest

import (
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
)

// Examples checks that the analyzer reports just one line of bad, the one that
// ends in culprit, and nothing in good.
func Examples(t *testing.T, analyzer *analysis.Analyzer, bad, culprit, good string) {
	t.Helper()
	if strings.Count(bad, culprit+"\n") != 1 {
		t.Fatalf("the bad example must have one line that ends in %q", culprit)
	}
	dir, cleanup, err := analysistest.WriteFiles(map[string]string{
		"bad/bad.go":   strings.Replace(bad, culprit+"\n", culprit+" // want `.`\n", 1),
		"good/good.go": good,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer cleanup()
	analysistest.Run(t, dir, analyzer, "bad", "good")
}
