package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report"
	"github.com/diffgate/diffgate/report/html"
	"github.com/diffgate/diffgate/sarif"
)

// outputs say where a result goes.
type outputs struct {
	format            choice // of standard output; "" means text
	json, sarif, html string // files
	quiet             bool
	existing          bool   // the text lists existing findings
	folder            string // from which the text's paths count
}

func (o *outputs) register(command *cobra.Command) {
	o.format.register(command, "format", "the form of standard output (default: text)", "text", "json", "sarif", "markdown", "github", "checkstyle", "gitlab")
	flags := command.Flags()
	flags.StringVar(&o.json, "json", "", "also write the result as JSON to `FILE`")
	flags.StringVar(&o.sarif, "sarif", "", "also write SARIF to `FILE`; check then analyses every unit")
	flags.StringVar(&o.html, "html", "", "also write a self-contained HTML report to `FILE`")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print no text when there is nothing to say")
}

func (o *outputs) wantsSARIF() bool { return o.sarif != "" || o.format.value == "sarif" }

type format func(io.Writer, *diffgate.Result) error

func writeJSON(w io.Writer, result *diffgate.Result) error { return result.WriteJSON(w) }

// prepare finds a bad path before the work is done rather than after. It
// removes an earlier run's files, which a killed run would leave to be believed.
func (o *outputs) prepare() error {
	for _, path := range []string{o.json, o.sarif, o.html} {
		if path == "" {
			continue
		}
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if info, statErr := os.Lstat(path); statErr == nil && info.IsDir() {
			err = errors.New("it is a folder")
		} else if statErr == nil && info.Mode().IsRegular() {
			err = os.Remove(path)
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w; name another file", path, err)
		}
	}
	return nil
}

func (o *outputs) writeFiles(result *diffgate.Result) error {
	return errors.Join(writeFile(o.json, writeJSON, result), writeFile(o.sarif, sarif.Write, result), writeFile(o.html, html.Write, result))
}

func writeFile(path string, write format, result *diffgate.Result) error {
	if path == "" {
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o755) // Create says why not
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; name another file", path, errors.Unwrap(err))
	}
	buffered := bufio.NewWriter(file)
	if err := cmp.Or(write(buffered, result), buffered.Flush(), file.Close()); err != nil {
		if info, statErr := os.Lstat(path); statErr == nil && info.Mode().IsRegular() {
			_ = os.Remove(path) // half a file is worse than none
		}
		return fmt.Errorf("cannot write %s: %w; free some space or name another file", path, err)
	}
	return nil
}

// print writes the result to standard output.
func (a *app) print(result *diffgate.Result, out *outputs) error {
	write := map[string]format{
		"json": writeJSON, "sarif": sarif.Write, "markdown": report.Markdown, "github": report.Annotations,
		"checkstyle": report.Checkstyle, "gitlab": report.GitLab,
	}[out.format.value]
	if write != nil {
		return write(a.Stdout, result)
	}
	if out.quiet && result.Coverage.Shortfall() == "" && result.Count(diffgate.StateNew)+len(result.Problems)+len(result.Unanalyzed)+len(result.Notices) == 0 {
		return nil
	}
	options := textOptions(a.Stdout, out.folder)
	options.Existing = out.existing || result.Complete
	return report.Text(a.Stdout, result, options)
}

func textOptions(w io.Writer, folder string) report.TextOptions {
	return report.TextOptions{Color: isTerminal(w) && os.Getenv("NO_COLOR") == "", Folder: folder}
}

// conclude delivers the result of a check or a merge and turns it into the exit status.
func (a *app) conclude(ctx context.Context, result *diffgate.Result, out *outputs) error {
	filesErr := out.writeFiles(result)
	if err := errors.Join(filesErr, a.present(ctx, result, out)); err != nil {
		return err
	}
	return statusOf(result)
}

// publishFailure gives the readers of JSON and HTML a verdict when there is no result.
func (a *app) publishFailure(cause error, out *outputs) error {
	result := &diffgate.Result{
		Version: diffgate.FormatVersion, Verdict: diffgate.VerdictError,
		Problems: []diffgate.Problem{{Analyzer: "diffgate", Side: diffgate.SideHead, Message: cause.Error(), Blocking: true}},
	}
	// The cause is reported whether or not this works.
	_, _ = writeFile(out.json, writeJSON, result), writeFile(out.html, html.Write, result)
	if out.format.value == "json" {
		_ = result.WriteJSON(a.Stdout)
	}
	a.presentFailure(result)
	return cause
}
