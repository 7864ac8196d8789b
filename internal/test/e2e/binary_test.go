package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

// A runner runs action/binary.sh as the Action's steps do, with only the
// programs that the script needs.
type runner struct {
	t             *testing.T
	action, tools string
}

func newRunner(t *testing.T) *runner {
	r := &runner{t, release(t).Dir, t.TempDir()}
	for name := range strings.FieldsSeq("bash cat curl cut dirname env find git grep gzip mkdir mktemp mv rm sed sha256sum sort tail tar uname xargs") {
		if err := os.Symlink(testkit.Need(t, name), filepath.Join(r.tools, name)); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// withGo installs a go command that only tells its version and prints the
// environment of a build, since a real one would download a toolchain.
func (r *runner) withGo(version string) {
	script := fmt.Sprintf("#!/bin/sh\ncase $1 in version) echo go version go%s linux/amd64;; build) env;; esac\n", version)
	if err := os.WriteFile(filepath.Join(r.tools, "go"), []byte(script), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

// step returns the step's outputs, and what it printed.
func (r *runner) step(name string, project testkit.Files, env ...string) (outputs map[string]string, log run) {
	r.t.Helper()
	repo, temp := testkit.NewRepo(r.t), r.t.TempDir()
	repo.Commit(project)
	env = append([]string{
		"PATH=" + r.tools, "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + filepath.Join(temp, "output"), "GOTOOLCHAIN=",
		"PROJECT=.", "GIVEN_BINARY=", "ACTION_REF=main", "ACTION_REPOSITORY=example/diffgate", "GITHUB_SERVER_URL=",
	}, env...)
	log = execute(r.t, repo.Dir, env, "bash", filepath.Join(r.action, "action/binary.sh"), name).want(0)
	text, _ := os.ReadFile(filepath.Join(temp, "output"))
	outputs = map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		outputs[name] = value
	}
	return outputs, log
}

func TestGateIsAsNewAsTheProjectsGo(t *testing.T) {
	r := newRunner(t)
	r.withGo("1.26.2")
	for name, test := range map[string]struct {
		project   testkit.Files
		env, want string
	}{
		"no Go code":          {testkit.Files{"a.c": ring}, "", "1.24"},
		"the job's is newest": {testkit.Files{"go.mod": "module a\ngo 1.9\n"}, "", "1.26.2"},
		"a module asks":       {testkit.Files{"go.mod": "module a\ngo 1.22\n", "tools/go.mod": "module b\r\ngo 1.27\r\n"}, "", "1.27"},
		"a toolchain line":    {testkit.Files{"go.mod": "module a\ngo 1.22\ntoolchain go1.27.3\n"}, "", "1.27.3"},
		"which Go ignores":    {testkit.Files{"go.mod": "module a\ngo 1.22\ntoolchain go1.27.3\n"}, "local", "1.26.2"},
		"the job asks":        {testkit.Files{"go.mod": "module a\n"}, "go1.28.1+auto", "1.28.1"},
		"a fixture asks":      {testkit.Files{"a.go": "package a\n", "a/testdata/go.mod": "go 1.99\n"}, "", "1.26.2"},
	} {
		got, _ := r.step("locate", test.project, "GOTOOLCHAIN="+test.env)
		if got["go"] != test.want || !strings.Contains(got["key"], "-go"+test.want[:4]+"-") || got["install-go"] != "" {
			t.Errorf("%s: got %v, want Go %s", name, got, test.want)
		}
	}
	for wanted, toolchain := range map[string]string{"1.27": "go1.27.0+auto", "1.27.3": "go1.27.3+auto", "1.26.9": "auto"} {
		_, log := r.step("build", nil, "WANTED_GO="+wanted, "BINARY=gate", "GOTOOLCHAIN=local", "CC=the-projects", "GOFLAGS=-the-projects", "CGO_ENABLED=1")
		log.want(0, "GOTOOLCHAIN="+toolchain+"\n", "CGO_ENABLED=0").wantCount(0, "the-projects")
	}
}

func TestGoIsSetUpWhereverTheGateComesFrom(t *testing.T) {
	r, module := newRunner(t), testkit.Files{"go.mod": "module a\ngo 1.27.1\n"}
	if got, _ := r.step("locate", module, "GIVEN_BINARY=own"); got["install-go"] != "true" || got["go"] != "1.27.1" || got["key"] != "" {
		t.Errorf("with a binary given: got %v", got)
	}
	if got, _ := r.step("locate", testkit.Files{"a.c": ring}, "GIVEN_BINARY=own"); got["install-go"] != "" {
		t.Errorf("without Go code: got %v", got)
	}
	before, _ := r.step("locate", module)
	r.withGo("1.27.4")
	if after, _ := r.step("locate", module); before["install-go"] != "true" || before["key"] != after["key"] {
		t.Errorf("got %v, and with Go set up %v", before, after)
	}
}

func TestReleasedBinaryIsPreferred(t *testing.T) {
	r, site, commit := newRunner(t), testkit.NewRepo(t), strings.Repeat("c", 40)
	folder := "diffgate_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	const downloads = "example/diffgate/releases/download/v1.2.3/"
	site.Write(testkit.Files{
		folder + "/diffgate":         "#!/bin/sh\necho 'diffgate v1.2.3 (go1.26.2, linux/amd64)'\n",
		downloads + "SHA256SUMS":     "to come",
		"example/diffgate/info/refs": strings.Repeat("a", 40) + "\trefs/tags/v1.2.3\n" + commit + "\trefs/tags/v1.2.3^{}\n",
		"example/diffgate/HEAD":      commit + "\n",
	})
	execute(t, site.Dir, nil, "tar", "--mode=755", "-czf", downloads+folder+".tar.gz", folder).want(0)
	publishSum := func(archive string) {
		site.Write(testkit.Files{downloads + "SHA256SUMS": fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(archive)), folder)})
	}
	server := httptest.NewServer(http.FileServer(http.Dir(site.Dir)))
	defer server.Close()
	locate := func(ref, goVersion, wantSaid string) {
		t.Helper()
		got, log := r.step("locate", testkit.Files{"go.mod": "module a\ngo " + goVersion + "\n"}, "ACTION_REF="+ref, "GITHUB_SERVER_URL="+server.URL)
		_, err := os.Stat(got["path"])
		if downloaded := wantSaid == ""; (err == nil) != downloaded || (got["key"] == "") != downloaded || !strings.Contains(log.stderr, wantSaid) {
			t.Errorf("%s for Go %s: got %v, %v and %q", ref, goVersion, got, err, log.stderr)
		}
	}
	publishSum(read(t, site.Dir, downloads+folder+".tar.gz"))
	locate("v1.2.3", "1.26.9", "")
	locate(commit, "1.22", "")
	locate("v1.2.3", "1.27", "too old for Go 1.27")
	locate("v1.2.4", "1.22", "no SHA256SUMS")
	publishSum("another")
	locate("v1.2.3", "1.22", "wrong checksum")
}
