package exitzero_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/diffgate/diffgate/analyzers/exitzero"
	"github.com/diffgate/diffgate/analyzers/internal/passtest"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), exitzero.Analyzer, "./...")
}

func TestExamples(t *testing.T) {
	passtest.Examples(t, exitzero.Analyzer, exitzero.Bad, "return", exitzero.Good)
}
