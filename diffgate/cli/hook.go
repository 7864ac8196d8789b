package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/tool"
)

const (
	hookHeader    = "#!/bin/sh\n# Written by diffgate init --hook. Delete this file to remove the hook.\n"
	hookArguments = "check --staged --quiet"
)

// installHook writes a pre-commit hook, unless another program's is there.
func (a *app) installHook(ctx context.Context) error {
	dir, err := hooksDir(ctx)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "pre-commit")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		existing, _ := os.ReadFile(path)
		if strings.Contains(string(existing), "pre-commit.com") {
			return fmt.Errorf("%s belongs to pre-commit: add the hook diffgate to .pre-commit-config.yaml instead", path)
		}
		if !isOurHook(string(existing)) {
			return fmt.Errorf("%s exists already: add this line to it: diffgate %s || exit", path, hookArguments)
		}
	}
	// An editor that commits may not have the shell's PATH.
	program, _ := os.Executable()
	script := hookHeader + "diffgate=" + tool.Quote(filepath.ToSlash(program)) + "\n" + hookFooter
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(path, []byte(script), 0o755), os.Chmod(path, 0o755)); err != nil {
		return fmt.Errorf("cannot write the hook: %w", err)
	}
	_, err = fmt.Fprintf(a.Stdout, "Wrote %s. It judges each commit; git commit --no-verify skips it.\n", path)
	return err
}

const hookFooter = `[ -x "$diffgate" ] || diffgate=diffgate` + "\n" + `exec "$diffgate" ` + hookArguments + "\n"

// isOurHook is false for a hook that someone has added to.
func isOurHook(script string) bool {
	return strings.HasPrefix(script, hookHeader) && strings.HasSuffix(script, hookFooter) &&
		strings.Count(script, "\n") == strings.Count(hookHeader+hookFooter, "\n")+1
}

func hooksDir(ctx context.Context) (string, error) {
	repo, err := cienv.GitAccess().Open(ctx, "")
	if err != nil {
		return "", err
	}
	defer repo.Close()
	// Repo.Run would switch off the very setting that is asked for.
	out, err := tool.Command{Args: []string{"git", "rev-parse", "--path-format=absolute", "--git-path", "hooks"}, Dir: repo.Root}.Run(ctx)
	if err == nil && out.ExitCode != 0 {
		err = fmt.Errorf("cannot find the folder of git's hooks: %s", strings.TrimSpace(string(out.Stderr)))
	}
	return strings.TrimSuffix(string(out.Stdout), "\n"), err
}

// judgedInsteadOfIndex reports whether pre-commit ran with nothing staged, so
// that the whole branch was judged. Even a quiet run says so.
func judgedInsteadOfIndex(result *diffgate.Result) bool {
	return os.Getenv("PRE_COMMIT") != "" && result.Head.Source == diffgate.SourceWorktree
}
