package web

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/page"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

const (
	longestReason = 1000 // characters
	longestForm   = 64 << 10

	// mostDecided bounds one request, during which the repository's uploads wait.
	mostDecided = 10_000
)

// A ruling is what a person says about some findings.
type ruling struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
}

func (r *request) triager() string { return r.grants.For(r.repo.Name, store.Triage).Holder() }

// reason returns a reason as it is stored.
func reason(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if utf8.RuneCountInString(text) > longestReason {
		return "", refuse(http.StatusBadRequest, "the reason has more than %s characters", page.Number(longestReason))
	}
	return text, nil
}

// decide applies a ruling to the open findings of the request's run that pass its filter.
func (s *server) decide(r *request, said ruling) ([]store.Decision, error) {
	run, filter, err := s.runAndFilter(r)
	if err != nil {
		return nil, err
	}
	if said.Reason, err = reason(said.Reason); err != nil {
		return nil, err
	}
	n, err := s.Store.CountFindings(r.Context(), run, filter)
	switch {
	case err != nil:
		return nil, err
	case said.Status != store.FalsePositive && said.Status != store.Accepted:
		return nil, refuse(http.StatusBadRequest, "the status is %.40q, not false-positive or accepted", said.Status)
	case said.Reason == "":
		return nil, refuse(http.StatusBadRequest, "a decision needs a reason")
	case n == 0:
		return nil, refuse(http.StatusNotFound, "no open finding of the run passes the filter")
	case n > mostDecided:
		return nil, refuse(http.StatusBadRequest, "%s findings pass the filter, and %s can be triaged at once: narrow it", page.Number(n), page.Number(mostDecided))
	}
	release, err := s.holdMemory(r.Context(), run.Size)
	if err != nil {
		return nil, err
	}
	defer release()
	return s.Store.Decide(r.Context(), r.repo, run, filter, diffgate.Triage{Status: said.Status, Reason: said.Reason, By: r.triager()})
}

// runAndFilter returns the request's run and its filter, narrowed to open findings.
func (s *server) runAndFilter(r *request) (*store.Run, store.FindingFilter, error) {
	filter, err := r.findingFilter()
	if err != nil {
		return nil, filter, err
	}
	if filter.State == "" || filter.State == string(diffgate.StateFixed) {
		filter.State = store.StateOpen
	}
	run, err := s.run(r)
	return run, filter, err
}

func (s *server) undo(r *request, ids []int64, why string) error {
	why, err := reason(why)
	if err != nil {
		return err
	}
	return missing(s.Store.Undo(r.Context(), r.repo, ids, r.triager(), why), "there is no such decision: it may have been undone")
}

func (r *request) decisionID() []int64 {
	id, _ := strconv.ParseInt(r.PathValue("decision"), 10, 64) // none has the id 0
	return []int64{id}
}

func (s *server) apiDecide(w http.ResponseWriter, r *request) error {
	// A misspelt filter would otherwise select every finding.
	for name, values := range r.URL.Query() {
		if !strings.Contains(" state severity rule path file q fingerprint triage ", " "+name+" ") || values[0] == "" {
			return refuse(http.StatusBadRequest, "%.40q is empty or no filter: use fingerprint, rule, severity, path, file, q, state or triage", name)
		}
	}
	if r.URL.RawQuery == "" {
		return refuse(http.StatusBadRequest, "name the findings with ?fingerprint= or another filter; ?state=open is all of them")
	}
	var said ruling
	decoder := json.NewDecoder(io.LimitReader(r.Body, longestForm))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&said); err != nil {
		return refuse(http.StatusBadRequest, `the body is not {"status": ..., "reason": ...}: %.200s`, err)
	}
	decisions, err := s.decide(r, said)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		Decisions []store.Decision `json:"decisions"`
	}{decisions})
}

func (s *server) apiUndo(w http.ResponseWriter, r *request) error {
	return noContent(w, s.undo(r, r.decisionID(), r.param("reason")))
}

