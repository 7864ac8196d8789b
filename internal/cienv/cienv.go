// Package cienv reads what a CI job's environment says: why the job runs, for
// which branch, and against what. It asks neither git nor any server.
package cienv

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/internal/text/glob"
)

// A Job is a CI job, in terms that hold for every CI. Of a CI that is not known
// here, all fields are zero.
type Job struct {
	Trigger Trigger

	Branch        string // that the job runs for; its checkout is mostly detached
	DefaultBranch string
	Protected     bool // Branch is

	Commit   string    // that the job was started for
	Pushed   time.Time // when that became the tip, if the CI says
	Pipeline int64     // rises with each push, and stays when a job is repeated; 0 if unknown
	Attempt  int64

	// Base is the commit to compare with, where the CI names one, and BaseRole
	// says what that commit is.
	Base, BaseRole string

	// Of a pull request.
	Number int
	Target string // the branch that it is to be merged into
	Tip    string // its own last commit
	Merge  string // the test merge that the CI made of the two

	// Of a push.
	Before string // the branch's tip before it
	IsNew  bool   // there was none

	// A CI that does not tell the kind of push sets neither.
	Forced, FastForward bool
}

// A Trigger is what started a job.
type Trigger int

// The triggers.
const (
	Unknown     Trigger = iota
	PullRequest         // also in a merge queue
	Push
	NoChange // a schedule, a person or a tag
)

// Current returns the job that this process runs in, or nil outside any CI.
func Current() (*Job, error) {
	switch {
	case InGitHubActions():
		actions, err := ReadGitHub()
		return actions.job(), err
	case isSet("GITLAB_CI") || isSet("CI_MERGE_REQUEST_DIFF_BASE_SHA"):
		return gitLabJob(), nil
	case isSet("BUILDKITE"):
		return buildkiteJob(), nil
	case isSet("JENKINS_URL"):
		return jenkinsJob(), nil
	case slices.ContainsFunc([]string{"CI", "TF_BUILD", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID"}, isSet):
		return &Job{}, nil
	}
	return nil, nil
}

// LongLivedVariable holds patterns, parted by commas or white space, of the
// branches besides the default one that changes are merged into.
const LongLivedVariable = "DIFFGATE_LONG_LIVED_BRANCHES"

// LongLivedPatterns returns the patterns in [LongLivedVariable].
func LongLivedPatterns() []string {
	return strings.Fields(strings.ReplaceAll(os.Getenv(LongLivedVariable), ",", " "))
}

// IsLongLived reports whether [LongLivedVariable] names a branch.
func IsLongLived(branch string) bool {
	return slices.ContainsFunc(LongLivedPatterns(), func(pattern string) bool { return glob.Match(pattern, branch) })
}

// isSet is false also for a variable that says no, such as CI=false.
func isSet(name string) bool {
	return !slices.Contains([]string{"", "false", "0"}, strings.ToLower(os.Getenv(name)))
}

// number returns 0 for a variable that holds none.
func number(name string) int64 {
	n, _ := strconv.ParseInt(os.Getenv(name), 10, 64)
	return max(n, 0)
}

// commitOrNone returns "" for the id of all zeros, which stands for no commit.
func commitOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}
