package diffgate

import (
	"errors"
	"os/exec"

	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

// A Failure is the reason why a unit could not be analysed. It is also an
// error, so an analyzer's functions may return one to keep its kind and remedy.
type Failure struct {
	Kind    FailureKind `json:"kind"`
	Path    string      `json:"path,omitempty"`
	Line    int         `json:"line,omitempty"`
	Message string      `json:"message"`           // the tool's first real error, without its place
	Command string      `json:"command,omitempty"` // reproduces it from the repository's root
	Remedy  string      `json:"remedy,omitempty"`

	// Partial says that another part of the analyzer did read the unit.
	Partial bool `json:"partial,omitempty"`
}

// Error returns the message and the remedy.
func (f *Failure) Error() string {
	if f.Remedy == "" {
		return f.Message
	}
	return f.Message + "; " + f.Remedy
}

// A FailureKind decides what a failure does to the verdict.
type FailureKind string

// The kinds of failure.
const (
	// FailureBroken is code that does not compile, as for a missing header.
	// At the head it always blocks. It is not cached.
	FailureBroken FailureKind = "broken"

	// FailureParser is a limit of the analyzer's own parser. In a unit
	// without changed lines it does not block if the base has the same error.
	FailureParser FailureKind = "parser"

	// FailureMissingTool is a program that is not installed. It blocks.
	FailureMissingTool FailureKind = "missing-tool"

	// FailureCrashed is a fault of the tool or the machine, such as a full
	// disk. It says nothing of the code, so at the base it excuses no finding.
	FailureCrashed FailureKind = "crashed"

	// FailureKilled is a signal or the time limit. The unit is tried once
	// more, and then counts as crashed.
	FailureKilled FailureKind = "killed"

	// FailureSkipped is a file of a kind that the analyzer cannot read, such
	// as a template. Its changed lines are a gap.
	FailureSkipped FailureKind = "skipped"
)

// FailureOf returns the failure that an error is or stands for.
func FailureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return new(*failure)
	}
	failure := &Failure{Kind: FailureBroken, Message: err.Error()}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		failure.Kind = FailureMissingTool
	case errors.Is(err, tool.ErrKilled):
		failure.Kind = FailureKilled
	case errors.Is(err, workspace.ErrLayout):
		failure.Kind = FailureCrashed
	}
	return failure
}
