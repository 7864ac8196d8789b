package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/internal/tool"
)

func parse(t *testing.T, inputs, matrix string) *Inputs {
	t.Helper()
	in, err := ParseInputs(inputs, matrix, false)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestSettings(t *testing.T) {
	in := parse(t, `{"set": "a=1\r\n\n b=[x, y]\n", "build-command": "./configure # a: b\nmake", "ctu": "True", "logfile": "true"}`, "null")
	want := []string{"a=1", "b=[x, y]", "c.build=./configure # a: b\nmake", "c.compile-commands=true", "c.codechecker.ctu=true"}
	if diff := cmp.Diff(want, in.Settings); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCheckArguments(t *testing.T) {
	in := parse(t, `{"base": "--all", "variant": "a, b", "on-gap": "any", "cache-url": "https://example.com/cache/a/b", "jobs": "3"}`, "")
	want := []string{"--all=false", "--jobs=3", "--base=--all", "--set=on-gap=any", "--variant=a", "--variant=b", "--cache-url=https://example.com/cache/a/b"}
	if diff := cmp.Diff(want, in.CheckArguments()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestHostPathsBecomeTheContainers(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "/__w/shop/shop")
	t.Setenv("RUNNER_TEMP", "/__w/_temp")
	got := onThisSide(`{"merge": "/host/_temp/parts", "build-command": "make -C /host/shop/shop O=/host/_temp2", "working-directory": "/host/shop/shop"}`,
		`{"GITHUB_WORKSPACE": "/host/shop/shop", "RUNNER_TEMP": "/host/_temp"}`)
	if want := `{"merge": "/__w/_temp/parts", "build-command": "make -C /__w/shop/shop O=/host/_temp2", "working-directory": "/__w/shop/shop"}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheDefaultBranchMayFillTheSharedCache(t *testing.T) {
	event := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(event, []byte(`{"repository": {"default_branch": "main"}}`), 0o644); err != nil {
		t.Fatal(err)
	}
	for run, want := range map[[2]string]string{
		{"push", "refs/heads/main"}: "fills", {"schedule", "refs/heads/main"}: "fills",
		{"push", "refs/heads/topic"}: "", {"pull_request", "refs/pull/7/merge"}: "", {"issue_comment", "refs/heads/main"}: "",
	} {
		for name, value := range map[string]string{
			"GITHUB_EVENT_NAME": run[0], "GITHUB_REF": run[1], "GITHUB_EVENT_PATH": event,
			"DIFFGATE_INPUTS": `{"cache-token": "fills"}`, "DIFFGATE_CACHE_TOKEN": "", "DIFFGATE_GITHUB_TOKEN": "",
		} {
			t.Setenv(name, value)
		}
		if _, err := newStep(Gate{}); err != nil || os.Getenv("DIFFGATE_CACHE_TOKEN") != want {
			t.Errorf("%s: got the token %q, %v", run, os.Getenv("DIFFGATE_CACHE_TOKEN"), err)
		}
		if inherited := strings.Join(tool.Environ(), "\n"); strings.Contains(inherited, "fills") {
			t.Errorf("%s: a build would inherit the token", run)
		}
	}
}

func TestWhenEveryUnitIsAnalysed(t *testing.T) {
	for inputs, want := range map[string][2]bool{
		`{"all": "auto"}`:                          {false, true},
		`{"all": "false"}`:                         {false, false},
		`{"all": "false", "upload-sarif": "true"}`: {true, true},
	} {
		for i, onDefaultBranch := range []bool{false, true} {
			if in, err := ParseInputs(inputs, "", onDefaultBranch); err != nil || in.All != want[i] {
				t.Errorf("%s, on the default branch %v: got %+v, %v", inputs, onDefaultBranch, in, err)
			}
		}
	}
}

func TestBadInputsAreNamed(t *testing.T) {
	_, err := ParseInputs(`{"sarif": "yes", "llvm-version": "19; id", "shard": "1/2", "merge": "parts"}`, "", false)
	for _, want := range []string{`sarif is "yes"`, "llvm-version", "shard and merge"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMatrixLegsStayApart(t *testing.T) {
	artifacts, caches := map[string]bool{}, map[string]bool{}
	legs := []string{`null`, `{"cc": "gcc"}`, `{"cc": "clang"}`, `{"cc": "a/b"}`, `{"cc": "a:b"}`, `{"cc": {"v": 1}}`}
	for _, matrix := range legs {
		in := parse(t, `{}`, matrix)
		key, _ := in.CacheKeys("Linux", "1")
		artifacts[in.ArtifactName("gate")], caches[key] = true, true
		if name := in.ArtifactName("gate"); !regexp.MustCompile(`^diffgate-[\w.-]+$`).MatchString(name) {
			t.Errorf("the artifact is named %q", name)
		}
	}
	if len(artifacts) != len(legs) || len(caches) != len(legs) {
		t.Errorf("%d legs have the artifacts %v and the caches %v", len(legs), artifacts, caches)
	}
	if in := parse(t, `{"variant": "debug", "analyzers": "go, ci"}`, `{"variant": "debug", "cc": "gcc"}`); in.Name != "gcc go,ci" {
		t.Errorf("the name is %q", in.Name)
	}
}

// machineWith makes a PATH of programs that do nothing, and of package managers
// that note what they are asked to install.
func machineWith(t *testing.T, programs ...string) (log string) {
	dir := t.TempDir()
	log = filepath.Join(dir, "log")
	scripts := map[string]string{
		"sudo":    `shift; exec "$@"`,
		"apt-get": `case $* in *install*) shift 6; echo "apt $*" >>` + log + `;; esac`,
		"python3": `mkdir -p "$4/bin"; cp ` + dir + `/pip ` + dir + `/true "$4/bin"; cp "$4/bin/true" "$4/bin/CodeChecker"`,
		"pip":     `echo "pip $3" >>` + log,
		"true":    "",
	}
	for _, program := range programs {
		scripts[program] = `echo '{"base_package_version": "6.28.2"}'`
	}
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"env", "mkdir", "cp", "sh"} {
		if err := os.Symlink(testkit.Need(t, name), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return log
}

func TestOnlyMissingToolsAreInstalled(t *testing.T) {
	everything := []string{"clang-18", "clang-tidy-18", "cppcheck", "CodeChecker"}
	for name, test := range map[string]struct {
		analyzer          string
		installed         []string
		llvm, codeChecker string
		want              string
	}{
		"Go alone":       {analyzer: "go", llvm: "19"},
		"cppcheck":       {analyzer: "cppcheck", want: "apt cppcheck\n"},
		"clang-tidy":     {analyzer: "clang-tidy", want: "apt clang-tidy\n"},
		"a bare machine": {analyzer: "codechecker", want: "apt clang clang-tidy cppcheck\npip codechecker\n"},
		"all there":      {analyzer: "codechecker", installed: everything, llvm: "18", codeChecker: "6.28.2"},
		"other versions": {analyzer: "codechecker", installed: everything, llvm: "19", codeChecker: "6.27",
			want: "apt clang-19 clang-tidy-19\npip codechecker==6.27.*\n"},
	} {
		t.Run(name, func(t *testing.T) {
			log := machineWith(t, test.installed...)
			installer := Installer{LLVMVersion: test.llvm, CodeCheckerVersion: test.codeChecker, Parent: t.TempDir(), Log: io.Discard}
			analyzer := &diffgate.Analyzer{Name: test.analyzer, Tool: func(context.Context, *diffgate.Pass) (string, error) { return "", nil }}
			installer.Equip([]*diffgate.Analyzer{analyzer})
			if _, err := os.Stat(log); err == nil {
				t.Error("something was installed before a unit needed it")
			}
			if _, err := analyzer.Tool(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			if got, _ := os.ReadFile(log); string(got) != test.want {
				t.Errorf("installed %q, want %q", got, test.want)
			}
			if _, err := exec.LookPath("clang"); (err == nil) != (test.llvm == "18") {
				t.Errorf("looking for clang without a suffix: %v", err)
			}
		})
	}
}

func TestArtifactsAreUntrusted(t *testing.T) {
	write := func(dir string) string {
		t.Helper()
		artifact := Artifact{Result: &diffgate.Result{Version: 1, Verdict: diffgate.VerdictPass}, Name: "gcc"}
		if err := errors.Join(os.MkdirAll(dir, 0o755), artifact.Write(dir)); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	if got, err := ReadArtifacts(write(t.TempDir())); err != nil || len(got) != 1 || got[0].Name != "gcc" {
		t.Fatalf("got %v, %v", got, err)
	}
	for want, spoil := range map[string]func(dir string) error{
		"not a plain file": func(dir string) error {
			return errors.Join(os.Remove(filepath.Join(dir, nameFile)), os.Symlink(pullFile, filepath.Join(dir, nameFile)))
		},
		"of at most":            func(dir string) error { return os.Truncate(filepath.Join(dir, pullFile), maxPullFile+1) },
		"not a diffgate result": func(dir string) error { return os.Truncate(filepath.Join(dir, pullFile), 20) },
		"21 results": func(dir string) error {
			for i := range maxArtifacts {
				write(filepath.Join(dir, fmt.Sprint(i)))
			}
			return nil
		},
	} {
		dir := write(t.TempDir())
		if err := spoil(dir); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadArtifacts(dir); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
