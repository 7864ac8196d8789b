package cli

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/tools/txtar"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/tool"
)

//go:embed demo.txtar
var demoArchive []byte

const demoStory = `The demo's change makes store.Flush return an error, which its untouched caller
now drops, and writes a file mode in decimal. It moves Label, with its old defect,
to another file, and repairs Price.
`

func (a *app) demoCommand() *cobra.Command {
	var cacheFlag string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the gate on a small sample change",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return a.demo(command.Context(), cacheFlag) },
	}
	registerCacheDir(command, &cacheFlag)
	return command
}

func (a *app) demo(ctx context.Context, cacheFlag string) error {
	dir, err := os.MkdirTemp("", "diffgate-demo-")
	if err != nil {
		return fmt.Errorf("cannot make the demo's folder: %w; point TMPDIR elsewhere", err)
	}
	_, noCppcheck := exec.LookPath("cppcheck")
	repo := filepath.Join(dir, "shop")
	if err := layDemo(ctx, repo, noCppcheck == nil); err != nil {
		return fmt.Errorf("cannot lay out the demo, which needs git: %w", err)
	}
	fmt.Fprint(a.Stdout, demoStory)
	if noCppcheck == nil {
		fmt.Fprint(a.Stdout, "In a C header it shrinks an array that an untouched file reads.\n\n")
	} else {
		fmt.Fprint(a.Stdout, "With cppcheck installed, it has a C part too.\n\n")
	}
	options, err := a.options(&checkFlags{base: "main", cacheDir: cacheFlag})
	if err != nil {
		return err
	}
	bar := newProgress(a.rawStderr, true)
	options.Dir, options.Progress = repo, bar.set
	result, err := diffgate.Check(ctx, options)
	bar.clear()
	if err != nil {
		return err
	}
	out := &outputs{html: filepath.Join(dir, "report.html"), existing: true}
	if err := out.writeFiles(result); err != nil {
		return err
	}
	if err := a.print(result, out); err != nil {
		return err
	}
	if result.Verdict == diffgate.VerdictError {
		return exitStatus(exitError)
	}
	_, err = fmt.Fprintf(a.Stdout, "\nRepository:  %s\nHTML report: %s\n", repo, out.html)
	return err
}

// layDemo commits the base on main and the head on a branch.
func layDemo(ctx context.Context, repo string, withC bool) error {
	commit := []string{"-c", "user.name=diffgate", "-c", "user.email=demo@example.com", "commit", "-qm"}
	for _, step := range []struct {
		side     string
		commands [][]string
	}{
		{"base/", [][]string{{"init", "-q", "-b", "main"}, {"add", "-f", "."}, append(commit, "Open the shop")}},
		{"head/", [][]string{{"checkout", "-qb", "save-orders"}, {"add", "-f", "."}, append(commit, "Save the orders")}},
	} {
		for _, file := range txtar.Parse(demoArchive).Files {
			name, ok := strings.CutPrefix(file.Name, step.side)
			if !ok || !withC && strings.HasPrefix(name, "till/") {
				continue
			}
			if err := os.MkdirAll(filepath.Join(repo, filepath.Dir(name)), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(repo, name), file.Data, 0o644); err != nil {
				return err
			}
		}
		for _, args := range step.commands {
			// The user's hooks and signing have no place here.
			env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
			out, err := tool.Command{Args: append([]string{"git"}, args...), Dir: repo, Env: env}.Run(ctx)
			if err != nil {
				return err
			}
			if out.ExitCode != 0 {
				return fmt.Errorf("git: %s", strings.TrimSpace(string(out.Stderr)))
			}
		}
	}
	return nil
}
