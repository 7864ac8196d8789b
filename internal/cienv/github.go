package cienv

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/internal/git"
)

const (
	mergeGroupRole = "the merge group's parent"
	mergeQueue     = "gh-readonly-queue/" // then the target, a slash and the entry
)

// InMergeQueue reports whether a ref is one that the merge queue soon deletes.
func InMergeQueue(ref string) bool { return strings.HasPrefix(ref, "refs/heads/"+mergeQueue) }

// GitHub is what the environment says about GitHub and, in a job of GitHub
// Actions, about that job.
type GitHub struct {
	APIURL, ServerURL string
	Repository        string // OWNER/NAME
	Token             string

	EventName string
	Event     Event
	Ref, SHA  string
	Actor     string

	RunID, RunAttempt string
	JobID             string // its key in the workflow
}

// An Event holds the fields in use of the payload that started a job.
type Event struct {
	Ref, Before string // of a push
	Forced      bool

	PullRequest struct {
		Number     int
		UpdatedAt  time.Time `json:"updated_at"`
		Base, Head struct {
			Ref, SHA string
			Repo     eventRepository
		}
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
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

	PushedAt json.RawMessage `json:"pushed_at"` // a number only in the event of a push
}

// InGitHubActions reports whether this process runs in a job of GitHub Actions.
func InGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// ReadGitHub reads the environment. With an error it still returns all but the event.
func ReadGitHub() (*GitHub, error) {
	g := &GitHub{
		APIURL:     os.Getenv("GITHUB_API_URL"),
		ServerURL:  cmp.Or(serverURL(), "https://github.com"),
		Repository: os.Getenv("GITHUB_REPOSITORY"),
		Token:      token(),
		EventName:  os.Getenv("GITHUB_EVENT_NAME"),
		Ref:        os.Getenv("GITHUB_REF"),
		SHA:        os.Getenv("GITHUB_SHA"),
		Actor:      os.Getenv("GITHUB_ACTOR"),
		RunID:      os.Getenv("GITHUB_RUN_ID"),
		RunAttempt: os.Getenv("GITHUB_RUN_ATTEMPT"),
		JobID:      os.Getenv("GITHUB_JOB"),
	}
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return g, nil
	}
	payload, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(payload, &g.Event)
	}
	if err != nil {
		return g, fmt.Errorf("cannot read the job's event from GITHUB_EVENT_PATH: %w", err)
	}
	return g, nil
}

func serverURL() string { return strings.TrimRight(os.Getenv("GITHUB_SERVER_URL"), "/") }

func token() string {
	return strings.TrimSpace(cmp.Or(os.Getenv("DIFFGATE_GITHUB_TOKEN"), os.Getenv("GITHUB_TOKEN")))
}

// GitAccess returns what git needs in order to use a job's checkout.
func GitAccess() git.Access {
	return git.Access{Trusted: os.Getenv("GITHUB_WORKSPACE"), Server: serverURL(), Token: token()}
}

// RefuseUnsafeEvent returns an error under the events that check out the
// default branch and hold secrets. The gate would pass an empty diff there, or
// run a fork's build with those secrets. A workflow_run that names its base may
// well follow a push.
func RefuseUnsafeEvent(hasBase bool) error {
	event := os.Getenv("GITHUB_EVENT_NAME")
	if InGitHubActions() && (event == "pull_request_target" || event == "workflow_run" && !hasBase) {
		return fmt.Errorf("refusing to run under %s: its checkout does not hold the pull request, "+
			"and a fork's code must not run with its secrets; run the gate under pull_request", event)
	}
	return nil
}

func (g *GitHub) job() *Job {
	event := &g.Event
	job := &Job{
		DefaultBranch: event.Repository.DefaultBranch, Commit: g.SHA,
		Number: event.PullRequest.Number, Tip: event.PullRequest.Head.SHA, Pushed: event.PullRequest.UpdatedAt,
		Pipeline: number("GITHUB_RUN_ID"), Attempt: number("GITHUB_RUN_ATTEMPT"),
	}
	ref := cmp.Or(g.Ref, event.Ref)
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		job.Branch, job.Protected = branch, isSet("GITHUB_REF_PROTECTED")
	}
	job.Branch = cmp.Or(os.Getenv("GITHUB_HEAD_REF"), job.Branch)
	target := cmp.Or(os.Getenv("GITHUB_BASE_REF"), event.PullRequest.Base.Ref)
	switch {
	case strings.HasPrefix(g.EventName, "pull_request") && target != "":
		job.Trigger, job.Target, job.Merge = PullRequest, target, g.SHA
	case g.EventName == "merge_group" && event.MergeGroup.BaseSHA != "":
		job.Trigger, job.Base, job.BaseRole = PullRequest, event.MergeGroup.BaseSHA, mergeGroupRole
	case strings.HasPrefix(job.Branch, mergeQueue): // the queue's branch is also pushed
		job.Trigger, job.Target = PullRequest, path.Dir(strings.TrimPrefix(job.Branch, mergeQueue))
	case g.EventName == "push" && !strings.HasPrefix(ref, "refs/tags/"):
		job.Trigger, job.Before = Push, commitOrNone(event.Before)
		job.Forced, job.FastForward = event.Forced, !event.Forced
		job.IsNew = event.Before != "" && job.Before == ""
		if seconds, err := strconv.ParseInt(string(event.Repository.PushedAt), 10, 64); err == nil {
			job.Pushed = time.Unix(seconds, 0)
		}
	case g.EventName == "workflow_run": // its branch and commit are not those of the run that it follows
		return &Job{Trigger: NoChange, DefaultBranch: job.DefaultBranch}
	case g.EventName != "":
		job.Trigger = NoChange
	}
	return job
}

// RepositoryURL returns the address of the repository's pages.
func (g *GitHub) RepositoryURL() string { return g.ServerURL + "/" + g.Repository }

// RunURL returns the address of the run that did the analysis, or "".
func (g *GitHub) RunURL() string {
	switch {
	case g.Event.WorkflowRun.ID != 0:
		return fmt.Sprintf("%s/actions/runs/%d", g.RepositoryURL(), g.Event.WorkflowRun.ID)
	case g.RunID != "":
		return g.RepositoryURL() + "/actions/runs/" + g.RunID
	}
	return ""
}

// FromFork reports whether the job runs for a fork's pull request.
func (g *GitHub) FromFork() bool {
	head := g.Event.PullRequest.Head.Repo.FullName
	return head != "" && !strings.EqualFold(head, g.Repository)
}

// IsUnprivileged reports whether GitHub withholds secrets and the right to write from the job.
func (g *GitHub) IsUnprivileged() bool { return g.FromFork() || g.Actor == "dependabot[bot]" }

// OnDefaultBranch reports whether the job runs for the default branch's own code.
// Under other events the ref is that branch too, whatever the job checks out.
func (g *GitHub) OnDefaultBranch() bool {
	return g.EventName == "schedule" || g.EventName == "push" && g.Ref == "refs/heads/"+g.Event.Repository.DefaultBranch
}
