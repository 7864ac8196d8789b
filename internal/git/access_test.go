package git_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// serve offers a repository as /lib.git to those who have the token.
func serve(t *testing.T, repo *testkit.Repo, token string) string {
	root := t.TempDir()
	if err := os.Symlink(filepath.Join(repo.Dir, ".git"), filepath.Join(root, "lib.git")); err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{Path: testkit.Need(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token {
			http.Error(w, "private", http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestSubmoduleWithAnSSHAddressIsFetchedWithTheToken(t *testing.T) {
	t.Setenv("GIT_SSH_COMMAND", "false") // a job without a key
	lib := testkit.NewRepo(t)
	old := lib.Commit(testkit.Files{"lib.c": "old\n"})
	lib.Commit(testkit.Files{"lib.c": "new\n"})
	lib.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	server := serve(t, lib, "secret")

	for _, address := range []string{"git@127.0.0.1:lib.git", "ssh://git@127.0.0.1/lib.git"} {
		project := testkit.NewRepo(t)
		project.Git("clone", "-q", "--depth=1", "file://"+lib.Dir, "lib")
		project.Git("-C", "lib", "remote", "set-url", "origin", address)
		project.Git("update-index", "--add", "--cacheinfo", "160000,"+old+",lib")
		project.Git("commit", "-q", "-m", "base")
		read := func(token string) (string, error) {
			repo, err := git.Access{Server: server, Token: token}.Open(t.Context(), project.Dir)
			if err != nil {
				t.Fatal(err)
			}
			defer repo.Close()
			base, err := repo.Commit(t.Context(), project.Git("rev-parse", "HEAD"))
			if err != nil {
				return "", err
			}
			text, err := base.Read(base.Entry("lib/lib.c"))
			return string(text), err
		}
		if _, err := read("expired"); err == nil || strings.Contains(err.Error(), "expired") {
			t.Errorf("%s, with a wrong token: got %v", address, err)
		}
		if text, err := read("secret"); text != "old\n" {
			t.Errorf("%s: got %q, %v", address, text, err)
		}
	}
}
