package pair_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"testing"

	"github.com/diffgate/diffgate/internal/judge/pair"
)

// TestThresholds moves each threshold, and fails if no scenario notices.
func TestThresholds(t *testing.T) {
	trials := slices.DeleteFunc(scenarios(t), func(trial *trial) bool { return trial.mistake() != "" }) // TestScenarios reports those
	// The scenarios written for this end the search soonest.
	slices.Reverse(trials)
	for _, threshold := range pair.Thresholds {
		for i, move := range threshold.Moves {
			undo := move()
			if !slices.ContainsFunc(trials, func(trial *trial) bool { return trial.mistake() != "" }) {
				t.Errorf("no scenario fails when %s is too %s", threshold.Name, []string{"low", "high"}[i])
			}
			undo()
		}
	}
}

func TestEveryThresholdIsMoved(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "thresholds.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if ok && (spec.Doc == nil || !slices.ContainsFunc(pair.Thresholds, func(t pair.Threshold) bool { return t.Name == spec.Names[0].Name })) {
			t.Errorf("%s needs a comment with its reason, and a line in export_test.go", spec.Names[0])
		}
	}
}
