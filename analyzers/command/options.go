package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/text/glob"
)

// Options define a tool: either a Command with its Files and Format, or the
// SARIF files that an earlier step wrote. Paths and patterns start at the
// repository's root.
type Options struct {
	// Command is the program and its arguments; no shell reads them. With
	// {file} it runs once for each file, else once for all, and {files} stands
	// for their names. {output} names a file for the report.
	// {compile-commands} is the side's compile_commands.json, as the section c
	// finds it, and {compile-commands-dir} its folder.
	Command []string `yaml:"command"`

	// Files are patterns for the files that the tool judges.
	Files []string `yaml:"files"`

	// Format is that of the report: sarif, checkstyle or lines.
	Format string `yaml:"format"`

	// Inputs are patterns for other files that can change the findings.
	Inputs []string `yaml:"inputs"`

	// Config are patterns for the tool's settings. Both sides get the head's.
	Config []string `yaml:"config"`

	// Ignored names files and folders that git ignores and the tool needs.
	Ignored []string `yaml:"ignored"`

	// Dir is the folder in which the tool runs, and where its paths start.
	Dir string `yaml:"dir"`

	// ExitCodes are the statuses, besides 0, that mean "found something".
	// The default is 1.
	ExitCodes []int `yaml:"exit-codes"`

	// ErrorPattern is a regular expression for a line of standard error that
	// tells of a failure which neither the status nor the report shows.
	ErrorPattern string `yaml:"error-pattern"`

	// Version is a command whose output identifies the tool. By default the
	// program's own contents do, which misses an upgrade behind a launcher.
	Version []string `yaml:"version"`

	// HeadSARIF is a ready-made report on the head.
	HeadSARIF string `yaml:"head-sarif"`

	// BaseSARIF is one on the base. Without it only added lines are judged.
	BaseSARIF string `yaml:"base-sarif"`
}

// The placeholders of a command.
const (
	oneFile      = "{file}"
	allFiles     = "{files}"
	outputFile   = "{output}"
	databaseFile = "{compile-commands}"
	databaseDir  = "{compile-commands-dir}"
)

func (o *Options) uses(placeholder string) bool {
	return slices.ContainsFunc(o.Command, func(word string) bool { return strings.Contains(word, placeholder) })
}

func (o *Options) usesDatabase() bool { return o.uses(databaseFile) || o.uses(databaseDir) }

func (o *Options) validate() error {
	for _, pattern := range slices.Concat(o.Files, o.Inputs, o.Config) {
		if !glob.Valid(pattern) || strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "./") {
			return fmt.Errorf(`%q is not a pattern; write one like "scripts/**/*.sh"`, pattern)
		}
	}
	for _, name := range append([]string{o.Dir, o.HeadSARIF, o.BaseSARIF}, o.Ignored...) {
		if name != "" && !filepath.IsLocal(name) {
			return fmt.Errorf("%q is outside the repository; give a path from its root", name)
		}
	}
	switch {
	case len(o.Command) > 0 && o.HeadSARIF+o.BaseSARIF != "":
		return errors.New("it has both a command and ready-made SARIF files; keep one")
	case len(o.Command) > 0:
		return o.validateCommand()
	case o.HeadSARIF == "":
		return errors.New("it needs a command or a head-sarif")
	case len(o.Files)+len(o.Inputs)+len(o.Config)+len(o.Ignored)+len(o.ExitCodes)+len(o.Version) > 0 || o.Format+o.ErrorPattern != "":
		return errors.New("head-sarif goes only with base-sarif and dir; remove the other keys")
	}
	return nil
}

func (o *Options) validateCommand() error {
	switch {
	case len(o.Files) == 0:
		return errors.New(`it needs files, such as ["**/*.py"]`)
	case parsers[o.Format] == nil:
		return fmt.Errorf("its format is %q, and must be sarif, checkstyle or lines", o.Format)
	case o.uses(oneFile) && o.uses(allFiles):
		return errors.New("its command has both {file} and {files}; keep one")
	case o.Command[0] == "" || strings.Contains(o.Command[0], "{file"):
		return errors.New("its command must start with a program")
	}
	for _, word := range o.Command {
		if word != allFiles && strings.Contains(word, allFiles) {
			return fmt.Errorf("{files} must be an argument of its own, not part of %q", word)
		}
		// A file's name must never become part of a script.
		if before, after, found := strings.Cut(word, oneFile); found && (after != "" || before != "" && !isFlagName(before)) {
			return fmt.Errorf(`{file} must be an argument of its own or a flag's value, not part of %q; `+
				`a script can take it as [sh, -c, 'tool "$1"', sh, "{file}"]`, word)
		}
	}
	return nil
}

func isFlagName(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, " \t\n;&|$`'\"")
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, name) })
}
