package pipeline

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
)

// CircleCI returns the scripts of a configuration's jobs and commands, also
// those of its inline orbs. The default shell has errexit and pipefail.
func (d *Document) CircleCI() []shell.Script {
	c := circleCI{Document: d}
	c.definitions(d.root())
	for _, orb := range entries(d.get(d.root(), "orbs")) {
		c.definitions(orb)
	}
	for _, workflow := range entries(d.get(d.root(), "workflows")) {
		for _, use := range items(d.get(workflow, "jobs")) {
			for name, settings := range entries(use) {
				inherited := c.shellOf(d.root(), d.get(d.root(), "jobs", name.Value))
				c.steps(name.Value, d.get(settings, "pre-steps"), inherited)
				c.steps(name.Value, d.get(settings, "post-steps"), inherited)
			}
		}
	}
	return c.scripts
}

type circleCI struct {
	*Document
	scripts []shell.Script
}

// A circleShell is the shell that a job gives its steps.
type circleShell struct {
	line     string
	doubtful bool // it may be Windows's
}

func (c *circleCI) definitions(top *yaml.Node) {
	for name, job := range entries(c.get(top, "jobs")) {
		c.steps(name.Value, c.get(job, "steps"), c.shellOf(top, job))
	}
	anyShell := circleShell{doubtful: namesWindows(c.root())} // that of whichever job uses the command
	for name, command := range entries(c.get(top, "commands")) {
		c.steps(name.Value, c.get(command, "steps"), anyShell)
	}
}

func (c *circleCI) shellOf(top, job *yaml.Node) circleShell {
	name := cmp.Or(c.str(job, "executor"), c.str(job, "executor", "name"))
	executor := c.get(top, "executors", name)
	line := cmp.Or(c.str(job, "shell"), c.str(job, "executor", "shell"), c.str(job, "machine", "shell"), c.str(executor, "shell"), c.str(executor, "machine", "shell"))
	if line == "" && (strings.HasPrefix(name, "win") || namesWindows(c.get(job, "machine"), c.get(job, "resource_class"), executor)) {
		line = "powershell"
	}
	return circleShell{line: line, doubtful: line == "" && name != "" && executor == nil}
}

func (c *circleCI) steps(name string, list *yaml.Node, inherited circleShell) {
	for _, step := range items(list) {
		c.steps(name, cmp.Or(c.get(step, "when", "steps"), c.get(step, "unless", "steps")), inherited)
		run := cmp.Or(c.get(step, "run"), c.get(step, "deploy"))
		command := cmp.Or(c.get(run, "command"), run)
		if command == nil || command.Kind != yaml.ScalarNode || c.str(run, "background") == "true" {
			continue // nothing waits for a step in the background
		}
		own := c.str(run, "shell")
		line := cmp.Or(own, inherited.line, "/bin/bash -eo pipefail")
		script := shell.Script{Text: fillParameters(c.Scalar(command)), Name: name, InCI: true, Failed: c.str(run, "when") == "on_fail", Indent: c.indentOf(command)}
		if label := c.str(run, "name"); label != "" {
			script.Name += " / " + label
		}
		// A parameter may hold any part of a script.
		script.Doubtful = own == "" && inherited.doubtful || strings.Contains(script.Text.Value, shell.Hole)
		invocation, ok := shell.Invoke(shell.Shebang("#!" + line))
		script.Shell, script.Options, script.Foreign = invocation.Shell, invocation.Options, !ok
		c.scripts = append(c.scripts, script)
	}
}

var parameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\<<|<<\s*[#^/]?\s*(?:parameters\.|pipeline\.|matrix\.|include\()[^<>\n]*>>`)
})

// fillParameters puts holes in place of CircleCI's parameters, and takes the
// backslash off the "<<" of a here-document.
func fillParameters(t text.Text) text.Text {
	return t.Overwrite(parameter().ReplaceAllStringFunc(t.Value, func(match string) string {
		if match == `\<<` {
			return " <<"
		}
		return strings.Repeat(shell.Hole[:1], len(match))
	}))
}
