package diffgate

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

func TestFailureOfKeepsTheKind(t *testing.T) {
	typed := &Failure{Kind: FailureParser, Message: "odd", Remedy: "define it"}
	for cause, want := range map[error]FailureKind{
		exec.ErrNotFound: FailureMissingTool, tool.ErrKilled: FailureKilled, workspace.ErrLayout: FailureCrashed, typed: FailureParser, errors.New("no"): FailureBroken,
	} {
		if got := FailureOf(fmt.Errorf("wrapped: %w", cause)); got.Kind != want || want == FailureParser && *got != *typed {
			t.Errorf("%v: got %+v, want %s", cause, got, want)
		}
	}
}

func TestAResultOfAnEarlierReleaseOpens(t *testing.T) {
	r, err := ReadResult(strings.NewReader(`{"version": 1, "verdict": "fail", "findings": [
		{"rule": "r", "path": "a", "severity": "error", "state": "new", "cause": {"path": "a", "line": 1, "kind": "line"}},
		{"rule": "r", "path": "a", "severity": "error", "state": "new", "cause": {"path": "b", "line": 1, "kind": "dependency"}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if r.Coverage.Shortfall() != "" || !r.Findings[0].Cause.Proven || r.Findings[1].Cause.Proven || verdictOf(r) != VerdictFail {
		t.Errorf("got %+v", r)
	}
}

func TestShortfall(t *testing.T) {
	for analyzed, want := range map[int]string{40: "", 39: "1 of 40 changed lines was not analysed", 28: "12 of 40 changed lines were not analysed"} {
		if got := (&Coverage{Changed: 40, Analyzed: analyzed}).Shortfall(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzReadResult(f *testing.F) {
	f.Add(`{"version": 1, "verdict": "pass", "excerpts": [{"path": "a", "rows": [{"new": 1, "text": "x"}]}], "findings": [{"rule": "r", "path": "a", "line": 1,
		"severity": "note", "state": "new", "cause": {"path": "a", "line": 1}, "fixes": [{"edits": [{"path": "a", "line": 1, "column": 1, "end_line": 2, "end_column": 1}]}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ReadResult(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, finding := range r.Findings {
			for _, fix := range finding.Fixes {
				r.Preview(fix)
			}
			if finding.Cause != nil {
				r.Hunk(finding.Cause.Places()[0])
			}
		}
		var again strings.Builder
		if err = r.WriteJSON(&again); err == nil {
			_, err = ReadResult(strings.NewReader(again.String()))
		}
		if err != nil {
			t.Errorf("a result does not survive being saved: %v", err)
		}
	})
}
