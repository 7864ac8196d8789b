package action

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/forge"
	"github.com/diffgate/diffgate/internal/forge/markdown"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/report"
)

// formatCommands is the value of --format that asks for workflow commands.
const formatCommands = "github"

// A Console is where a command prints its result.
type Console struct {
	Stdout, Stderr io.Writer // as the process has them

	Format string // the value of --format; "" means text
	Print  func(io.Writer, *diffgate.Result) error
}

// Guard returns a stream in which a job's runner sees no command, whatever is
// written to it. Outside a job it is w.
func Guard(w io.Writer) io.Writer { return runner.Guard(w) }

// Present prints the result of a check or a merge. In a job of GitHub Actions
// it also publishes the result, as the Action does.
func Present(ctx context.Context, result *diffgate.Result, console Console) error {
	if !cienv.InGitHubActions() {
		return console.Print(console.Stdout, result)
	}
	job, eventErr := cienv.ReadGitHub()
	targets, targetsErr := forge.ParseTargets(os.Getenv("DIFFGATE_PUBLISH"))
	p := &publication{job: job, targets: targets, format: console.Format, report: forge.Report{Name: os.Getenv("DIFFGATE_NAME")}}
	p.warn(eventErr)
	p.publish(ctx, result)
	return errors.Join(p.print(console, result), targetsErr)
}

// PresentFailure tells a job's runner of a check that came to no verdict but an error.
func PresentFailure(result *diffgate.Result, stderr io.Writer) {
	if cienv.InGitHubActions() {
		// The log has the cause whether or not this works.
		_ = errors.Join(report.Annotations(stderr, result), runner.SetOutputs(outputsOf(result)),
			runner.AddSummary((&forge.Report{Result: result}).Summary))
	}
}

func outputsOf(result *diffgate.Result) map[string]string {
	added, fixed := result.Count(diffgate.StateNew), result.Count(diffgate.StateFixed)
	outputs := map[string]string{
		"verdict": string(result.Verdict), "new": strconv.Itoa(added), "fixed": strconv.Itoa(fixed),
		"warnings": strconv.FormatBool(len(result.Findings) > fixed), "warnings-in-diff": strconv.FormatBool(added > 0),
		"triaged": strconv.Itoa(len(markdown.TriagedFindings(result))), "notices": strings.Join(result.Notices, "\n"),
	}
	if c := result.Coverage; c != nil {
		outputs["changed-lines"], outputs["analyzed-lines"] = strconv.Itoa(c.Changed), strconv.Itoa(c.Analyzed)
		outputs["gaps"] = strconv.Itoa(len(c.Gaps))
	}
	return outputs
}

// annotations returns what the job is to annotate by workflow commands. GitHub
// would show those beside a check run's, so they make up only for what that
// cannot hold: what has no place.
func (p *publication) annotations() []runner.Annotation {
	asked := p.format == formatCommands
	if p.report.Result.Verdict == "" || !p.targets.Annotations && !asked {
		return p.notes
	}
	ofResult := slices.DeleteFunc(runner.AnnotationsOf(p.report.Result), func(a runner.Annotation) bool {
		return a.Path != "" && p.hasCheckRun && !asked
	})
	return slices.Concat(p.notes, ofResult)
}

// print prints the result so that the runner takes none of it for a command,
// and then the annotations. Only text shares its stream with them.
func (p *publication) print(console Console, result *diffgate.Result) error {
	shown, rest := runner.Cap(p.annotations())
	_ = runner.Log(console.Stderr, p.asides) // nothing depends on them
	switch out := console.Stdout; console.Format {
	case formatCommands:
		return errors.Join(runner.Annotate(out, shown...), runner.Log(out, rest))
	case "", "text":
		if mentionsGo(result) {
			_ = runner.RemoveGoMatcher(out) // the next write fails alike
		}
		return errors.Join(runner.Verbatim(out, func() error { return console.Print(out, result) }), runner.Annotate(out, shown...))
	case "checkstyle":
		return errors.Join(console.Print(runner.DefuseXML(out), result), runner.Annotate(console.Stderr, shown...))
	default:
		return errors.Join(console.Print(runner.Defuse(out), result), runner.Annotate(console.Stderr, shown...))
	}
}

// mentionsGo reports whether the text of a result has a place in a Go file.
func mentionsGo(result *diffgate.Result) bool {
	isGo := func(name string) bool { return path.Ext(name) == ".go" }
	return slices.ContainsFunc(result.Findings, func(f diffgate.Finding) bool { return isGo(f.Path) }) ||
		slices.ContainsFunc(result.Problems, func(p diffgate.Problem) bool { return isGo(p.Path) }) ||
		slices.ContainsFunc(markdown.GapsOf(result), func(g diffgate.Gap) bool { return isGo(g.Path) })
}
