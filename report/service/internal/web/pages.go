package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/page"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

type repoRow struct {
	*store.Repo
	Backlog *store.Run // of the default branch, if known
}

func (s *server) reposPage(w http.ResponseWriter, r *request) error {
	repos, err := fetch(r, func(p store.Page) (store.List[store.Repo], error) { return s.Store.Repos(r.Context(), r.grants, p) })
	if err != nil {
		return err
	}
	rows := make([]repoRow, len(repos.Items))
	for i := range rows {
		rows[i].Repo = &repos.Items[i]
		branch, err := s.Store.Branch(r.Context(), rows[i].Repo, rows[i].DefaultBranch)
		if err == nil {
			rows[i].Backlog, err = s.Store.Backlog(r.Context(), branch)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return render(w, http.StatusOK, "repos.html", listView[repoRow]{newView(r, "Repositories"), part[repoRow]{rows, repos.Next}})
}

// A listView is a page that is one list.
type listView[T any] struct {
	view
	part[T]
}

func (s *server) runs(r *request, filter store.RunFilter) (part[store.Run], error) {
	return fetch(r, func(p store.Page) (store.List[store.Run], error) { return s.Store.Runs(r.Context(), r.repo, filter, p) })
}

func (s *server) runsPage(w http.ResponseWriter, r *request) error {
	runs, err := s.runs(r, store.RunFilter{Branch: r.param("branch")})
	if err != nil {
		return err
	}
	title := "Runs"
	if r.param("branch") != "" {
		title += " of " + r.param("branch")
	}
	return render(w, http.StatusOK, "runs.html", struct {
		listView[store.Run]
		Title string
	}{listView[store.Run]{newView(r, title), runs}, title})
}

func (s *server) pullsPage(w http.ResponseWriter, r *request) error {
	pulls, err := fetch(r, func(p store.Page) (store.List[store.PullRequest], error) {
		return s.Store.PullRequests(r.Context(), r.repo, p)
	})
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "pulls.html", listView[store.PullRequest]{newView(r, "Pull requests"), pulls})
}

func (s *server) pullPage(w http.ResponseWriter, r *request) error {
	pull, err := s.pull(r)
	if err != nil {
		return err
	}
	runs, err := s.runs(r, store.RunFilter{PullRequest: pull.Number})
	if err != nil {
		return err
	}
	raised, err := s.Store.RaisedIn(r.Context(), r.repo, pull.Number, store.Page{Limit: defaultLimit})
	if err != nil {
		return err
	}
	open, triaged, err := s.Store.CountOpen(r.Context(), r.repo, pull.Number)
	if err != nil {
		return err
	}
	name := "#" + strconv.Itoa(pull.Number)
	return render(w, http.StatusOK, "pull.html", struct {
		listView[store.Run]
		Pull          store.PullRequest
		Open, Triaged int
		Raised        store.List[store.Raised]
	}{listView[store.Run]{newView(r, "Pull request "+name, page.Link{Text: name}), runs}, *pull, open, triaged, raised})
}

func (s *server) lifePage(w http.ResponseWriter, r *request) error {
	finding, events, err := s.life(r)
	if err != nil {
		return err
	}
	last := events[len(events)-1]
	status := cmp.Or(map[store.EventKind]string{store.LastSeen: "Open", store.Suppressed: "Suppressed", store.Dropped: "Not on the branch"}[last.Kind], "Closed")
	branch := page.Link{Text: last.Run.Branch, URL: branchPath(r.repo, last.Run.Branch)}
	return render(w, http.StatusOK, "life.html", struct {
		view
		Finding *store.Finding
		Events  []store.Event
		Status  string
	}{newView(r, finding.Rule, branch, page.Link{Text: "finding"}), finding, events, status})
}

func (s *server) reportPage(w http.ResponseWriter, r *request) error {
	run, err := s.run(r)
	if err != nil {
		return err
	}
	packed, err := s.renderReport(r, run)
	if err != nil {
		return err
	}
	return writePacked(w, r, htmlType, packed)
}

// renderReport returns the page compressed, so that a slow reader holds little memory.
func (s *server) renderReport(r *request, run *store.Run) ([]byte, error) {
	release, err := s.holdMemory(r.Context(), run.Size)
	if err != nil {
		return nil, err
	}
	defer release()
	result, err := s.Store.Result(r.Context(), run)
	if err != nil {
		return nil, err
	}
	triaged, err := s.Store.Triaged(r.Context(), run, store.FindingFilter{})
	if err != nil {
		return nil, err
	}
	report := page.Report{
		Result: result, Frame: newView(r, runLabel(*run), parentOf(r.repo, run), page.Link{Text: runLabel(*run)}).Frame,
		Links:  func(f *diffgate.Finding) []page.Link { return findingLinks(r.repo, run, f) },
		Triage: page.Link{Text: "Triage by a filter", URL: triagePath(r.repo, run.ID)}, Decisions: map[int]*diffgate.Triage{},
	}
	for i := range triaged {
		report.Decisions[triaged[i].Index()] = &triaged[i].Triage.Triage
	}
	if run.TestMerge != "" {
		report.Pushed = run.Head
	}

	var body bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed) // a valid level
	err = errors.Join(report.Write(whileWanted{r.Context(), packer}), packer.Close())
	return body.Bytes(), err
}

// parentOf links to a run's pull request or branch.
func parentOf(repo *store.Repo, run *store.Run) page.Link {
	if run.PullRequest != 0 {
		return page.Link{Text: "#" + strconv.Itoa(run.PullRequest), URL: pullPath(repo, run.PullRequest)}
	}
	return page.Link{Text: run.Branch, URL: branchPath(repo, run.Branch)}
}

func findingLinks(repo *store.Repo, run *store.Run, f *diffgate.Finding) (links []page.Link) {
	if path := lifePath(repo, run.ID, f.Fingerprint, f.State); path != "" && run.PullRequest == 0 && !run.Dirty {
		links = append(links, page.Link{Text: "History", URL: path})
	}
	if path := findingTriagePath(repo, run.ID, f.Fingerprint); path != "" && f.State != diffgate.StateFixed {
		links = append(links, page.Link{Text: "Triage", URL: path})
	}
	return links
}

// whileWanted is a writer that fails once its request's client has left.
type whileWanted struct {
	ctx context.Context
	w   io.Writer
}

func (w whileWanted) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.w.Write(p)
}
