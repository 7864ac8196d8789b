package lostwrite_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/diffgate/diffgate/analyzers/internal/passtest"
	"github.com/diffgate/diffgate/analyzers/lostwrite"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), lostwrite.Analyzer, "./...")
}

func TestExamples(t *testing.T) {
	passtest.Examples(t, lostwrite.Analyzer, lostwrite.Bad, "defer f.Close()", lostwrite.Good)
}
