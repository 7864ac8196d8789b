package diffgate_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// distantChange makes a line of an untouched file a finding, beside an old one.
func distantChange(t *testing.T) *testkit.Repo {
	return testkit.NewChange(t, files{"src/a.src": "use inc/mode.h\nbad(1)\nrisky(2)\n", "inc/mode.h": "lax\n"}, files{"inc/mode.h": "strict\n"})
}

const distantAnswer = "fail, new src/a.src:3"

func TestEachHeadIsJudgedAsItIs(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.src": "ok\n", "gone.src": "bad(0)\n"}, files{"a.src": "ok\nbad(1)\n"})
	repo.Write(files{"b.src": "bad(2)\n"})
	repo.Git("add", "b.src")
	repo.Write(files{"b.src": "ok\n", "c.src": "bad(3)\n", "gone.src": ""})
	want(t, check(t, repo, diffgate.Options{Head: "topic"}), "fail, new a.src:2")
	want(t, check(t, repo, diffgate.Options{Staged: true}), "fail, new b.src:1")
	result := check(t, repo, diffgate.Options{})
	want(t, result, "fail, new a.src:2, new c.src:1, fixed gone.src:1")
	if !result.Head.Dirty || result.Head.Source != diffgate.SourceWorktree || result.Head.Ref != "topic" {
		t.Errorf("the head is %+v", result.Head)
	}
}

func TestHookIndexIsHeeded(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.src": "ok\n"}, nil)
	repo.Write(files{"a.src": "bad(1)\n"})
	repo.Git("add", "a.src")
	must(t, os.Rename(filepath.Join(repo.Dir, ".git/index"), filepath.Join(repo.Dir, ".git/next-index.lock")))
	repo.Git("reset", "-q")
	t.Setenv("GIT_INDEX_FILE", ".git/next-index.lock")
	want(t, check(t, repo, diffgate.Options{Staged: true}), "fail, new a.src:1")
}

func TestMergeBlamesNeitherParent(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.src": "ok\n"}, files{"ours.src": "bad(1)\n"})
	repo.Git("checkout", "-q", "main")
	repo.Commit(files{"theirs.src": "bad(2)\n"})
	repo.Git("checkout", "-q", "topic")
	repo.Git("merge", "-q", "--no-commit", "main")
	want(t, check(t, repo, diffgate.Options{Staged: true}), "pass")
	repo.Write(files{"a.src": "bad(3)\n"})
	repo.Git("add", "a.src")
	want(t, check(t, repo, diffgate.Options{Staged: true}), "fail, new a.src:1")
	want(t, check(t, repo, diffgate.Options{}), "fail, new a.src:1, new ours.src:1")
}

func TestKindsOfCheckout(t *testing.T) {
	origin := distantChange(t)
	t.Run("subfolder behind a link", func(t *testing.T) {
		link := filepath.Join(t.TempDir(), "link")
		must(t, os.Symlink(origin.Dir, link))
		want(t, check(t, origin, diffgate.Options{Dir: filepath.Join(link, "src")}), distantAnswer)
	})
	t.Run("linked worktree", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "a: b")
		origin.Git("worktree", "add", "-q", "--detach", dir, "topic")
		want(t, check(t, origin, diffgate.Options{Dir: dir}), distantAnswer)
	})
	t.Run("sparse", func(t *testing.T) {
		clone := origin.Clone()
		clone.Git("sparse-checkout", "set", "--sparse-index", "inc")
		clone.Write(files{"inc/notes": "untracked\n"})
		want(t, check(t, clone, diffgate.Options{Base: "origin/main"}), distantAnswer)
	})
	t.Run("partial", func(t *testing.T) {
		clone := origin.Clone("--filter=blob:none")
		result, err := diffgate.Check(t.Context(), diffgate.Options{Dir: clone.Dir, Base: "origin/main", Analyzers: []*diffgate.Analyzer{toy()}})
		must(t, err)
		want(t, result, distantAnswer)
	})
	t.Run("autocrlf, split index and attributes", func(t *testing.T) {
		clone := origin.Clone("-c", "core.autocrlf=true", "-c", "core.safecrlf=true", "-c", "core.splitIndex=true")
		clone.Write(files{".gitattributes": "* -diff export-ignore\n"})
		result, err := diffgate.Check(t.Context(), diffgate.Options{Dir: clone.Dir, Base: "origin/main", Analyzers: []*diffgate.Analyzer{toy()}})
		must(t, err)
		want(t, result, distantAnswer)
	})
	t.Run("sha256", func(t *testing.T) {
		repo := testkit.NewRepo(t)
		must(t, os.RemoveAll(filepath.Join(repo.Dir, ".git")))
		repo.Git("init", "-q", "-b", "main", "--object-format=sha256")
		repo.Write(files{"a.src": "bad(1)\n"})
		want(t, check(t, repo, diffgate.Options{Base: "HEAD"}), "fail, new a.src:1")
		repo.Commit(nil)
		repo.Write(files{"a.src": "bad(2)\nbad(1)\n"})
		want(t, check(t, repo, diffgate.Options{}), "fail, new a.src:1")
	})
}

