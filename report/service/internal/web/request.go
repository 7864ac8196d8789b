package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

// The number of items in a part of a list.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

// A request is one that has passed its route's access check.
type request struct {
	*http.Request
	origin string
	grants store.Grants
	repo   *store.Repo // the one in the address, if any
}

func (r *request) secure() bool { return strings.HasPrefix(r.origin, "https:") }

// bearer returns the token in the Authorization header. Other schemes are for
// a proxy in front, which may pass its own on.
func (r *request) bearer() (token string, ok bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

func (r *request) param(name string) string { return r.URL.Query().Get(name) }

// number reads a parameter that is absent, and then 0, or from 1 to most.
func (r *request) number(name string, most int64) (int64, error) {
	if r.param(name) == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(r.param(name), 10, 64)
	if err != nil || n < 1 || n > most {
		return 0, refuse(http.StatusBadRequest, "%s is %.40q, not a number from 1 to %d", name, r.param(name), most)
	}
	return n, nil
}

func (r *request) pullRequest() (int, error) {
	n, err := r.number("pull_request", 1<<31-1)
	return int(n), err
}

func (r *request) page() (store.Page, error) {
	limit, err := r.number("limit", maxLimit)
	if err != nil {
		return store.Page{}, err
	}
	cursor, err := r.number("cursor", 1<<62)
	return store.Page{Cursor: cursor, Limit: cmp.Or(int(limit), defaultLimit)}, err
}

func (r *request) findingFilter() (store.FindingFilter, error) {
	filter := store.FindingFilter{
		State: r.param("state"), Severity: r.param("severity"), Rule: r.param("rule"), Path: r.param("path"), Text: r.param("q"),
		File: r.param("file"), Fingerprint: r.param("fingerprint"), Triage: r.param("triage"),
	}
	if !slices.Contains([]string{"", store.TriageNone, store.TriageAny, store.FalsePositive, store.Accepted}, filter.Triage) {
		return filter, refuse(http.StatusBadRequest, "triage is %.40q, not none, any, false-positive or accepted", filter.Triage)
	}
	if filter.Severity != "" && diffgate.Severity(filter.Severity).Rank() == 0 {
		return filter, refuse(http.StatusBadRequest, "severity is %.40q, not error, warning or note", filter.Severity)
	}
	switch diffgate.State(filter.State) {
	case "", store.StateOpen, diffgate.StateNew, diffgate.StateExisting, diffgate.StateFixed:
		return filter, nil
	}
	return filter, refuse(http.StatusBadRequest, "state is %.40q, not new, existing, fixed or open", filter.State)
}

// next returns this request's address with another cursor, or "" for none.
func (r *request) next(cursor int64) string {
	if cursor == 0 {
		return ""
	}
	query := r.URL.Query()
	query.Set("cursor", strconv.FormatInt(cursor, 10))
	return r.URL.EscapedPath() + "?" + query.Encode()
}

func (s *server) run(r *request) (*store.Run, error) {
	run, err := s.Store.Run(r.Context(), r.repo, r.PathValue("run"))
	return run, missing(err, "%s has no such run: it may have expired", r.repo.Name)
}

// branch returns the one that the request names, or else the default one.
func (s *server) branch(r *request) (*store.Branch, error) {
	name := cmp.Or(r.param("branch"), r.repo.DefaultBranch)
	branch, err := s.Store.Branch(r.Context(), r.repo, name)
	return branch, missing(err, "%s has no run of the branch %.300q", r.repo.Name, name)
}

// backlog returns the run that holds the open findings of the request's branch.
func (s *server) backlog(r *request) (*store.Run, error) {
	branch, err := s.branch(r)
	if err != nil {
		return nil, err
	}
	run, err := s.Store.Backlog(r.Context(), branch)
	return run, missing(err, "the backlog of %q is not known: upload a result of diffgate check --all", branch.Name)
}

func (s *server) pull(r *request) (*store.PullRequest, error) {
	number, _ := strconv.ParseUint(r.PathValue("number"), 10, 31) // none has the number 0
	pull, err := s.Store.PullRequest(r.Context(), r.repo, int(number))
	return pull, missing(err, "%s has no run of such a pull request", r.repo.Name)
}

// life returns the finding that the request names, and its events.
func (s *server) life(r *request) (*store.Finding, []store.Event, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, nil, err
	}
	if run.PullRequest != 0 {
		return nil, nil, refuse(http.StatusNotFound, "findings have a history on a branch, and this is a pull request's run")
	}
	finding, err := s.Store.Finding(r.Context(), run, r.PathValue("fingerprint"), r.param("state") == string(diffgate.StateFixed))
	if err != nil {
		return nil, nil, missing(err, "the run has no such finding")
	}
	events, err := s.Store.Life(r.Context(), run, finding)
	return finding, events, err
}

// missing puts the store's "not found" in words.
func missing(err error, format string, args ...any) error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse(http.StatusNotFound, format, args...)
	}
	return err
}

// The addresses of pages. A repository's name needs no escaping.

func repoPath(repo *store.Repo) string { return "/repos/" + repo.Name }

func branchPath(repo *store.Repo, branch string) string {
	return repoPath(repo) + "?branch=" + url.QueryEscape(branch)
}

func pullPath(repo *store.Repo, number int) string {
	return repoPath(repo) + "/pulls/" + strconv.Itoa(number)
}

func runPath(repo *store.Repo, id string) string { return repoPath(repo) + "/runs/" + id }

// lifePath returns "" for a finding without a usable fingerprint.
func lifePath(repo *store.Repo, run, fingerprint string, state diffgate.State) string {
	if strings.Trim(fingerprint, "./") == "" {
		return ""
	}
	path := runPath(repo, run) + "/findings/" + url.PathEscape(fingerprint)
	if state == diffgate.StateFixed {
		path += "?state=fixed"
	}
	return path
}
