package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

// A desk is a developer's clone.
type desk struct {
	*testkit.Repo
	t   *testing.T
	env []string
}

func newDesk(t *testing.T, env []string, more testkit.Files) *desk {
	testkit.Need(t, "cppcheck")
	d := &desk{testkit.NewRepo(t), t, append(env, "XDG_CACHE_HOME="+t.TempDir())}
	d.Write(more)
	d.Commit(testkit.Files{"ring.h": ring, "use.c": ringUser, "fill.c": noLeak})
	d.Git("checkout", "-q", "-b", "topic")
	return d
}

func (d *desk) run(args ...string) run {
	d.t.Helper()
	return execute(d.t, d.Dir, d.env, args...)
}

func (d *desk) commit(args ...string) run {
	d.t.Helper()
	return d.run(append([]string{"git", "commit", "-q", "-m", "change"}, args...)...)
}

func (d *desk) stage(files testkit.Files) {
	d.Write(files)
	d.Git("add", "-A")
}

// commits must end alike through pre-commit and through the plain hook.
var commits = map[string]func(*desk){
	"a staged defect with an unstaged repair": func(d *desk) {
		d.stage(testkit.Files{"fill.c": leak})
		d.Write(testkit.Files{"fill.c": noLeak})
		d.commit().want(1, "fill.c:4", "memleak")
	},
	"a clean commit beside an unstaged and an untracked defect": func(d *desk) {
		d.stage(testkit.Files{"fill.c": "// Fills.\n" + noLeak})
		d.Write(testkit.Files{"fill.c": "// Fills.\n" + leak, "new.c": leak})
		d.commit().want(0).wantCount(0, "fill.c")
		if status := d.Git("status", "--short"); status != "M fill.c\n?? new.c" {
			d.t.Errorf("the status is:\n%s", status)
		}
	},
	"commit -a": func(d *desk) {
		d.Write(testkit.Files{"ring.h": smallRing})
		d.commit("-a").want(1, "use.c:2")
	},
	"commit PATH": func(d *desk) {
		d.stage(testkit.Files{"fill.c": leak})
		d.Write(testkit.Files{"use.c": "// Uses.\n" + ringUser, "ring.h": smallRing})
		d.commit("use.c").want(0)
		d.commit("ring.h").want(1, "use.c:3").wantCount(0, "memleak")
	},
	"a commit that only deletes": func(d *desk) {
		// The header beside the source hides a smaller ring.
		d.stage(testkit.Files{"sub/ring.h": ring, "sub/use.c": ringUser, "ring.h": smallRing})
		d.commit("--no-verify").want(0)
		d.Git("rm", "-q", "sub/ring.h")
		d.commit().want(1, "sub/use.c:2")
	},
	"a merge": func(d *desk) {
		d.Git("checkout", "-q", "main")
		d.stage(testkit.Files{"fill.c": leak})
		d.commit("--no-verify").want(0)
		d.Git("checkout", "-q", "topic")
		d.stage(testkit.Files{"mine.c": leak})
		d.commit("--no-verify").want(0)
		d.Git("merge", "-q", "--no-commit", "main")
		d.stage(testkit.Files{"ring.h": smallRing})
		d.commit().want(1, "use.c:2").wantCount(0, "memleak")
		d.stage(testkit.Files{"ring.h": ring})
		d.commit().want(0)
	},
}

func TestPlainHook(t *testing.T) {
	for name, commit := range commits {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, nil, nil)
			d.run(binary, "init", "--hook").want(0)
			d.Commit(nil) // whatever else init wrote
			commit(d)
		})
	}
	t.Run("silent", func(t *testing.T) {
		d := newDesk(t, nil, nil)
		d.Git("config", "core.hooksPath", "my hooks")
		d.run(binary, "init", "--hook").want(0, "my hooks")
		d.run(binary, "init", "--hook").want(0)
		d.Write(testkit.Files{"ring.h": "extern int ring[9];\n"})
		if out := d.commit("-a").want(0); out.stdout+out.stderr != "" {
			t.Errorf("a clean commit printed:\n%s%s", out.stdout, out.stderr)
		}
		d.Write(testkit.Files{"ring.h": smallRing})
		d.commit("-a").want(1)
	})
	t.Run("another program's hook is kept", func(t *testing.T) {
		d := newDesk(t, nil, testkit.Files{".git/hooks/pre-commit": "#!/bin/sh\nmake lint\n"})
		d.run(binary, "init", "--hook").want(2, "diffgate check --staged --quiet")
		if hook := read(t, d.Dir, ".git/hooks/pre-commit"); hook != "#!/bin/sh\nmake lint\n" {
			t.Errorf("the hook is now:\n%s", hook)
		}
	})
}

