package web

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/diffgate/diffgate/report/internal/page"
)

const (
	htmlType = "text/html; charset=utf-8"
	jsonType = "application/json"
)

// A refusal is an error of the client's, in words that are safe to send.
type refusal struct {
	status int
	reason string
}

func (e *refusal) Error() string { return e.reason }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// statusOf returns the status of the answer to a request that ended in err.
func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return http.StatusInternalServerError
}

func setSafeHeaders(h http.Header, secure bool) {
	h.Set("Content-Security-Policy", page.Policy()+"; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	if secure {
		h.Set("Strict-Transport-Security", "max-age=31536000")
	}
}

func (s *server) writeError(w http.ResponseWriter, r *request, err error) {
	status, reason := statusOf(err), err.Error()
	switch {
	case r.Context().Err() != nil:
		status = 499 // nginx's status for a client that has left; only the log sees it
	case status == http.StatusInternalServerError:
		s.Log.Error("request failed", "path", r.URL.Path, "error", err)
		reason = "the service failed: its log says why"
	}
	_, hasToken := r.bearer()
	wantsPage := !strings.HasPrefix(r.URL.Path, "/api/") && !strings.HasPrefix(r.URL.Path, "/cache/") && !strings.HasSuffix(r.Pattern, ".svg") && !hasToken
	switch {
	case wantsPage && r.Method != http.MethodPost && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		http.Redirect(w, r.Request, "/signin?next="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
	case wantsPage:
		if err := render(w, status, "error.html", errorView{newView(r, http.StatusText(status)), reason}); err != nil {
			http.Error(w, reason, status)
		}
	default:
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		_ = writeJSON(w, status, map[string]string{"error": reason}) // strings always encode
	}
}

// noContent answers a request that has nothing to return, unless it failed.
func noContent(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// seeOther leads on from a form, unless it failed.
func seeOther(w http.ResponseWriter, r *request, path string, err error) error {
	if err == nil {
		http.Redirect(w, r.Request, path, http.StatusSeeOther)
	}
	return err
}

func writeJSON(w http.ResponseWriter, status int, value any) error {
	encoded, err := json.Marshal(value)
	if err == nil {
		write(w, status, jsonType, bytes.NewReader(append(encoded, '\n')))
	}
	return err
}

// writePacked sends content that is compressed already.
func writePacked(w http.ResponseWriter, r *request, contentType string, packed []byte) (err error) {
	var body io.Reader = bytes.NewReader(packed)
	w.Header().Set("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
	} else if body, err = gzip.NewReader(body); err != nil {
		return err
	}
	write(w, http.StatusOK, contentType, body)
	return nil
}

func write(w http.ResponseWriter, status int, contentType string, body io.Reader) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = io.Copy(w, body) // a client that has left cannot be told
}
