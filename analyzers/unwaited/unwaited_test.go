package unwaited_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/diffgate/diffgate/analyzers/internal/passtest"
	"github.com/diffgate/diffgate/analyzers/unwaited"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), unwaited.Analyzer, "./...")
}

func TestExamples(t *testing.T) {
	passtest.Examples(t, unwaited.Analyzer, unwaited.Bad, "cmd.Start()", unwaited.Good)
}