func TestPreCommit(t *testing.T) {
	preCommit, hooks := testkit.Need(t, "pre-commit"), release(t)
	env := append(goEnv(t), "PRE_COMMIT_HOME="+t.TempDir())
	config := testkit.Files{".pre-commit-config.yaml": "repos:\n  - repo: " + hooks.Dir + "\n    rev: " + hooks.Git("rev-parse", "HEAD") +
		"\n    hooks: [{id: diffgate}, {id: diffgate-push}]\n"}
	installed := newDesk(t, env, config)
	installed.run(preCommit, "install", "--hook-type=pre-commit", "--hook-type=pre-push").want(0)
	newHookedDesk := func(t *testing.T) *desk {
		d := newDesk(t, env, config)
		for _, hook := range []string{"pre-commit", "pre-push"} {
			if err := os.WriteFile(filepath.Join(d.Dir, ".git/hooks", hook), []byte(read(t, installed.Dir, ".git/hooks", hook)), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		return d
	}
	for name, commit := range commits {
		t.Run(name, func(t *testing.T) { commit(newHookedDesk(t)) })
	}
	t.Run("run --all-files", func(t *testing.T) {
		d := newHookedDesk(t)
		d.Write(testkit.Files{"ring.h": smallRing})
		d.commit("-a", "--no-verify").want(0)
		d.run(preCommit, "run", "--all-files").want(1, "use.c:2", "main", "staged")
		d.Write(testkit.Files{"ring.h": "extern int ring[9];\n"})
		d.commit("-a", "--no-verify").want(0)
		d.run(preCommit, "run", "--all-files").want(0, "main", "staged")
	})
	t.Run("fix", func(t *testing.T) {
		d := newHookedDesk(t)
		d.stage(testkit.Files{
			".pre-commit-config.yaml": strings.Replace(config[".pre-commit-config.yaml"], "{id: diffgate}", "{id: diffgate-fix, args: [--analyzers=go]}", 1),
			"go.mod":                  "module example.com/shop\n\ngo 1.24\n",
			"a.go":                    "package shop\n\nfunc Same(n int) int {\n\tn = n\n\treturn n\n}\n",
		})
		d.commit().want(1, "files were modified by this hook")
		if staged, fixed := d.Git("show", ":a.go"), read(t, d.Dir, "a.go"); !strings.Contains(staged, "n = n") || strings.Contains(fixed, "n = n") {
			t.Errorf("the index has:\n%s\nand the work tree:\n%s", staged, fixed)
		}
		d.commit("-a").want(0)
	})
	t.Run("push", func(t *testing.T) {
		d, remote := newHookedDesk(t), testkit.NewRepo(t)
		remote.Git("config", "core.bare", "true")
		d.Git("remote", "add", "origin", filepath.Join(remote.Dir, ".git"))
		d.Git("push", "-q", "--no-verify", "origin", "main")
		d.Write(testkit.Files{"ring.h": smallRing})
		d.commit("-a", "--no-verify").want(0)
		d.Git("checkout", "-q", "main") // what is pushed need not be checked out
		d.run("git", "push", "origin", "topic").want(1, "use.c:2")
		d.Git("checkout", "-q", "topic")
		d.Write(testkit.Files{"ring.h": "extern int ring[9];\n"})
		d.commit("-a", "--no-verify").want(0)
		d.run("git", "push", "origin", "topic").want(0)
	})
}
