package tool

import (
	"os"
	"slices"
	"strings"
)

// withheld are the variables that no analyzer or build may see.
var withheld = []string{
	// Tokens.
	"DIFFGATE_CACHE_TOKEN", "DIFFGATE_CACHE_URL", "INPUT_CACHE-TOKEN",
	"DIFFGATE_TOKEN", "DIFFGATE_GITHUB_TOKEN", "GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN",
	"INPUT_TOKEN", "INPUT_GITHUB-TOKEN", "INPUT_SERVER-TOKEN",
	"ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "CI_JOB_TOKEN", "BUILDKITE_AGENT_ACCESS_TOKEN",

	// Files through which a program steers the later steps of a job.
	"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",

	// In a hook these name the commit under way, which a git run by a tool would overwrite.
	"GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
}

// Environ returns the environment without tokens and without the variables
// that tie git to one repository.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(withheld, name)
	})
}