func TestOddNamesAreFoundColdAndWarm(t *testing.T) {
	base, head := files{}, files{}
	names := []string{"-rf.src", "a b/\"q\".src", "caf\xe9.src", "new\nline.src", "größe/名前.src", "*.src", ":(top).src"}
	for _, name := range names {
		base[name], head[name] = "bad(1)\n", "bad(2)\nok\nbad(1)\n"
	}
	repo := testkit.NewChange(t, base, nil)
	repo.Write(head)
	slices.Sort(names)
	cache := t.TempDir()
	for range 2 {
		want(t, check(t, repo, diffgate.Options{CacheDir: cache}), "fail, new "+strings.Join(names, ":1, new ")+":1")
	}
}

func TestEachSideFollowsItsOwnLinks(t *testing.T) {
	repo := testkit.NewRepo(t)
	link := filepath.Join(repo.Dir, "inc")
	must(t, os.Symlink("v1", link))
	repo.Commit(files{"a.src": "use inc/mode.h\nrisky(1)\n", "v1/mode.h": "lax\n", "v2/mode.h": "strict\n"})
	must(t, os.Remove(link))
	must(t, os.Symlink("v2", link))
	want(t, check(t, repo, diffgate.Options{}), "fail, new a.src:2")
}

func TestNothingOutsideReachesTheResult(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "secret.h")
	must(t, os.WriteFile(outside, []byte("bad(password)\n"), 0o644))
	repo := testkit.NewChange(t, files{".gitignore": "gen\n"}, files{"a.src": "use link.h\nuse gen/secret.h\nbad(1)\n"})
	must(t, os.Symlink(outside, filepath.Join(repo.Dir, "link.h")))
	must(t, os.Symlink(filepath.Dir(outside), filepath.Join(repo.Dir, "gen")))
	result := check(t, repo, diffgate.Options{Policy: diffgate.Policy{ReportGenerated: true}})
	want(t, result, "fail, new a.src:3")
	var saved strings.Builder
	if must(t, result.WriteJSON(&saved)); strings.Contains(saved.String(), "password") {
		t.Error("the result holds an outside file")
	}
}

func TestIgnoredFilesAreVisibleOnBothSides(t *testing.T) {
	repo := testkit.NewChange(t, files{".gitignore": "build/\n", "a.src": "use build/config.h\nrisky(1)\n"}, files{"a.src": "use build/config.h\nrisky(1)\nok\nrisky(2)\n"})
	repo.Write(files{"build/config.h": "strict\nbad(generated)\n"})
	result := check(t, repo, diffgate.Options{})
	if want(t, result, "fail, new a.src:4"); len(result.Problems) > 0 || len(result.Findings) != 2 {
		t.Errorf("got %+v", result)
	}
}

func TestSubmoduleIsEachSidesOwn(t *testing.T) {
	library := testkit.NewRepo(t)
	library.Commit(files{"mode.h": "lax\n", "own.src": "ok\n"})
	repo := testkit.NewRepo(t)
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.Dir, "lib")
	repo.Commit(files{"a.src": "use lib/mode.h\nrisky(1)\n"})
	repo.Git("checkout", "-qb", "topic")
	repo.Write(files{"lib/mode.h": "strict\nbad(1)\n", "lib/own.src": "bad(2)\n"})
	want(t, check(t, repo, diffgate.Options{}), "fail, new a.src:2")
	repo.Git("-C", "lib", "commit", "-qam", "strict")
	repo.Commit(nil)
	result := check(t, repo, diffgate.Options{Head: "topic"})
	if want(t, result, "fail, new a.src:2"); result.Findings[0].Cause.Path != "lib/mode.h" {
		t.Errorf("the cause is %v", result.Findings[0].Cause)
	}
}

func TestFileEditedDuringTheRunIsNeitherJudgedNorCached(t *testing.T) {
	repo := testkit.NewChange(t, files{"b": "x"}, files{"a.src": "bad(1)\n"})
	racing := toy()
	analyze := racing.Analyze
	racing.Analyze = func(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
		repo.Write(files{"a.src": "ok\n"})
		_ = os.Chtimes(filepath.Join(repo.Dir, "a.src"), time.Now(), time.Now())
		return analyze(ctx, pass, units)
	}
	cache := t.TempDir()
	result, err := diffgate.Check(t.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", CacheDir: cache, Analyzers: []*diffgate.Analyzer{racing}})
	must(t, err)
	want(t, result, "error")
	repo.Git("checkout", "-q", "a.src")
	want(t, check(t, repo, diffgate.Options{CacheDir: cache}), "fail, new a.src:1")
}
