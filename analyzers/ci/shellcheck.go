package ci

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

// Each script is checked alone, so what it sources is never found.
const alwaysExcluded = "SC1090,SC1091"

// A step has variables from outside, and constants where the service fills in values.
const excludedInSteps = alwaysExcluded + ",SC2034,SC2043,SC2050,SC2153,SC2154,SC2157,SC2194"

func shellCheckVersion(ctx context.Context, pass *diffgate.Pass) (string, error) {
	out, err := tool.Command{Args: []string{"shellcheck", "--version"}, Timeout: pass.Timeout}.Run(ctx)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("shellcheck is not installed; install it, or turn off shellcheck in the ci section")
	case err == nil && out.ExitCode != 0:
		return "", fmt.Errorf("shellcheck --version failed: %s", strings.TrimSpace(string(out.Stderr)))
	}
	return string(out.Stdout), err
}

func findShellCheckRC(head *diffgate.Tree, script string) setting {
	for dir := path.Dir(script); ; dir = path.Dir(dir) {
		if rc := findSetting(head, path.Join(dir, ".shellcheckrc"), path.Join(dir, "shellcheckrc")); rc.path != "" || dir == "." {
			return rc
		}
	}
}

type shellCheckReport struct {
	Comments *[]struct {
		File         string
		Line, Column int
		Level        string
		Code         int
		Message      string
	}
}

// runShellCheck checks all the scripts of a file in one process.
func (r *run) runShellCheck(ctx context.Context, scripts []shell.Script) error {
	dir, err := r.pass.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := r.writeShellCheckRC(dir); err != nil {
		return err
	}
	args := []string{"shellcheck", "--format=json1", "--exclude=" + alwaysExcluded}
	if r.kind != kindScript {
		args[2] = "--exclude=" + excludedInSteps
	}
	names, texts, lines := make([]string, len(scripts)), make([]text.Text, len(scripts)), make([]*text.Lines, len(scripts))
	for i, script := range scripts {
		names[i], texts[i] = strconv.Itoa(i)+".bash", r.forShellCheck(script)
		lines[i] = text.NewLines(texts[i].Value)
		if err := os.WriteFile(filepath.Join(dir, names[i]), []byte(texts[i].Value), 0o600); err != nil {
			return err
		}
	}
	out, err := tool.Command{Args: append(args, names...), Dir: dir, Env: []string{"SHELLCHECK_OPTS="}, Timeout: r.pass.Timeout}.Run(ctx)
	if err != nil {
		return err
	}
	var report shellCheckReport
	if out.ExitCode > 1 || json.Unmarshal(out.Stdout, &report) != nil || report.Comments == nil {
		cause, _, _ := strings.Cut(strings.TrimSpace(string(out.Stderr)), "\n")
		return fmt.Errorf("shellcheck ended with status %d: %s", out.ExitCode, cmp.Or(cause, "it printed no report"))
	}
	for _, c := range *report.Comments {
		i := slices.Index(names, c.File)
		if i < 0 {
			continue
		}
		severity := diffgate.SeverityNote
		if c.Level == "error" || c.Level == "warning" {
			severity = diffgate.SeverityWarning
		}
		r.findings = append(r.findings, r.place(text.Finding{
			Rule: "SC" + strconv.Itoa(c.Code), Message: c.Message, Function: scripts[i].Name,
			Offset: texts[i].Origin(lines[i].Offset(c.Line, c.Column)),
		}, severity))
	}
	return nil
}

// writeShellCheckRC always writes a file, so that ShellCheck does not go on to
// look for the user's. The setting that lets it open any file is left out.
func (r *run) writeShellCheckRC(dir string) error {
	var data []byte
	if r.shellCheckRC.path != "" {
		var err error
		if data, err = r.pass.Head.Read(r.shellCheckRC.path); err != nil {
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
