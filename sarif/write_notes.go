package sarif

import (
	"fmt"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
)

// invocationOf holds all that bears on the verdict and is not a result.
func invocationOf(result *diffgate.Result, variant string) *gosarif.Invocation {
	invocation := &gosarif.Invocation{ExecutionSuccessful: new(result.Verdict != diffgate.VerdictError)}
	notify := func(level, text, path string, line, endLine int) {
		notification := &gosarif.Notification{Level: level, Message: messageOf(text)}
		if path != "" {
			notification.Locations = []*gosarif.Location{locationOf(path, regionOf(result, path, line, 0, endLine, 0))}
		}
		invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications, notification)
	}
	level := map[bool]string{true: "error", false: "warning"} // by whether it blocks
	for _, p := range result.Problems {
		if p.Variant == "" || variant == "" || p.Variant == variant {
			notify(level[p.Blocking], withRemedy(p.Analyzer+": "+p.Message, p.Remedy), p.Path, p.Line, 0)
		}
	}
	if shortfall := result.Coverage.Shortfall(); shortfall != "" {
		notify("warning", shortfall+".", "", 0, 0)
	}
	for _, gap := range markdown.GapsOf(result) {
		notify(level[gap.Blocking], withRemedy("Not analysed: "+gap.Reason, gap.Remedy), gap.Path, gap.Line, gap.EndLine)
	}
	for _, path := range markdown.UnanalyzedOf(result) {
		notify("warning", "This changed file was not analysed.", path, 1, 0)
	}
	for _, notice := range result.Notices {
		notify("note", notice, "", 0, 0)
	}
	for _, f := range markdown.TriagedFindings(result) {
		notify("note", fmt.Sprintf("%s (%s) was %s", f.Message, f.QualifiedRule(), markdown.TriageOf(f)), f.Path, f.Line, f.EndLine)
	}
	return invocation
}

func withRemedy(text, remedy string) string { return strings.TrimSuffix(text+"; "+remedy, "; ") }
