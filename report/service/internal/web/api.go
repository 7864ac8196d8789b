package web

import (
	"context"
	_ "embed"
	"net/http"
	"strings"

	"github.com/diffgate/diffgate/report/service/internal/store"
)

//go:embed openapi.yaml
var openAPIDescription string

func openAPI(w http.ResponseWriter, _ *request) error {
	write(w, http.StatusOK, "application/yaml", strings.NewReader(openAPIDescription))
	return nil
}

// writeList answers with the part of a list that the request asks for, as
// {"NAME": [...], "next": ADDRESS}.
func writeList[T any](w http.ResponseWriter, r *request, name string, list func(store.Page) (store.List[T], error)) error {
	part, err := fetch(r, list)
	if err != nil {
		return err
	}
	answer := map[string]any{name: part.Items}
	if part.Next != "" {
		answer["next"] = r.origin + part.Next
	}
	return writeJSON(w, http.StatusOK, answer)
}

// A part is the items of a list that a request asks for.
type part[T any] struct {
	Items []T
	Next  string // the address of the following part, if there is one
}

func fetch[T any](r *request, list func(store.Page) (store.List[T], error)) (part[T], error) {
	page, err := r.page()
	if err != nil {
		return part[T]{}, err
	}
	items, err := list(page)
	return part[T]{items.Items, r.next(items.Next)}, err
}

// A linkedRun is a run with the address of its report.
type linkedRun struct {
	store.Run
	URL string `json:"url"`
}

func (r *request) linked(run store.Run) linkedRun {
	return linkedRun{run, r.origin + runPath(r.repo, run.ID)}
}

func (s *server) apiRepos(w http.ResponseWriter, r *request) error {
	return writeList(w, r, "repos", func(page store.Page) (store.List[store.Repo], error) {
		return s.Store.Repos(r.Context(), r.grants, page)
	})
}

func (s *server) apiRepo(w http.ResponseWriter, r *request) error {
	return writeJSON(w, http.StatusOK, r.repo)
}

func (s *server) apiBranches(w http.ResponseWriter, r *request) error {
	return writeList(w, r, "branches", func(page store.Page) (store.List[store.Branch], error) {
		return s.Store.Branches(r.Context(), r.repo, page)
	})
}

func (s *server) apiBacklog(w http.ResponseWriter, r *request) error {
	branch, err := s.branch(r)
	if err != nil {
		return err
	}
	return writeList(w, r, "backlog", func(page store.Page) (store.List[store.Point], error) {
		return s.Store.History(r.Context(), branch, page)
	})
}

// apiOpenFindings redirects to the findings of a run, so that an upload
// between two parts of the list does not shift it.
func (s *server) apiOpenFindings(w http.ResponseWriter, r *request) error {
	run, err := s.backlog(r)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	query.Del("branch")
	query.Set("state", "open")
	http.Redirect(w, r.Request, "/api/v1"+runPath(r.repo, run.ID)+"/findings?"+query.Encode(), http.StatusTemporaryRedirect)
	return nil
}

func (s *server) apiNoisy(name string, noisy func(context.Context, *store.Run, store.Page) (store.List[store.Count], error)) func(http.ResponseWriter, *request) error {
	return func(w http.ResponseWriter, r *request) error {
		run, err := s.backlog(r)
		if err != nil {
			return err
		}
		return writeList(w, r, name, func(page store.Page) (store.List[store.Count], error) {
			return noisy(r.Context(), run, page)
		})
	}
}

func (s *server) apiPulls(w http.ResponseWriter, r *request) error {
	return writeList(w, r, "pulls", func(page store.Page) (store.List[store.PullRequest], error) {
		return s.Store.PullRequests(r.Context(), r.repo, page)
	})
}

func (s *server) apiRaised(w http.ResponseWriter, r *request) error {
	pull, err := s.pull(r)
	if err != nil {
		return err
	}
	return writeList(w, r, "findings", func(page store.Page) (store.List[store.Raised], error) {
		return s.Store.RaisedIn(r.Context(), r.repo, pull.Number, page)
	})
}

func (s *server) apiRuns(w http.ResponseWriter, r *request) error {
	pullRequest, err := r.pullRequest()
	if err != nil {
		return err
	}
	return writeList(w, r, "runs", func(page store.Page) (store.List[linkedRun], error) {
		runs, err := s.Store.Runs(r.Context(), r.repo, store.RunFilter{Branch: r.param("branch"), PullRequest: pullRequest}, page)
		linked := make([]linkedRun, len(runs.Items))
		for i, run := range runs.Items {
			linked[i] = r.linked(run)
		}
		return store.List[linkedRun]{Items: linked, Next: runs.Next}, err
	})
}

func (s *server) apiRun(w http.ResponseWriter, r *request) error {
	run, err := s.run(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, r.linked(*run))
}

func (s *server) apiResult(w http.ResponseWriter, r *request) error {
	run, err := s.run(r)
	if err != nil {
		return err
	}
	packed, err := s.Store.PackedResult(r.Context(), run)
	if err != nil {
		return err
	}
	return writePacked(w, r, jsonType, packed)
}

func (s *server) apiFindings(w http.ResponseWriter, r *request) error {
	run, err := s.run(r)
	if err != nil {
		return err
	}
	filter, err := r.findingFilter()
	if err != nil {
		return err
	}
	return writeList(w, r, "findings", func(page store.Page) (store.List[store.Finding], error) {
		return s.Store.Findings(r.Context(), run, filter, page)
	})
}

func (s *server) apiLife(w http.ResponseWriter, r *request) error {
	finding, events, err := s.life(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		Finding *store.Finding `json:"finding"`
		Events  []store.Event  `json:"events"`
	}{finding, events})
}
