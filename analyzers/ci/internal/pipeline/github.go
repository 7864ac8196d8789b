package pipeline

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
)

func (d *Document) root() *yaml.Node {
	if len(d.roots) == 0 {
		return nil
	}
	return d.roots[0]
}

// Workflow returns the scripts of a GitHub workflow.
func (d *Document) Workflow() (scripts []shell.Script) {
	for id, job := range entries(d.get(d.root(), "jobs")) {
		named := cmp.Or(d.str(job, "defaults", "run", "shell"), d.str(d.root(), "defaults", "run", "shell"))
		runsOn := d.get(job, "runs-on")
		// A step without a shell may serve bash and PowerShell in one matrix.
		open := slices.ContainsFunc(scalars(runsOn), func(n *yaml.Node) bool { return strings.Contains(n.Value, "${{") })
		if named == "" && !open && namesWindows(runsOn) {
			named = "pwsh"
		}
		doubtful := named == "" && open && (d.get(job, "strategy", "matrix") == nil ||
			d.str(job, "strategy", "matrix") != "" || namesWindows(runsOn, d.get(job, "strategy")))
		for _, script := range d.steps(id.Value, d.get(job, "steps"), named, doubtful) {
			script.Failed = script.Failed || jobFollowsFailure(compact(d.str(job, "if")))
			script.MayBeSh = script.MayBeSh && d.get(job, "container") != nil
			scripts = append(scripts, script)
		}
	}
	return scripts
}

// Action returns the scripts of a composite action.
func (d *Document) Action() []shell.Script {
	return d.steps("", d.get(d.root(), "runs", "steps"), "", false)
}

func (d *Document) steps(job string, list *yaml.Node, defaultShell string, doubtful bool) (scripts []shell.Script) {
	failsLater := map[string]bool{} // the conditions under which a later step fails the job
	steps := d.allSteps(list)
	for _, step := range slices.Backward(steps) {
		run := d.get(step, "run")
		if run == nil || run.Kind != yaml.ScalarNode {
			continue
		}
		named := cmp.Or(d.str(step, "shell"), defaultShell)
		invocation, ok := githubShell(named)
		condition := d.str(step, "if")
		scripts = append(scripts, shell.Script{
			Text:  fill(d.Scalar(run), "${{", "}}"),
			Name:  d.stepName(job, step),
			Shell: invocation.Shell, Options: invocation.Options, Foreign: !ok, MayBeSh: named == "", InCI: true,
			Failed:   followsFailure(condition) || failsLater[condition] || d.followsFailedStep(condition, steps),
			Doubtful: doubtful && named == "" && !excludesWindows(condition),
			Indent:   d.indentOf(run),
		})
		if condition != "" && strings.HasSuffix(strings.TrimSpace(run.Value), "exit 1") {
			failsLater[condition] = true
		}
	}
	slices.Reverse(scripts)
	return scripts
}

// githubShell returns how the runner starts the shell that a step names.
func githubShell(named string) (shell.Invocation, bool) {
	switch named {
	case "":
		named = "bash -e {0}"
	case "bash":
		named = "bash --noprofile --norc -eo pipefail {0}"
	case "sh":
		named = "sh -e {0}"
	}
	return shell.Invoke(strings.Fields(named))
}

func followsFailure(condition string) bool {
	condition = strings.ReplaceAll(condition, " ", "")
	return strings.Contains(condition, "failure()") && !strings.Contains(condition, "!failure()") &&
		!strings.Contains(condition, "success()")
}

// jobFollowsFailure reports whether a job runs only once the workflow has
// failed, by a condition that [compact] has spelled.
func jobFollowsFailure(condition string) bool {
	if followsFailure(condition) {
		return !strings.Contains(condition, "!(failure()")
	}
	condition = strings.NewReplacer("${{", "", "}}", "").Replace(condition)
	return !slices.ContainsFunc(strings.Split(condition, "||"), func(alternative string) bool {
		return !strings.Contains(alternative, ".result=='failure'") && !strings.Contains(alternative, ".result=='cancelled'") &&
			!strings.Contains(alternative, ".result!='success'") &&
			(!strings.Contains(alternative, "contains(needs.*.result,") || strings.Contains(alternative, "!contains(") || strings.Contains(alternative, "'success'"))
	})
}

// followsFailedStep reports whether a step runs only after another has failed the job.
func (d *Document) followsFailedStep(condition string, steps []*yaml.Node) bool {
	if !strings.Contains(condition, "steps") || strings.Contains(condition, "||") {
		return false
	}
	condition = compact(condition)
	return slices.ContainsFunc(steps, func(step *yaml.Node) bool {
		id := "steps." + strings.ToLower(d.str(step, "id"))
		return d.get(step, "continue-on-error") == nil &&
			(strings.Contains(condition, id+".outcome=='failure'") || strings.Contains(condition, id+".conclusion=='failure'"))
	})
}

func excludesWindows(condition string) bool {
	condition = strings.ToLower(strings.ReplaceAll(condition, " ", ""))
	return strings.Contains(condition, "!='windows") || strings.Contains(condition, "os=='linux'") ||
		strings.Contains(condition, "os=='macos'")
}

// stepName leaves out a step's number, which any new step would change.
func (d *Document) stepName(job string, step *yaml.Node) string {
	name := cmp.Or(d.str(step, "id"), d.str(step, "name"))
	if job == "" || name == "" {
		return job + name
	}
	return job + " / " + name
}

// Scopes returns a function that names the job and step at a line of a workflow.
func (d *Document) Scopes() func(line int) string {
	type scope struct {
		line int
		name string
	}
	var scopes []scope
	for key := range entries(d.root()) {
		scopes = append(scopes, scope{key.Line, key.Value})
	}
	for id, job := range entries(d.get(d.root(), "jobs")) {
		scopes = append(scopes, scope{id.Line, id.Value})
		for key := range entries(job) {
			if key.Line > id.Line {
				scopes = append(scopes, scope{key.Line, id.Value})
			}
		}
		for _, step := range d.allSteps(d.get(job, "steps")) {
			if step.Line > id.Line {
				scopes = append(scopes, scope{step.Line, d.stepName(id.Value, step)})
			}
		}
	}
	slices.SortStableFunc(scopes, func(a, b scope) int { return a.line - b.line })
	return func(line int) string {
		if i := sort.Search(len(scopes), func(i int) bool { return scopes[i].line > line }); i > 0 {
			return scopes[i-1].name
		}
		return ""
	}
}

// Strings lists the scalars of a workflow.
func (d *Document) Strings() []*yaml.Node { return scalars(d.root()) }

// LocalUses lists, as paths from the repository's root, the files that may
// define the local actions and reusable workflows of a workflow.
func (d *Document) LocalUses() (paths []string) {
	for _, job := range entries(d.get(d.root(), "jobs")) {
		if uses := d.str(job, "uses"); strings.HasPrefix(uses, "./") {
			paths = append(paths, path.Clean(uses))
		}
		for _, step := range d.allSteps(d.get(job, "steps")) {
			if uses := d.str(step, "uses"); strings.HasPrefix(uses, "./") {
				paths = append(paths, path.Join(uses, "action.yml"), path.Join(uses, "action.yaml"))
			}
		}
	}
	return paths
}

// ActionFiles lists the files that an action runs, relative to its folder.
func (d *Document) ActionFiles() (paths []string) {
	for key, value := range entries(d.get(d.root(), "runs")) {
		switch key.Value {
		case "main", "pre", "post", "image", "entrypoint", "pre-entrypoint", "post-entrypoint":
			paths = append(paths, value.Value)
		}
	}
	return paths
}
