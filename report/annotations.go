package report

import (
	"io"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/runner"
)

// Annotations writes the problems, notices, new findings and gaps as workflow
// commands of GitHub Actions, the most severe first. GitHub shows ten of each
// level, so the rest follow as plain lines for the log.
func Annotations(w io.Writer, result *diffgate.Result) error {
	shown, rest := runner.Cap(runner.AnnotationsOf(result))
	if err := runner.Annotate(w, shown...); err != nil {
		return err
	}
	return runner.Log(w, rest)
}
