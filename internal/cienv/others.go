package cienv

import (
	"cmp"
	"os"
	"time"
)

func gitLabJob() *Job {
	job := &Job{
		Branch:        cmp.Or(os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), os.Getenv("CI_COMMIT_BRANCH")),
		DefaultBranch: os.Getenv("CI_DEFAULT_BRANCH"),
		Protected:     isSet("CI_COMMIT_REF_PROTECTED") && isSet("CI_COMMIT_BRANCH"),
		Target:        os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		Before:        commitOrNone(os.Getenv("CI_COMMIT_BEFORE_SHA")),
		Commit:        os.Getenv("CI_COMMIT_SHA"),
		Number:        int(number("CI_MERGE_REQUEST_IID")),
		Tip:           os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
	}
	job.Pushed, _ = time.Parse(time.RFC3339, os.Getenv("CI_PIPELINE_CREATED_AT"))
	if target := os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"); target != "" { // set only when the head is a test merge
		job.Base, job.BaseRole = target, "the target of the merge request's merge"
	} else {
		job.Base, job.BaseRole = os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"), "the base of the merge request's diff"
	}
	switch {
	case job.Base != "" || job.Target != "":
		job.Trigger = PullRequest
	case os.Getenv("CI_PIPELINE_SOURCE") == "schedule" || isSet("CI_COMMIT_TAG"):
		job.Trigger = NoChange
	case job.DefaultBranch != "":
		job.Trigger = Push
	}
	return job
}

func buildkiteJob() *Job {
	job := &Job{
		Branch:        os.Getenv("BUILDKITE_BRANCH"),
		DefaultBranch: os.Getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
		Target:        cmp.Or(os.Getenv("BUILDKITE_MERGE_QUEUE_BASE_BRANCH"), os.Getenv("BUILDKITE_PULL_REQUEST_BASE_BRANCH")),
		Base:          os.Getenv("BUILDKITE_MERGE_QUEUE_BASE_COMMIT"),
		BaseRole:      mergeGroupRole,
		Commit:        os.Getenv("BUILDKITE_COMMIT"),
		Number:        int(number("BUILDKITE_PULL_REQUEST")),
		Pipeline:      cmp.Or(number("BUILDKITE_REBUILT_FROM_BUILD_NUMBER"), number("BUILDKITE_BUILD_NUMBER")),
	}
	switch {
	case job.Base != "" || job.Target != "":
		job.Trigger = PullRequest
	case os.Getenv("BUILDKITE_SOURCE") == "schedule":
		job.Trigger = NoChange
	case job.DefaultBranch != "":
		job.Trigger = Push
	}
	return job
}

// jenkinsJob knows multibranch pipelines. Other jobs name no branch reliably.
func jenkinsJob() *Job {
	job := &Job{
		Branch: cmp.Or(os.Getenv("CHANGE_BRANCH"), os.Getenv("BRANCH_NAME")),
		Target: os.Getenv("CHANGE_TARGET"),
		Number: int(number("CHANGE_ID")),
		Before: os.Getenv("GIT_PREVIOUS_COMMIT"), // of the last build, which may be many commits ago
	}
	if isSet("BRANCH_IS_PRIMARY") {
		job.DefaultBranch = job.Branch
	}
	switch {
	case job.Target != "":
		job.Trigger = PullRequest
	case isSet("TAG_NAME"):
		job.Trigger, job.Branch = NoChange, ""
	case job.Branch != "":
		job.Trigger = Push
	}
	return job
}
