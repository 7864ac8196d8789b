package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/sarif"
)

// run runs the tool on some files of the copy at root.
func (t *linter) run(ctx context.Context, pass *diffgate.Pass, root string, files []string) diffgate.Outcome {
	places := newPlacer(pass.Tree, root, t.Dir)
	if t.uses(oneFile) {
		places.fallback = files[0]
	}
	places.countsCharacters = t.Format != "lines"

	report, err := t.execute(ctx, pass, root, files)
	var findings []diffgate.Finding
	if err == nil {
		t.rules.add(report.Rules)
		findings, err = places.placeAll(report.Findings, t.name)
	}
	if err == nil {
		return diffgate.Outcome{Findings: findings}
	}
	failure := &diffgate.Failure{
		Kind:    diffgate.FailureBroken,
		Path:    places.fallback,
		Message: places.scrub(err.Error()),
		Command: tool.Quote(t.expand(files, "report")...),
	}
	if t.Dir != "." {
		failure.Command = "cd " + tool.Quote(t.Dir) + " && " + failure.Command
	}
	if errors.Is(err, tool.ErrKilled) {
		failure.Kind = diffgate.FailureKilled
	}
	if remedied, ok := errors.AsType[*remediable](err); ok {
		failure.Remedy = remedied.remedy
	}
	return diffgate.Outcome{Failure: failure}
}

// A remediable is an error that a setting may cure.
type remediable struct {
	error
	remedy string
}

func (t *linter) execute(ctx context.Context, pass *diffgate.Pass, root string, files []string) (*sarif.Report, error) {
	var output string
	if t.uses(outputFile) {
		dir, err := pass.TempDir()
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		output = filepath.Join(dir, "report")
	}
	out, err := tool.Command{Args: t.expand(files, output), Dir: filepath.Join(root, t.Dir), Timeout: pass.Timeout}.Run(ctx)
	if err != nil {
		return nil, err
	}
	ended := fmt.Sprintf("%s exited with status %d", t.Command[0], out.ExitCode)
	if crashLine.Match(out.Stderr) {
		return nil, fmt.Errorf("%s crashed: %s", t.Command[0], firstError(out))
	}
	for line := range strings.SplitSeq(plainText(out.Stderr), "\n") {
		if t.errorLine != nil && t.errorLine.MatchString(line) {
			return nil, fmt.Errorf("%s failed: %s", t.Command[0], shorten(line))
		}
	}
	if out.ExitCode != 0 && !slices.Contains(t.ExitCodes, out.ExitCode) {
		return nil, &remediable{
			fmt.Errorf("%s: %s", ended, firstError(out)),
			fmt.Sprintf("if that status only means that it found something, add %d to the tool's exit-codes", out.ExitCode),
		}
	}
	streams := [][]byte{out.Stdout, out.Stderr}
	if output != "" {
		written, err := os.ReadFile(output)
		if err != nil {
			return nil, fmt.Errorf("%s and wrote no report: %s", ended, firstError(out))
		}
		streams = [][]byte{written}
	}
	report, err := parse(t.Format, streams)
	switch {
	case err != nil && len(bytes.TrimSpace(out.Stderr)) > 0:
		return nil, fmt.Errorf("%s, and its report is unusable (%w): %s", ended, err, firstError(out))
	case err != nil:
		return nil, &remediable{
			fmt.Errorf("%s, and its report is unusable: %w", ended, err),
			"check that the command prints the format " + t.Format,
		}
	case out.ExitCode != 0 && len(report.Findings) == 0:
		return nil, fmt.Errorf("%s and reported no finding: %s", ended, firstError(out))
	}
	return report, nil
}

// expand fills in the command's placeholders.
func (t *linter) expand(files []string, output string) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i], _ = filepath.Rel(t.Dir, file) // both are relative to the root
		// Tools would take such a name for a flag or a response file.
		if strings.ContainsAny(names[i][:1], "-+@") {
			names[i] = "./" + names[i]
		}
	}
	fill := strings.NewReplacer(oneFile, names[0], outputFile, output)
	var args []string
	for _, word := range t.Command {
		if word == allFiles {
			args = append(args, names...)
		} else {
			args = append(args, fill.Replace(word))
		}
	}
	return args
}

// crashLine matches how runtimes announce a crash. Python, Java and Node then
// exit 1, just as a linter that has found something does.
var crashLine = regexp.MustCompile(`(?m)^(?:Traceback \(most recent call last\):|Exception in thread "|panic: |` +
	`thread '.*'.* panicked at|Node\.js v\d|(?:\S+: line \d+: +\d+ )?Segmentation fault|\S+ internal compiler error)`)

var errorWord = regexp.MustCompile(`(?i)^\S*(?:error|exception)\b|\b(?:error|fatal|panic|cannot|not found|no such)\b`)

// firstError picks the line of the output that best says what went wrong.
func firstError(out tool.Output) string {
	var first string
	for _, stream := range [][]byte{out.Stderr, out.Stdout} {
		for line := range strings.Lines(plainText(stream)) {
			// Indented lines quote source code or list stack frames.
			if !strings.HasPrefix(line, " ") && errorWord.MatchString(line) {
				return shorten(line)
			}
			first = cmp.Or(first, strings.TrimSpace(line))
		}
	}
	return cmp.Or(shorten(first), "it printed nothing")
}

func shorten(line string) string {
	const limit = 300
	if line = strings.TrimSpace(line); len(line) > limit {
		return strings.ToValidUTF8(line[:limit], "") + "…"
	}
	return line
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

func plainText(output []byte) string { return colour.ReplaceAllString(decode.Text(output), "") }
