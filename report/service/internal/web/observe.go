package web

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// observe logs and counts a route's requests. The metrics need no token, so
// their labels hold routes' patterns and never a repository's name.
func (s *server) observe(pattern string, next http.Handler) http.HandlerFunc {
	level := slog.LevelInfo
	if pattern == "GET /healthz" || pattern == "GET /metrics" || strings.Contains(pattern, " /cache/") {
		level = slog.LevelDebug
	}
	return func(w http.ResponseWriter, r *http.Request) {
		start, recorder := time.Now(), &statusRecorder{w, http.StatusOK}
		next.ServeHTTP(recorder, r)
		elapsed := time.Since(start).Seconds()
		s.metrics.GetOrCreateCounter(fmt.Sprintf(`diffgate_requests_total{route=%q,status="%d"}`, pattern, recorder.status)).Inc()
		s.metrics.GetOrCreatePrometheusHistogram(fmt.Sprintf(`diffgate_request_duration_seconds{route=%q}`, pattern)).Update(elapsed)
		s.Log.Log(r.Context(), level, "request",
			"method", r.Method, "path", r.URL.Path, "status", recorder.status, "seconds", elapsed, "client", r.RemoteAddr)
	}
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (w *statusRecorder) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusRecorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (s *server) writeMetrics(w http.ResponseWriter, _ *request) error {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	s.metrics.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	return nil
}

func (s *server) health(w http.ResponseWriter, r *request) error {
	if err := s.Store.Check(r.Context()); err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}
