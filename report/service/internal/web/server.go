// Package web serves the report service's pages and API.
package web

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/VictoriaMetrics/metrics"
	"golang.org/x/sync/semaphore"

	"github.com/diffgate/diffgate/report/service/internal/store"
)

// Options are the settings of a server.
type Options struct {
	Store     *store.Store
	Log       *slog.Logger
	PublicURL *url.URL // if nil, addresses follow from each request
	SpoolDir  string   // where uploads wait for their turn

	MaxUpload        int64 // in bytes, compressed or not
	UploadsPerMinute int   // for each repository; 0 for no limit
	CacheSize        int64 // in bytes, for each repository; 0 for no cache
}

type server struct {
	Options
	metrics  *metrics.Set
	limiters sync.Map            // a repository's id to its *rate.Limiter
	decoding *semaphore.Weighted // see holdMemory
	filling  *semaphore.Weighted // of fillingBudget
}

// A route is one address, and who may use it.
type route struct {
	pattern string
	access  access
	handle  func(http.ResponseWriter, *request) error
}

func (s *server) routes() []route {
	const api, repo = "/api/v1/repos/{owner}/{name}", "/repos/{owner}/{name}"
	return []route{
		{"GET /healthz", anyone, s.health},
		{"GET /metrics", anyone, s.writeMetrics},
		{"GET /api/v1/openapi.yaml", anyone, openAPI},
		{"GET /api/v1/repos", identified, s.apiRepos},
		{"GET " + api, reader, s.apiRepo},
		{"GET " + api + "/branches", reader, s.apiBranches},
		{"GET " + api + "/backlog", reader, s.apiBacklog},
		{"GET " + api + "/findings", reader, s.apiOpenFindings},
		{"GET " + api + "/rules", reader, s.apiNoisy("rules", s.Store.NoisyRules)},
		{"GET " + api + "/files", reader, s.apiNoisy("files", s.Store.NoisyFiles)},
		{"GET " + api + "/pulls", reader, s.apiPulls},
		{"GET " + api + "/pulls/{number}/findings", reader, s.apiRaised},
		{"GET " + api + "/runs", reader, s.apiRuns},
		{"POST " + api + "/runs", writer, s.upload},
		{"GET " + api + "/runs/{run}", reader, s.apiRun},
		{"GET " + api + "/runs/{run}/result", reader, s.apiResult},
		{"GET " + api + "/runs/{run}/findings", reader, s.apiFindings},
		{"GET " + api + "/runs/{run}/findings/{fingerprint}", reader, s.apiLife},
		{"POST " + api + "/runs/{run}/triage", triager, s.apiDecide},
		{"GET " + api + "/triage", reader, s.apiDecisions},
		{"GET " + api + "/triage/log", reader, s.apiTriageLog},
		{"DELETE " + api + "/triage/{decision}", triager, s.apiUndo},
		{"DELETE " + api + "/runs/{run}", remover, s.apiRemoveRun},
		{"DELETE " + api + "/branches", remover, s.apiRemoveBranch},

		{"GET /cache/{owner}/{name}/{kind}/{hash}", reader, s.getCached},
		{"PUT /cache/{owner}/{name}/{kind}/{hash}", filler, s.putCached},

		{"GET /{$}", identified, s.reposPage},
		{"GET /signin", identified, s.signInPage},
		{"POST /signin", identified, s.signIn},
		{"POST /signout", anyone, s.signOut},
		{"GET " + repo, reader, s.branchPage},
		{"GET " + repo + "/badge.svg", badgeReader, s.badge},
		{"GET " + repo + "/pulls", reader, s.pullsPage},
		{"GET " + repo + "/pulls/{number}", reader, s.pullPage},
		{"GET " + repo + "/runs", reader, s.runsPage},
		{"GET " + repo + "/runs/{run}", reader, s.reportPage},
		{"GET " + repo + "/runs/{run}/findings/{fingerprint}", reader, s.lifePage},
		{"GET " + repo + "/runs/{run}/triage", reader, s.decidePage},
		{"POST " + repo + "/runs/{run}/triage", triager, s.decideForm},
		{"GET " + repo + "/triage", reader, s.decisionsPage},
		{"GET " + repo + "/triage/log", reader, s.triageLogPage},
		{"POST " + repo + "/triage/{decision}/undo", triager, s.undoForm},
		{"GET " + repo + "/runs/{run}/delete", remover, s.removeRunPage},
		{"POST " + repo + "/runs/{run}/delete", remover, s.removeRunForm},
		{"GET " + repo + "/branches/delete", remover, s.removeBranchPage},
		{"POST " + repo + "/branches/delete", remover, s.removeBranchForm},

		{"/", identified, func(_ http.ResponseWriter, r *request) error {
			return refuse(http.StatusNotFound, "there is nothing to %s at this address", r.Method)
		}},
	}
}

// New returns the handler of all addresses.
func New(options Options) http.Handler {
	s := &server{Options: options, metrics: metrics.NewSet(), decoding: semaphore.NewWeighted(decodingBudget), filling: semaphore.NewWeighted(fillingBudget)}
	mux := http.NewServeMux()
	for _, route := range s.routes() {
		mux.Handle(route.pattern, s.observe(route.pattern, s.serve(route)))
	}
	protection := http.NewCrossOriginProtection()
	if s.PublicURL != nil {
		// A proxy may rewrite Host. The command has checked the address's form.
		_ = protection.AddTrustedOrigin(s.PublicURL.String())
	}
	return protection.Handler(mux)
}

func (s *server) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, plain *http.Request) {
		r := &request{Request: plain, origin: s.origin(plain)}
		setSafeHeaders(w.Header(), r.secure())
		err := s.authorize(r, route.access)
		if err == nil {
			err = route.handle(w, r)
		}
		if err != nil {
			s.writeError(w, r, err)
		}
	}
}

// origin returns the scheme and host by which a request's client knows the service.
func (s *server) origin(r *http.Request) string {
	switch {
	case s.PublicURL != nil:
		return s.PublicURL.String()
	case r.TLS != nil || strings.EqualFold(r.Header.Get("X-Forwarded-Proto"), "https"):
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