func (s *server) apiDecisions(w http.ResponseWriter, r *request) error {
	return writeList(w, r, "decisions", func(p store.Page) (store.List[store.Decision], error) {
		return s.Store.Decisions(r.Context(), r.repo, p)
	})
}

func (s *server) apiTriageLog(w http.ResponseWriter, r *request) error {
	return writeList(w, r, "log", func(p store.Page) (store.List[store.LogEntry], error) {
		return s.Store.TriageLog(r.Context(), r.repo, p)
	})
}

func triagePath(repo *store.Repo, run string) string { return runPath(repo, run) + "/triage" }

// findingTriagePath returns "" for a finding that no filter can single out.
func findingTriagePath(repo *store.Repo, run, fingerprint string) string {
	if fingerprint == "" {
		return ""
	}
	return triagePath(repo, run) + "?fingerprint=" + url.QueryEscape(fingerprint)
}

type decideView struct {
	listView[store.Finding]
	Run            *store.Run
	Filter         store.FindingFilter
	Total, Triaged int
	Address        string
	LongestReason  int
}

// decidePage lists the findings that pass a filter, below the form that triages them.
func (s *server) decidePage(w http.ResponseWriter, r *request) (err error) {
	v := decideView{Address: r.URL.RequestURI(), LongestReason: longestReason}
	if v.Run, v.Filter, err = s.runAndFilter(r); err != nil {
		return err
	}
	v.view = newView(r, "Triage", parentOf(r.repo, v.Run), page.Link{Text: runLabel(*v.Run), URL: runPath(r.repo, v.Run.ID)}, page.Link{Text: "triage"})
	v.part, err = fetch(r, func(p store.Page) (store.List[store.Finding], error) {
		return s.Store.Findings(r.Context(), v.Run, v.Filter, p)
	})
	if err != nil {
		return err
	}
	if v.Total, err = s.Store.CountFindings(r.Context(), v.Run, v.Filter); err != nil {
		return err
	}
	triaged, err := s.Store.Triaged(r.Context(), v.Run, v.Filter)
	if err != nil {
		return err
	}
	v.Triaged = len(triaged)
	return render(w, http.StatusOK, "decide.html", v)
}

func (s *server) decideForm(w http.ResponseWriter, r *request) (err error) {
	r.Body = http.MaxBytesReader(w, r.Body, longestForm)
	said := ruling{r.PostFormValue("status"), r.PostFormValue("reason")}
	if said.Status == store.Undone {
		err = s.undoFiltered(r, said.Reason)
	} else {
		_, err = s.decide(r, said)
	}
	return seeOther(w, r, r.URL.RequestURI(), err)
}

func (s *server) undoFiltered(r *request, why string) error {
	run, filter, err := s.runAndFilter(r)
	if err != nil {
		return err
	}
	triaged, err := s.Store.Triaged(r.Context(), run, filter)
	if err != nil {
		return err
	}
	ids := make([]int64, len(triaged))
	for i := range triaged {
		ids[i] = triaged[i].Triage.ID
	}
	return s.undo(r, ids, why)
}

func (s *server) undoForm(w http.ResponseWriter, r *request) error {
	return seeOther(w, r, repoPath(r.repo)+"/triage", s.undo(r, r.decisionID(), ""))
}

func (s *server) decisionsPage(w http.ResponseWriter, r *request) error {
	decisions, err := fetch(r, func(p store.Page) (store.List[store.Decision], error) {
		return s.Store.Decisions(r.Context(), r.repo, p)
	})
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "decisions.html", listView[store.Decision]{newView(r, "Triage"), decisions})
}

func (s *server) triageLogPage(w http.ResponseWriter, r *request) error {
	log, err := fetch(r, func(p store.Page) (store.List[store.LogEntry], error) {
		return s.Store.TriageLog(r.Context(), r.repo, p)
	})
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "log.html", listView[store.LogEntry]{newView(r, "Triage log"), log})
}
