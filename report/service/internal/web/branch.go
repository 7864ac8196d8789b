package web

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/diffgate/diffgate/report/service/internal/store"
)

const (
	chartPoints = 200
	chartRules  = 5
	noisiest    = 8
)

type branchView struct {
	view
	Origin   string
	Branch   *store.Branch // nil before the first run
	Branches []store.Branch
	Backlog  *store.Run // nil before the first complete run; all below needs it
	Triaged  int
	Behind   int // later commits that have no complete run

	Trend    *store.Trend
	Change   int // since the trend's first point
	Charts   []chart
	Rules    []store.Count // all of them
	Noisy    []ranking
	Filter   store.FindingFilter
	Findings part[store.Finding]

	TriagePath string // for the findings that pass Filter
}

// A ranking is the rules or the files with the most open findings.
type ranking struct {
	Title  string
	Filter string // the parameter that selects an entry's findings
	Counts []store.Count
}

func (s *server) branchPage(w http.ResponseWriter, r *request) (err error) {
	v := &branchView{Origin: r.origin}
	if v.Branch, err = s.branch(r); err != nil && (statusOf(err) != http.StatusNotFound || r.param("branch") != "") {
		return err
	}
	v.view = newView(r, cmp.Or(r.param("branch"), r.repo.DefaultBranch, "Backlog"))
	branches, err := s.Store.Branches(r.Context(), r.repo, store.Page{Limit: defaultLimit})
	if err != nil {
		return err
	}
	if v.Branches = branches.Items; v.Branch != nil {
		if !slices.Contains(v.Branches, *v.Branch) {
			v.Branches = append(v.Branches, *v.Branch)
		}
		if v.Backlog, err = s.Store.Backlog(r.Context(), v.Branch); err == nil {
			err = s.describeBacklog(r, v)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return render(w, http.StatusOK, "branch.html", v)
}

func (s *server) describeBacklog(r *request, v *branchView) (err error) {
	ctx := r.Context()
	if v.Filter, err = r.findingFilter(); err != nil {
		return err
	}
	v.Filter.State = store.StateOpen
	v.Findings, err = fetch(r, func(p store.Page) (store.List[store.Finding], error) {
		return s.Store.Findings(ctx, v.Backlog, v.Filter, p)
	})
	if err != nil {
		return err
	}
	query := r.URL.Query()
	for _, name := range []string{"branch", "cursor", "state"} {
		query.Del(name)
	}
	v.TriagePath = triagePath(r.repo, v.Backlog.ID) + "?" + query.Encode()
	if v.Triaged, err = s.Store.CountFindings(ctx, v.Backlog, store.FindingFilter{Triage: store.TriageAny}); err != nil {
		return err
	}
	if v.Behind, err = s.Store.CommitsAfter(ctx, v.Backlog); err != nil {
		return err
	}
	if v.Trend, err = s.Store.Trend(ctx, v.Branch, chartPoints, chartRules); err != nil {
		return err
	}
	if len(v.Trend.Points) > 0 {
		v.Change = v.Backlog.Open.Total() - v.Trend.Points[0].Run.Open.Total()
		v.Charts = charts(r.repo, v.Trend)
	}
	rules, err := s.Store.NoisyRules(ctx, v.Backlog, store.Page{Limit: maxLimit})
	if err != nil {
		return err
	}
	files, err := s.Store.NoisyFiles(ctx, v.Backlog, store.Page{Limit: noisiest})
	v.Rules = rules.Items
	v.Noisy = []ranking{{"Noisiest rules", "rule", v.Rules[:min(len(v.Rules), noisiest)]}, {"Noisiest files", "file", files.Items}}
	return err
}

// Fewer is the size of a fall in the backlog.
func (v *branchView) Fewer() int { return -v.Change }
