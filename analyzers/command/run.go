package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/sariflog"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

// run runs the tool on some files, which are sorted, of a private copy.
func (t *linter) run(ctx context.Context, pass *diffgate.Pass, dir *workspace.Dir, files []string) diffgate.Outcome {
	places := &placer{tree: pass.Tree, tool: t.name, dir: t.Dir, root: dir.Path}
	if t.uses(oneFile) {
		places.fallback = files[0]
	}
	var outcome diffgate.Outcome
	log, err := t.execute(ctx, pass, dir.Path, files)
	if err == nil {
		t.rules.add(log.Rules)
		outcome, err = places.outcome(log, files)
	}
	if err == nil {
		return outcome
	}
	failure := diffgate.FailureOf(err)
	failure.Path, failure.Message = places.fallback, dir.Scrub(failure.Message)
	failure.Command = tool.Quote(t.expand(files, "report")...)
	if t.Dir != "." {
		failure.Command = "cd " + tool.Quote(t.Dir) + " && " + failure.Command
	}
	return diffgate.Outcome{Failure: failure}
}

func (t *linter) execute(ctx context.Context, pass *diffgate.Pass, root string, files []string) (*sariflog.Log, error) {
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
	if errors.Is(err, tool.ErrTooMuchOutput) {
		return nil, broken(err.Error(), remedyTooLarge)
	} else if err != nil {
		return nil, err
	}
	ended := fmt.Sprintf("%s exited with status %d", t.Command[0], out.ExitCode)
	if crashLine.Match(out.Stderr) {
		return nil, fmt.Errorf("%s crashed: %s", t.Command[0], firstError(out))
	}
	if t.errorLine != nil {
		for line := range strings.SplitSeq(plainText(out.Stderr), "\n") {
			if t.errorLine.MatchString(line) {
				return nil, fmt.Errorf("%s failed: %s", t.Command[0], shorten(line))
			}
		}
	}
	if out.ExitCode != 0 && !slices.Contains(t.ExitCodes, out.ExitCode) {
		return nil, broken(ended+": "+firstError(out),
			fmt.Sprintf("if that status only means that it found something, add %d to the tool's exit-codes", out.ExitCode))
	}
	streams := [][]byte{out.Stdout, out.Stderr}
	if output != "" {
		written, err := readReport(filepath.Split(output))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s and wrote no report: %s", ended, firstError(out))
		} else if err != nil {
			return nil, err
		}
		streams = [][]byte{written}
	}
	log, err := parse(t.Format, streams)
	switch {
	case err != nil && len(bytes.TrimSpace(out.Stderr)) > 0:
		return nil, fmt.Errorf("%s, and its report is unusable (%w): %s", ended, err, firstError(out))
	case err != nil:
		return nil, broken(fmt.Sprintf("%s, and its report is unusable: %v", ended, err), "check that the command prints the format "+t.Format)
	case out.ExitCode != 0 && len(log.Results) == 0:
		return nil, fmt.Errorf("%s and reported no finding: %s", ended, firstError(out))
	}
	return log, nil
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
	root, _ := filepath.Rel(t.Dir, ".")
	fill := strings.NewReplacer(oneFile, names[0], outputFile, output, databaseFile, filepath.Join(root, databaseName), databaseDir, root)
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

func plainText(output []byte) string {
	text := decode.Text(output)
	if !strings.Contains(text, "\x1b") {
		return text // a long report is spared a copy
	}
	return colour.ReplaceAllString(text, "")
}
