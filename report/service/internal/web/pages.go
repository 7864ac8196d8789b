package web

import (
	"bytes"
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
	name := "#" + strconv.Itoa(pull.Number)
	return render(w, http.StatusOK, "pull.html", struct {
		listView[store.Run]
		Pull   *store.PullRequest
		Raised store.List[store.Raised]
	}{listView[store.Run]{newView(r, "Pull request "+name, page.Link{Text: name}), runs}, pull, raised})
}

func (s *server) lifePage(w http.ResponseWriter, r *request) error {
	finding, events, err := s.life(r)
	if err != nil {
		return err
	}
	last := events[len(events)-1]
	branch := page.Link{Text: last.Run.Branch, URL: branchPath(r.repo, last.Run.Branch)}
	return render(w, http.StatusOK, "life.html", struct {
		view
		Finding *store.Finding
		Events  []store.Event
		Open    bool
	}{newView(r, finding.Rule, branch, page.Link{Text: "finding"}), finding, events, last.Kind == store.LastSeen})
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
	result, err := s.result(r.Context(), run)
	if err != nil {
		return nil, err
	}
	report, parent := page.Report{Result: result}, page.Link{Text: run.Branch, URL: branchPath(r.repo, run.Branch)}
	if run.PullRequest != 0 {
		parent = page.Link{Text: "#" + strconv.Itoa(run.PullRequest), URL: pullPath(r.repo, run.PullRequest)}
	} else {
		report.History = func(f *diffgate.Finding) string { return lifePath(r.repo, run.ID, f.Fingerprint, f.State) }
	}
	report.Frame = newView(r, runLabel(*run), parent, page.Link{Text: runLabel(*run)}).Frame

	var body bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed) // a valid level
	err = errors.Join(report.Write(whileWanted{r.Context(), packer}), packer.Close())
	return body.Bytes(), err
}

func (s *server) result(ctx context.Context, run *store.Run) (*diffgate.Result, error) {
	packed, err := s.Store.PackedResult(ctx, run)
	if err != nil {
		return nil, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return diffgate.ReadResult(unpacker)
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
