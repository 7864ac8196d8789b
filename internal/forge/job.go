package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// A Job is what the environment says about the workflow run, if there is one.
type Job struct {
	EventName         string
	Repository        string // OWNER/NAME
	Ref, SHA          string
	APIURL, ServerURL string
	RunID             string
	Token             string
	Event             Event
}

// An Event holds the fields in use of the payload that started a job.
type Event struct {
	PullRequest struct {
		Number int
		Head   struct {
			SHA  string
			Repo eventRepository
		}
	} `json:"pull_request"`
	WorkflowRun struct {
		ID             int64
		Event          string
		HeadSHA        string          `json:"head_sha"`
		HeadBranch     string          `json:"head_branch"`
		HeadRepository eventRepository `json:"head_repository"`
	} `json:"workflow_run"`
	Repository eventRepository
}

type eventRepository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

// CurrentJob reads the environment. With an error it still returns all but
// the event.
func CurrentJob() (*Job, error) {
	job := &Job{
		EventName:  os.Getenv("GITHUB_EVENT_NAME"),
		Repository: os.Getenv("GITHUB_REPOSITORY"),
		Ref:        os.Getenv("GITHUB_REF"),
		SHA:        os.Getenv("GITHUB_SHA"),
		APIURL:     os.Getenv("GITHUB_API_URL"),
		ServerURL:  strings.TrimRight(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com"), "/"),
		RunID:      os.Getenv("GITHUB_RUN_ID"),
		Token:      strings.TrimSpace(cmp.Or(os.Getenv("DIFFGATE_GITHUB_TOKEN"), os.Getenv("GITHUB_TOKEN"))),
	}
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return job, nil
	}
	payload, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(payload, &job.Event)
	}
	if err != nil {
		return job, fmt.Errorf("cannot read the event in GITHUB_EVENT_PATH: %w", err)
	}
	return job, nil
}

// Client returns a client for the job's repository.
func (j *Job) Client() (*Client, error) { return NewClient(j.APIURL, j.Repository, j.Token) }

// RepositoryURL returns the address of the repository's pages.
func (j *Job) RepositoryURL() string { return j.ServerURL + "/" + j.Repository }

// RunURL returns the address of the run that did the analysis, or "".
func (j *Job) RunURL() string {
	switch {
	case j.Event.WorkflowRun.ID != 0:
		return fmt.Sprintf("%s/actions/runs/%d", j.RepositoryURL(), j.Event.WorkflowRun.ID)
	case j.RunID != "":
		return j.RepositoryURL() + "/actions/runs/" + j.RunID
	}
	return ""
}

// FromFork reports whether the job runs for a fork's pull request.
func (j *Job) FromFork() bool {
	head := j.Event.PullRequest.Head.Repo.FullName
	return head != "" && !strings.EqualFold(head, j.Repository)
}

// OnDefaultBranch reports whether the job runs for a push to the default branch.
func (j *Job) OnDefaultBranch() bool {
	return j.EventName == "push" && j.Ref == "refs/heads/"+j.Event.Repository.DefaultBranch
}

// InMergeQueue reports whether a ref is one that the merge queue soon deletes.
func InMergeQueue(ref string) bool { return strings.HasPrefix(ref, "refs/heads/gh-readonly-queue/") }
