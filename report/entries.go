package report

import (
	"cmp"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/runner"
)

// entriesOf lists what a format that knows only findings is to hold. Problems,
// gaps and notices are among them, lest an empty report stand for code that was
// not read. What has no place gets the repository's root.
func entriesOf(result *diffgate.Result) []runner.Annotation {
	entries := runner.AnnotationsOf(result)
	for i := range result.Findings {
		if f := &result.Findings[i]; result.Complete && f.State == diffgate.StateExisting {
			entries = append(entries, runner.AnnotationOf(f))
		}
	}
	for i := range entries {
		e := &entries[i]
		e.Path, e.Line, e.EndLine = cmp.Or(e.Path, "."), max(e.Line, 1), max(e.EndLine, 1)
		switch {
		case e.Finding != nil:
			e.Title = e.Finding.QualifiedRule()
		case e.Title == "diffgate":
			e.Title = "diffgate/notice"
		default:
			e.Title = "diffgate/" + strings.ReplaceAll(e.Title, " ", "-")
		}
	}
	return entries
}
