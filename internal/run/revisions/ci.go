package revisions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// refuseUnsafeEvent stops under the events that check out the default branch
// and hold secrets. The gate would pass an empty diff there, or run a fork's
// build with those secrets.
func refuseUnsafeEvent(request Request) error {
	event := os.Getenv("GITHUB_EVENT_NAME")
	if os.Getenv("GITHUB_ACTIONS") == "true" && (event == "pull_request_target" || event == "workflow_run" && request.Base == "") {
		return fmt.Errorf("refusing to run under %s: its checkout does not hold the pull request, and a fork's code must not run with its secrets; run the gate under pull_request", event)
	}
	return nil
}

// branchInCI returns the branch that a job runs for, whose checkout is
// mostly detached.
func branchInCI() string {
	pushed, isBranch := strings.CutPrefix(os.Getenv("GITHUB_REF"), "refs/heads/")
	if !isBranch {
		pushed = ""
	}
	return cmp.Or(os.Getenv("GITHUB_HEAD_REF"), pushed,
		os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), os.Getenv("CI_COMMIT_BRANCH"), os.Getenv("BUILDKITE_BRANCH"))
}

func (c *chooser) fromCI() (base Base, found bool, err error) {
	switch {
	case os.Getenv("GITHUB_ACTIONS") == "true":
		return c.fromGitHub()
	case os.Getenv("GITLAB_CI") != "" || os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA") != "":
		return c.fromGitLab()
	case os.Getenv("BUILDKITE") != "":
		return c.fromBuildkite()
	}
	return Base{}, false, nil
}

func decided(base Base, err error) (Base, bool, error) { return base, true, err }

type githubEvent struct {
	Before      string
	Forced      bool
	Ref         string
	PullRequest struct {
		Base, Head struct{ Ref, SHA string }
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	}
}

func (c *chooser) fromGitHub() (Base, bool, error) {
	var event githubEvent
	if path := os.Getenv("GITHUB_EVENT_PATH"); path != "" {
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &event)
		}
		if err != nil {
			return decided(Base{}, fmt.Errorf("cannot read the job's event from GITHUB_EVENT_PATH: %w; name the base with --base", err))
		}
	}
	target := cmp.Or(os.Getenv("GITHUB_BASE_REF"), event.PullRequest.Base.Ref)
	switch name := os.Getenv("GITHUB_EVENT_NAME"); {
	case strings.HasPrefix(name, "pull_request") && target != "":
		return decided(c.pullRequest(target, event.PullRequest.Head.SHA))
	case name == "merge_group" && event.MergeGroup.BaseSHA != "":
		return decided(c.exactly(event.MergeGroup.BaseSHA, "the merge group's parent"))
	case name == "push" && event.Before != "":
		pushed := strings.TrimPrefix(cmp.Or(event.Ref, os.Getenv("GITHUB_REF")), "refs/heads/")
		return decided(c.push(event.Before, event.Forced, pushed, event.Repository.DefaultBranch))
	}
	return Base{}, false, nil
}

// pullRequest takes the first parent of GitHub's test merge. The event's base
// can lag it, which would blame other people's commits.
func (c *chooser) pullRequest(target, tip string) (Base, error) {
	info, err := c.Describe(c.head)
	if err != nil {
		return Base{}, err
	}
	if len(info.Parents) == 2 && c.head != tip && (c.head == os.Getenv("GITHUB_SHA") || info.Parents[1] == tip) {
		base, err := c.exactly(info.Parents[0], "the first parent of the pull request's merge")
		base.Ref = target
		return base, err
	}
	return c.forkFromNamed(target, "the pull request's target")
}

func (c *chooser) exactly(commit, reason string) (Base, error) {
	if err := c.Obtain(c.ctx, commit); err != nil {
		return Base{}, fmt.Errorf("unknown base: %w", err)
	}
	return Base{Commits: []string{commit}, Reason: reason}, nil
}

func (c *chooser) push(before string, forced bool, pushed, defaultBranch string) (Base, error) {
	isNew := strings.Trim(before, "0") == ""
	if defaultBranch == "" && (isNew || forced) {
		main, _ := c.remoteDefault()
		defaultBranch = main.name
	}
	switch onDefault := pushed == defaultBranch || defaultBranch == ""; {
	case isNew && onDefault:
		return Base{Commits: []string{""}, Reason: "the first push of the default branch"}, nil
	case isNew:
		return c.forkFromNamed(defaultBranch, "the default branch, since the ref is new")
	case forced && !onDefault:
		return c.forkFromNamed(defaultBranch, "the default branch, since the push was forced")
	case forced:
		return c.forkFromNamed(before, "the tip before the forced push")
	}
	return c.exactly(before, "the tip before the push")
}

func (c *chooser) fromGitLab() (Base, bool, error) {
	if target := os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"); target != "" { // set only when the head is a test merge
		return decided(c.exactly(target, "the target of the merge request's merge"))
	}
	if fork := os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"); fork != "" {
		return decided(c.exactly(fork, "the base of the merge request's diff"))
	}
	if target := os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"); target != "" {
		return decided(c.forkFromNamed(target, "the merge request's target"))
	}
	defaultBranch, before := os.Getenv("CI_DEFAULT_BRANCH"), os.Getenv("CI_COMMIT_BEFORE_SHA")
	if defaultBranch == "" {
		return Base{}, false, nil
	}
	// A branch's pipeline stands for its merge request, so it judges the whole branch.
	if os.Getenv("CI_COMMIT_BRANCH") != defaultBranch {
		return decided(c.forkFromNamed(defaultBranch, "the default branch"))
	}
	if strings.Trim(before, "0") != "" {
		return decided(c.forkFromNamed(before, "the tip before the push"))
	}
	return decided(c.parent())
}

func (c *chooser) fromBuildkite() (Base, bool, error) {
	if target := os.Getenv("BUILDKITE_PULL_REQUEST_BASE_BRANCH"); target != "" {
		return decided(c.forkFromNamed(target, "the pull request's target"))
	}
	switch defaultBranch := os.Getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH"); defaultBranch {
	case "":
		return Base{}, false, nil
	case os.Getenv("BUILDKITE_BRANCH"):
		return decided(c.parent())
	default:
		return decided(c.forkFromNamed(defaultBranch, "the default branch"))
	}
}

// parent serves a job on the default branch that is not told what was pushed.
func (c *chooser) parent() (Base, error) {
	info, err := c.Describe(c.head)
	if err != nil || len(info.Parents) == 0 {
		return Base{Commits: []string{""}, Reason: "this is the first commit"}, err
	}
	return c.exactly(info.Parents[0], "the previous commit of the default branch")
}
