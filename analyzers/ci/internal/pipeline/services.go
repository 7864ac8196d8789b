package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// Buildkite returns the scripts of a pipeline. The agent joins the commands
// of a step and runs them with "bash -e -c".
func (d *Document) Buildkite() (scripts []shell.Script) {
	var visit func(steps *yaml.Node)
	visit = func(steps *yaml.Node) {
		for _, step := range items(steps) {
			visit(d.get(step, "steps")) // of a group
			commands := d.lineByLine(append(items(d.get(step, "command")), items(d.get(step, "commands"))...))
			agents := cmp.Or(d.get(step, "agents"), d.get(d.root(), "agents"))
			if commands.Value == "" {
				continue
			}
			scripts = append(scripts, shell.Script{
				Text:  undouble(fill(fill(commands, "{{matrix", "}}"), "{{ matrix", "}}")),
				Name:  cmp.Or(d.str(step, "key"), d.str(step, "label"), d.str(step, "name")),
				Shell: "bash", Options: shell.Options{Errexit: true}, InCI: true, Foreign: namesWindows(agents),
				Doubtful: namesWindows(d.get(step, "label"), d.get(step, "plugins"), d.get(step, "matrix")),
			})
		}
	}
	for _, root := range d.roots {
		visit(root)
	}
	return scripts
}

// referenceTag marks a path to another part of a GitLab pipeline.
const referenceTag = "!reference"

// GitLab returns the scripts of a pipeline. The runner sets errexit and
// pipefail, and runs before_script and script in one shell.
func (d *Document) GitLab() (scripts []shell.Script) {
	for _, root := range d.roots {
		g := gitlab{Document: d, top: root}
		for name, job := range entries(root) {
			switch name.Value {
			case "variables", "workflow", "include", "spec":
			default:
				scripts = append(scripts, g.job(name.Value, job)...)
			}
		}
	}
	return scripts
}

type gitlab struct {
	*Document
	top    *yaml.Node
	budget int // for following references and "extends", which may form cycles
}

func (g *gitlab) job(name string, job *yaml.Node) (scripts []shell.Script) {
	setting := func(key string) *yaml.Node {
		g.budget = 100
		return cmp.Or(g.inherited(job, key), g.get(g.top, "default", key), g.get(g.top, key))
	}
	if g.get(job, "script") == nil && g.get(job, "before_script") == nil && g.get(job, "after_script") == nil &&
		g.get(job, "extends") == nil {
		return nil
	}
	add := func(failed bool, parts ...*yaml.Node) {
		g.budget = 100
		commands := fill(g.lineByLine(g.expand(parts)), "$[[", "]]")
		if commands.Value == "" {
			return
		}
		scripts = append(scripts, shell.Script{
			Text: commands, Name: name, Shell: "bash", Options: shell.Options{Errexit: true, Pipefail: true},
			Failed: failed, InCI: true, MayBeSh: true, Foreign: namesWindows(setting("tags"), setting("image")),
			// A hidden job may be half of a script, and a runner's shell is not on record here.
			Doubtful: strings.HasPrefix(name, ".") && g.get(job, "script") == nil || looksLikePowerShell(commands) ||
				strings.Contains(strings.ToLower(name), "windows") || namesWindows(g.get(job, "extends")),
		})
	}
	add(g.str(job, "when") == "on_failure", setting("before_script"), setting("script"))
	add(true, setting("after_script")) // its status never counts
	return scripts
}

func looksLikePowerShell(t text.Text) bool {
	value := strings.ToLower(t.Value)
	return slices.ContainsFunc([]string{"$env:", "$lastexitcode", "write-host", "invoke-", ".ps1", "$erroractionpreference"},
		func(sign string) bool { return strings.Contains(value, sign) })
}

func (g *gitlab) inherited(job *yaml.Node, key string) *yaml.Node {
	if own := g.get(job, key); own != nil {
		return own
	}
	for _, parent := range slices.Backward(items(g.get(job, "extends"))) {
		if g.budget--; g.budget < 0 {
			break
		}
		if found := g.inherited(g.get(g.top, parent.Value), key); found != nil {
			return found
		}
	}
	return nil
}

// expand lists commands, with what the references among them stand for.
func (g *gitlab) expand(parts []*yaml.Node) (commands []*yaml.Node) {
	for _, part := range parts {
		for _, item := range items(part) {
			if item.Tag != referenceTag {
				commands = append(commands, item)
				continue
			}
			target := g.top
			for _, key := range item.Content {
				target = g.get(target, key.Value)
			}
			if g.budget--; g.budget >= 0 {
				commands = append(commands, g.expand([]*yaml.Node{target})...)
			}
		}
	}
	return commands
}

// Includes lists the patterns of the repository's files that a GitLab
// pipeline includes or triggers.
func (d *Document) Includes() (patterns []string) {
	add := func(list *yaml.Node) {
		for _, item := range items(list) {
			if local := cmp.Or(item.Value, d.str(item, "local")); local != "" && !strings.Contains(local, "://") {
				patterns = append(patterns, strings.TrimPrefix(strings.TrimPrefix(local, "./"), "/"))
			}
		}
	}
	for _, root := range d.roots {
		add(d.get(root, "include"))
		for _, job := range entries(root) {
			add(d.get(job, "trigger", "include"))
		}
	}
	return patterns
}

// CloudBuild returns the scripts of a build. A step's shell has only the
// options that the step itself gives it.
func (d *Document) CloudBuild() (scripts []shell.Script) {
	for _, step := range items(d.get(d.root(), "steps")) {
		script := shell.Script{Name: d.str(step, "id"), Inner: true, InCI: true}
		var invocation shell.Invocation
		var ok bool
		if body := d.get(step, "script"); body != nil {
			script.Text = d.Scalar(body)
			line := shell.Shebang(body.Value)
			if line == nil {
				line = []string{"sh"}
			}
			invocation, ok = shell.Invoke(line)
		} else {
			args := append(items(d.get(step, "entrypoint")), items(d.get(step, "args"))...)
			if image, _, _ := strings.Cut(d.str(step, "name"), ":"); image == "bash" && len(args) > 0 && strings.HasPrefix(args[0].Value, "-") {
				args = slices.Insert(args, 0, &yaml.Node{Value: image})
			}
			line := make([]string, len(args))
			for i, arg := range args {
				line[i] = arg.Value
			}
			invocation, ok = shell.Invoke(line)
			if ok = ok && invocation.Command && invocation.Operand < len(args); ok {
				script.Text = undouble(d.Scalar(args[invocation.Operand]))
			}
		}
		if ok {
			script.Shell, script.Options = invocation.Shell, invocation.Options
			scripts = append(scripts, script)
		}
	}
	return scripts
}
