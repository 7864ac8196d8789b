package workspace_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/internal/workspace"
)

type files = testkit.Files

func TestMain(m *testing.M) {
	testkit.Isolate()
	m.Run()
}

// sides returns the trees of a change. The head is the work tree.
func sides(t *testing.T, before, after files, scope workspace.Scope) (base, head *workspace.Tree) {
	t.Helper()
	repo, err := git.Open(t.Context(), testkit.NewChange(t, before, after).Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	tree := func(snapshot *git.Snapshot, err error) *workspace.Tree {
		if err != nil {
			t.Fatal(err)
		}
		return workspace.NewTree(snapshot, "", func() workspace.Scope { return scope })
	}
	head = tree(repo.Worktree(t.Context()))
	return tree(repo.Commit(t.Context(), "main")), head
}

// onDisk lays a tree out and returns "path=text" for each of its files there.
func onDisk(t *testing.T, tree *workspace.Tree) string {
	t.Helper()
	dir, err := tree.Dir(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, file := range tree.Files() {
		data, _ := os.ReadFile(filepath.Join(dir, file.Path))
		if read, _ := tree.Read(file.Path); string(read) != string(data) {
			t.Errorf("%s reads as %q, but is %q on disk", file.Path, read, data)
		}
		listed = append(listed, file.Path+"="+string(data))
	}
	return strings.Join(listed, " ")
}

func TestDerivedTreeIsATreeLikeAnyOther(t *testing.T) {
	base, head := sides(t, files{"a": "1", "gone": "g"}, files{"a": "2", "gone": "", "new": "n"}, workspace.Scope{})
	derived := workspace.Derive(head, []workspace.Edit{{Path: "a", Data: []byte("1")}, {Path: "gone", From: base}, {Path: "new", From: base}, {Path: "d/b", Data: []byte("b")}})
	if got := onDisk(t, derived); got != "a=1 d/b=b gone=g" {
		t.Errorf("the derived tree is %s", got)
	}
	if got := onDisk(t, head); got != "a=2 new=n" {
		t.Errorf("the head became %s", got)
	}
	was, _ := base.Lookup("a")
	if is, _ := derived.Lookup("a"); is != was {
		t.Errorf("a file edited back is %+v, not %+v, so the cache would miss it", is, was)
	}
}

func TestWithConfigLaysTheHeadsOverASide(t *testing.T) {
	base, head := sides(t,
		files{"rc": "old", "kept/rc": "x", "kept/a": "a", "moved/rc": "m", "code": "1"},
		files{"rc": "new", "kept/rc": "", "moved/rc": "", "there/rc": "m", "code": "2"}, workspace.Scope{})
	isConfig := func(name string) bool { return path.Base(name) == "rc" }
	got := onDisk(t, workspace.WithConfig(base, head, []string{"code", "kept/rc", "moved/rc", "rc", "there/rc"}, isConfig))
	if want := "code=1 kept/a=a moved/rc=m rc=new there/rc=m"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if workspace.WithConfig(base, head, []string{"code"}, isConfig) != base || workspace.WithConfig(head, head, []string{"rc", "kept/rc"}, isConfig) != head {
		t.Error("a tree was derived for nothing, and would be laid out a second time")
	}
}

func TestOmissions(t *testing.T) {
	_, head := sides(t, files{"x": "x"}, files{"mod/vendor/modules.txt": "#"}, workspace.Scope{Exclude: []string{"attic"}})
	for name, want := range map[string]workspace.Omission{
		"src/a.c": workspace.NotOmitted, "vendors/a.c": workspace.NotOmitted, "internal/vendor/vendor.go": workspace.NotOmitted,
		"attic/vendor/a.c": workspace.Excluded, "mod/vendor/p/a.go": workspace.Vendored, "vendor/p/a.go": workspace.InVendor, "p/testdata/a.go": workspace.InTestdata,
	} {
		if got := workspace.OmissionOf(head, name); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestPathsMapBack(t *testing.T) {
	_, head := sides(t, files{"x": "x"}, files{"src/a.c": "a", "src/b.c": "b"}, workspace.Scope{})
	dir, err := workspace.Private(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	for printed, want := range map[string]string{
		dir.Path + "/src/../src/a.c": "src/a.c", head.Root() + "/src/a.c": "src/a.c", "./src/a.c": "src/a.c",
		dir.Path + "-other/src/a.c": "", "../a.c": "", "/usr/include/stdio.h": "", "src/missing.c": "",
	} {
		if got, found := dir.Find(printed); found != (want != "") || found && got != want {
			t.Errorf("%s: got %q, %v; want %q", printed, got, found, want)
		}
	}
	if got := dir.Scrub("in " + dir.Path + "/src/a.c"); got != "in src/a.c" {
		t.Errorf("scrubbed to %q", got)
	}
	if got := workspace.FormerRoot(head, []string{"/ci/w/src/a.c", "/ci/w/src/b.c", "/usr/x"}); got != "/ci/w" {
		t.Errorf("the former root is %q", got)
	}
}
