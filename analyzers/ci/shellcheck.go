package ci

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/tool"
)

// A sourced file that is not in the repository is no defect.
const alwaysExcluded = "SC1090,SC1091"

// A step has variables from outside, and constants where the service fills in values.
const excludedInSteps = alwaysExcluded + ",SC2034,SC2043,SC2050,SC2153,SC2154,SC2157,SC2194"

// aboutValues are the checks that judge a word by its value, which on a line
// where the service fills one in is not known.
var aboutValues = []int{2078, 2158, 2159, 2160, 2170, 2193, 2195, 2221, 2222, 2242, 2309}

func shellCheckVersion(ctx context.Context, pass *diffgate.Pass) (string, error) {
	out, err := tool.Command{Args: []string{"shellcheck", "--version"}, Timeout: pass.Timeout}.Run(ctx)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", &diffgate.Failure{
			Kind: diffgate.FailureMissingTool, Message: "shellcheck is not installed",
			Remedy: "install it, or turn off shellcheck in the ci section",
		}
	case err == nil && out.ExitCode != 0:
		return "", fmt.Errorf("shellcheck --version failed: %s", strings.TrimSpace(string(out.Stderr)))
	}
	return string(out.Stdout), err
}

func findShellCheckRC(tree *diffgate.Tree, script string) setting {
	for dir := path.Dir(script); ; dir = path.Dir(dir) {
		if rc := findSetting(tree, path.Join(dir, shellCheckFiles[0]), path.Join(dir, shellCheckFiles[1])); rc.path != "" || dir == "." {
			return rc
		}
	}
}

// A comment is one of ShellCheck's findings.
type comment struct {
	File         string
	Line, Column int
	Level        string
	Code         int
	Message      string
	Fix          struct{ Replacements []replacement }
}

type replacement struct {
	Line, Column, EndLine, EndColumn int
	Replacement                      string
}

// runShellCheck checks all the scripts of a file in one process.
//
// ShellCheck follows "source" to any file that is named on its command line.
// So the sourced files are laid out around the scripts and named too, and it
// needs no leave to open others.
func (r *run) runShellCheck(ctx context.Context, scripts []shell.Script) error {
	dir, err := r.pass.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	files, err := r.sourcedTexts()
	if err != nil {
		return err
	}
	excluded, home := excludedInSteps, "."
	if r.kind == kindScript {
		excluded, home = alwaysExcluded, path.Dir(r.Path)
	}
	names, texts, lines := make([]string, len(scripts)), make([]text.Text, len(scripts)), make([]*text.Lines, len(scripts))
	for i, script := range scripts {
		// The extension makes a script without a first line one for bash.
		names[i], texts[i] = "./"+path.Join(home, "diffgate-"+strconv.Itoa(i)+".bash"), r.forShellCheck(script)
		lines[i], files[names[i]] = text.NewLines(texts[i].Value), texts[i].Value
	}
	if err := errors.Join(r.writeShellCheckRC(dir), writeFiles(dir, files)); err != nil {
		return err
	}
	args := []string{"shellcheck", "--format=json1", "--source-path=SCRIPTDIR", "--exclude=" + excluded}
	out, err := tool.Command{
		Args: append(args, slices.Sorted(maps.Keys(files))...), Dir: dir, Env: []string{"SHELLCHECK_OPTS="}, Timeout: r.pass.Timeout,
	}.Run(ctx)
	if err != nil {
		return err
	}
	var report struct{ Comments *[]comment }
	if out.ExitCode > 1 || json.Unmarshal(out.Stdout, &report) != nil || report.Comments == nil {
		cause, _, _ := strings.Cut(strings.TrimSpace(string(out.Stderr)), "\n")
		return fmt.Errorf("shellcheck ended with status %d: %s", out.ExitCode, cmp.Or(cause, "it printed no report"))
	}
	for _, c := range *report.Comments {
		if i := slices.Index(names, c.File); i >= 0 {
			r.addComment(c, scripts[i].Name, texts[i], lines[i])
		}
	}
	return nil
}

// sourcedTexts returns the files that the scripts may source, by their paths.
func (r *run) sourcedTexts() (map[string]string, error) {
	texts := map[string]string{}
	for _, files := range []map[string]diffgate.File{r.sourced, r.namesakes} {
		for _, file := range files {
			contents, err := readText(r.pass.Tree, file)
			if err != nil {
				return nil, err
			}
			texts["./"+file.Path] = contents
		}
	}
	return texts, nil
}

func writeFiles(dir string, files map[string]string) error {
	for name, contents := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(contents), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) addComment(c comment, function string, script text.Text, lines *text.Lines) {
	line, _, _ := strings.Cut(script.Value[lines.Offset(c.Line, 1):], "\n")
	if r.kind != kindScript && strings.Contains(line, shell.Hole) && slices.Contains(aboutValues, c.Code) {
		return
	}
	finding := text.Finding{
		Rule: "SC" + strconv.Itoa(c.Code), Message: c.Message, Function: function, Severity: diffgate.SeverityNote,
		Offset: script.Origin(lines.Offset(c.Line, c.Column)), Fix: r.fixOf(c, script, lines),
	}
	if c.Level == "error" || c.Level == "warning" {
		finding.Severity = diffgate.SeverityWarning
	}
	r.add(finding)
}

func (r *run) fixOf(c comment, script text.Text, lines *text.Lines) *text.Fix {
	if len(c.Fix.Replacements) == 0 {
		return nil
	}
	fix := &text.Fix{Message: "Apply ShellCheck's fix"}
	for _, change := range c.Fix.Replacements {
		// In a step a line feed needs indenting, and some services read "$" first.
		if r.kind != kindScript && strings.Contains(change.Replacement, "\n") ||
			(r.kind == kindBuildkite || r.kind == kindCloudBuild) && strings.Contains(change.Replacement, "$") {
			return nil
		}
		start, end := lines.Offset(change.Line, change.Column), lines.Offset(change.EndLine, change.EndColumn)
		fix.Edits = append(fix.Edits, script.Edit(start, end, change.Replacement))
	}
	slices.SortStableFunc(fix.Edits, func(a, b text.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return fix
}

// writeShellCheckRC always writes a file, so that ShellCheck does not go on to
// look for the user's. The setting that lets it open any file is left out.
func (r *run) writeShellCheckRC(dir string) error {
	var data []byte
	if r.shellCheckRC.path != "" {
		var err error
		if data, err = r.pass.Tree.Read(r.shellCheckRC.path); err != nil {
			return err
		}
	}
	lines := slices.DeleteFunc(strings.Split(decode.Text(data), "\n"), func(line string) bool {
		return strings.Contains(line, "external-sources")
	})
	return os.WriteFile(filepath.Join(dir, ".shellcheckrc"), []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}

// forShellCheck gives a step a first line that names its shell and options.
func (r *run) forShellCheck(script shell.Script) text.Text {
	if r.kind == kindScript || strings.HasPrefix(script.Text.Value, "#!") {
		return script.Text
	}
	shebang := "#!/bin/" + script.Shell
	if script.Options.Errexit {
		shebang += " -e"
	}
	var b text.Builder
	b.Put(shebang+"\n", script.Text.Origin(0))
	b.Copy(script.Text, 0, len(script.Text.Value))
	return b.Text()
}
