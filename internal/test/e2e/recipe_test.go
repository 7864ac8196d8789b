package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

// recipe returns the first block of a language in the page on other CIs.
func recipe(t *testing.T, language string) string {
	_, rest, _ := strings.Cut(read(t, root, "docs/other-ci.md"), "```"+language+"\n")
	block, _, _ := strings.Cut(rest, "```")
	return block
}

// runRecipe runs a job's script in a shallow, detached clone of a branch that
// adds a leak to one that main has too, and checks the report that it leaves.
func runRecipe(t *testing.T, script, report string, env ...string) {
	testkit.Need(t, "cppcheck")
	origin := testkit.NewChange(t, testkit.Files{"old.c": leak}, testkit.Files{"new.c": leak})
	origin.Commit(testkit.Files{"notes.txt": "a second push\n"})
	origin.Git("checkout", "-q", "main")
	clone, tools := origin.Clone("--depth=1", "--branch=topic"), t.TempDir()
	clone.Git("checkout", "-q", "--detach")
	if err := os.Symlink(binary, filepath.Join(tools, "diffgate")); err != nil {
		t.Fatal(err)
	}
	env = append(env, "CI=true", "PATH="+tools+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_CACHE_HOME="+t.TempDir())
	execute(t, clone.Dir, env, "sh", "-ec", script).want(1, "new.c:4")
	if text := read(t, clone.Dir, report); !strings.Contains(text, `"new.c"`) || strings.Contains(text, "old.c") {
		t.Errorf("%s is:\n%s", report, text)
	}
}

func TestGitLabRecipe(t *testing.T) {
	var pipeline map[string]struct {
		Script    []string
		After     []string `yaml:"after_script"`
		Artifacts struct {
			Reports struct{ CodeQuality string }
		}
	}
	if err := yaml.Unmarshal([]byte(recipe(t, "yaml")), &pipeline); err != nil {
		t.Fatal(err)
	}
	job := pipeline["diffgate"]
	script := "trap '" + strings.Join(job.After, "\n") + "' EXIT\n" + strings.Join(job.Script, "\n")
	for _, env := range []string{"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_COMMIT_BRANCH=topic"} {
		runRecipe(t, script, job.Artifacts.Reports.CodeQuality, "GITLAB_CI=true", "CI_DEFAULT_BRANCH=main", env)
	}
}

func TestJenkinsRecipe(t *testing.T) {
	parts := regexp.MustCompile(`(?s)sh '(.*?)'.*always.*sh '(.*?)'.*pattern: '(.*?)'`).FindStringSubmatch(recipe(t, "groovy"))
	if parts == nil {
		t.Fatal("the recipe has not two commands and a pattern")
	}
	for _, env := range []string{"CHANGE_TARGET=main", "BRANCH_NAME=topic"} {
		runRecipe(t, "trap '"+parts[2]+"' EXIT\n"+parts[1], parts[3], "JENKINS_URL=https://ci.example.com", env)
	}
}
