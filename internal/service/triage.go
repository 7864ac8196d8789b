package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cienv"
	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/service/follow"
	"github.com/diffgate/diffgate/internal/text/decode"
	"github.com/diffgate/diffgate/internal/workspace"
)

// triageTimeout bounds all the requests for a repository's decisions.
const triageTimeout = 8 * time.Second

// A Decision is a triage that stands, with the finding that it is about.
type Decision struct {
	ID int64 `json:"id"`
	diffgate.Triage

	// Finding is as it was last seen. Uploads move it, so Code keeps the line
	// that the person saw: an uploader cannot turn a decision to other code.
	Finding follow.Sighting `json:"finding"`
	Code    string          `json:"code,omitempty"`
}

// Assign returns the decision about each of a result's findings that has one,
// by the finding's index. Left reports whether a decision's finding has left
// its file; if not, one in another file is a copy, which is not excused.
func Assign(decisions []Decision, result *diffgate.Result, left func(*Decision) bool) map[int]*Decision {
	if len(decisions) == 0 {
		return nil
	}
	slices.SortStableFunc(decisions, func(a, b Decision) int {
		return cmp.Or(cmp.Compare(a.Finding.Path, b.Finding.Path), a.Finding.Line-b.Finding.Line)
	})
	decided := make([]follow.Sighting, len(decisions))
	for i := range decisions {
		decided[i] = decisions[i].Finding
	}
	// Fixed and existing findings take part, so that they keep their decisions
	// from a new look-alike.
	seen, assigned := follow.SightAll(result), map[int]*Decision{}
	possible := func(d, f int) bool {
		isNew := result.Findings[f].State == diffgate.StateNew
		if isNew && !follow.Alike(decisions[d].Code, seen[f].Code) {
			return false
		}
		if decided[d].Path == seen[f].Path || !isNew && decided[d].Fingerprint == seen[f].Was {
			return true
		}
		return decided[d].Code == seen[f].Code && left(&decisions[d])
	}
	for _, pair := range follow.Match(decided, seen, possible) {
		if pair.Sure {
			assigned[pair.Later] = &decisions[pair.Earlier]
		}
	}
	return assigned
}

// Honour excuses the new findings that were triaged on the service, and says so
// in a notice. If the service does not answer, the notice says that they count.
// An empty repo is the one that the result's origin remote names.
func Honour(ctx context.Context, server, token, repo string, result *diffgate.Result) {
	if result.Verdict == "" || result.Count(diffgate.StateNew) == 0 {
		return
	}
	decisions, err := Decisions(ctx, server, token, cmp.Or(repo, repoOf(result.Repository)))
	if err != nil {
		result.Notices = append(result.Notices, fmt.Sprintf("the service's triage could not be read, so every finding counts: %v", err))
		return
	}
	excused := 0
	for i, decision := range Assign(decisions, result, leftFile(ctx, result.Head)) {
		if f := &result.Findings[i]; f.State == diffgate.StateNew {
			f.Triage = &decision.Triage
			excused++
		}
	}
	switch excused {
	case 0:
		return
	case 1:
		result.Notices = append(result.Notices, "1 new finding was triaged on the service and does not count")
	default:
		result.Notices = append(result.Notices, fmt.Sprintf("%d new findings were triaged on the service and do not count", excused))
	}
	if result.Verdict == diffgate.VerdictFail && !slices.ContainsFunc(result.Findings, func(f diffgate.Finding) bool { return result.FailOn.Blocks(&f) }) {
		result.Verdict = diffgate.VerdictPass
	}
}

// leftFile returns a test of whether the head's file lacks a decision's line.
// Without the repository no finding is known to have left.
func leftFile(ctx context.Context, head diffgate.Revision) func(*Decision) bool {
	var files cache.Flights[string, []string]
	return func(d *Decision) bool {
		lines, err := files.Do(d.Finding.Path, func() ([]string, error) { return readLines(ctx, head, d.Finding.Path) })
		return err == nil && !slices.Contains(lines, d.Finding.Code)
	}
}

// readLines returns the lines of a file of the head, as sightings hold them,
// and none if there is no such file.
func readLines(ctx context.Context, head diffgate.Revision, path string) (lines []string, err error) {
	repo, err := cienv.GitAccess().Open(ctx, ".")
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	var files *git.Snapshot
	switch {
	case head.Dirty && head.Source == diffgate.SourceIndex:
		files, err = repo.Index(ctx)
	case head.Dirty:
		files, err = repo.Worktree(ctx)
	default:
		files, err = repo.Commit(ctx, head.Commit)
	}
	if err != nil {
		return nil, err
	}
	text, err := workspace.NewTree(files, head.Commit, func() workspace.Scope { return workspace.Scope{} }).Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(decode.Text(text)) {
		lines = append(lines, follow.Normal(line))
	}
	return lines, err
}

// Decisions returns all that stand in a repository. The token may be empty.
func Decisions(ctx context.Context, server, token, repo string) ([]Decision, error) {
	address, err := repoAddress(server, repo)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, triageTimeout)
	defer cancel()
	address = address.JoinPath("triage")
	var decisions []Decision
	// The token goes to no other address than the user's, whatever "next" says.
	for query, more := "limit=1000", true; more; {
		address.RawQuery = query
		part, err := getDecisions(ctx, address.String(), strings.TrimSpace(token))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", address.Host, err)
		}
		decisions = append(decisions, part.Decisions...)
		_, query, more = strings.Cut(part.Next, "?")
	}
	return decisions, nil
}

type decisionList struct {
	Decisions []Decision
	Next      string
	Error     string
}

func getDecisions(ctx context.Context, address, token string) (*decisionList, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("no answer in %s", triageTimeout)
	} else if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	var part decisionList
	err = json.NewDecoder(io.LimitReader(response.Body, 32<<20)).Decode(&part)
	if err != nil || response.StatusCode != http.StatusOK || part.Decisions == nil {
		return nil, fmt.Errorf("%s: %.300s", response.Status, cmp.Or(part.Error, notOurAnswer))
	}
	return &part, nil
}
