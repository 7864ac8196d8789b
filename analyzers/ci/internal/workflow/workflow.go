// Package workflow checks GitHub workflows with actionlint's rules.
//
// It drives the rules itself instead of using actionlint's Linter, which reads
// the disk, looks for other programs, and visits jobs in a random order.
package workflow

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rhysd/actionlint"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
)

// An Input is a workflow with all that its findings depend on.
type Input struct {
	Path     string
	Source   string
	Document *pipeline.Document
	Config   *actionlint.Config // may be nil

	// Local holds the local actions and reusable workflows, by path. They are
	// written to a folder from TempDir, the only one that actionlint gets to see.
	Local   map[string]string
	TempDir func() (string, error)
}

// maxRounds bounds the runs over one workflow: see [Check].
const maxRounds = 20

// maxName is as much of the source as it takes to see the name that an error is at.
const maxName = 200

// Check returns actionlint's findings, each on its true line.
func Check(in Input) ([]text.Finding, error) {
	project, err := layOut(in)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(project.dir)

	// actionlint leaves a string at its first bad expression, so an old one
	// would hide a new one. It is blanked, and the rules are run again.
	var findings []text.Finding
	places, scopeAt, lines := newPlaces(in.Document), in.Document.Scopes(), text.NewLines(in.Source)
	source := []byte(in.Source)
	seen := map[actionlint.Error]bool{}
	for round, again := 0, true; again && round < maxRounds; round++ {
		errs, err := lint(in, source, project.Project)
		if err != nil {
			return nil, err
		}
		again = false
		for _, e := range errs {
			if seen[*e] || round > 0 && e.Kind != ruleExpression {
				continue
			}
			seen[*e] = true
			offsets, hiding := places.locate(e)
			if hiding >= 0 {
				source[hiding], again = '_', true
			}
			if isIgnored(in, e) {
				continue
			}
			for _, offset := range offsets {
				line, _ := lines.Position(offset)
				finding := text.Finding{Rule: e.Kind, Offset: offset, Function: scopeAt(line)}
				finding.Message, finding.Related = withoutPositions(project.scrub(e.Message), e.Kind, in.Document)
				if isMerelyUnknown(e, in.Source[offset:min(offset+maxName, len(in.Source))], in.Document.IsRemoteStep) {
					finding.Severity = diffgate.SeverityNote
				}
				findings = append(findings, finding)
			}
		}
	}
	return findings, nil
}

const ruleExpression = "expression"

func newRules(path string, project *actionlint.Project, dir string) []actionlint.Rule {
	actions := actionlint.NewLocalActionsCache(project, nil)
	workflows := actionlint.NewLocalReusableWorkflowCache(project, dir, nil)
	return []actionlint.Rule{
		actionlint.NewRuleMatrix(),
		actionlint.NewRuleCredentials(),
		actionlint.NewRuleShellName(),
		actionlint.NewRuleRunnerLabel(),
		actionlint.NewRuleEvents(),
		actionlint.NewRuleJobNeeds(),
		actionlint.NewRuleAction(actions),
		actionlint.NewRuleEnvVar(),
		actionlint.NewRuleID(),
		actionlint.NewRuleGlob(),
		actionlint.NewRulePermissions(),
		actionlint.NewRuleWorkflowCall(path, workflows),
		actionlint.NewRuleExpression(actions, workflows),
		actionlint.NewRuleDeprecatedCommands(),
		actionlint.NewRuleIfCond(),
	}
}

// sortTables does once what actionlint does to its own tables whenever it words
// an error, which is a race between two workflows.
var sortTables = sync.OnceFunc(func() {
	for _, types := range actionlint.AllWebhookTypes {
		slices.Sort(types)
	}
})

func lint(in Input, source []byte, project *actionlint.Project) ([]*actionlint.Error, error) {
	sortTables()
	workflow, errs := parse(source, in.Document)
	if workflow == nil {
		return errs, nil
	}
	jobs := slices.SortedFunc(maps.Values(workflow.Jobs), func(a, b *actionlint.Job) int {
		return cmp.Or(a.Pos.Line-b.Pos.Line, a.Pos.Col-b.Pos.Col)
	})
	confine(jobs)
	dir := ""
	if project != nil {
		dir = project.RootDir()
	}
	rules := newRules(filepath.FromSlash(in.Path), project, dir)

	var failure error
	each := func(visit func(actionlint.Rule) error) {
		for _, rule := range rules {
			failure = cmp.Or(failure, visit(rule))
		}
	}
	each(func(r actionlint.Rule) error { r.SetConfig(in.Config); return r.VisitWorkflowPre(workflow) })
	for _, job := range jobs {
		each(func(r actionlint.Rule) error { return r.VisitJobPre(job) })
		for _, step := range job.Steps {
			each(func(r actionlint.Rule) error { return r.VisitStep(step) })
		}
		each(func(r actionlint.Rule) error { return r.VisitJobPost(job) })
	}
	each(func(r actionlint.Rule) error { return r.VisitWorkflowPost(workflow) })
	for _, rule := range rules {
		errs = append(errs, rule.Errs()...)
	}
	return errs, failure
}

func isIgnored(in Input, e *actionlint.Error) bool {
	return slices.ContainsFunc(in.Config.PathConfigs(in.Path), func(c actionlint.PathConfig) bool { return c.Ignore.Match(e) })
}

var position = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?: at)? "?line:(\d+), ?col(?:umn)?:(\d+)"?`)
})

// withoutPositions moves the other places that a message names out of it, so
// that it does not change when lines are added above them.
func withoutPositions(message, rule string, d *pipeline.Document) (string, []text.Note) {
	var notes []text.Note
	for _, match := range position().FindAllStringSubmatch(message, -1) {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		if rule != "action" && rule != "workflow-call" { // theirs are in other files
			notes = append(notes, text.Note{Offset: d.Offset(line, column), Message: "the other definition"})
		}
	}
	message = position().ReplaceAllString(message, "")
	return strings.Join(strings.Fields(message), " "), notes
}

// Rules describes actionlint's rules.
func Rules() []diffgate.Rule {
	const manual = "https://github.com/rhysd/actionlint/blob/main/docs/checks.md"
	rules := []diffgate.Rule{{
		ID: pipeline.RuleSyntax, Severity: diffgate.SeverityWarning, URL: manual,
		Summary: "Checks the keys and values of a workflow, and that any pipeline is YAML",
		Help:    "A file that does not parse as YAML is an error; a key that is merely not known is a note, and the rule's other findings are warnings.",
	}}
	for _, rule := range newRules("", nil, "") {
		rules = append(rules, diffgate.Rule{ID: rule.Name(), Severity: diffgate.SeverityWarning, Summary: rule.Description(), URL: manual})
	}
	return rules
}
