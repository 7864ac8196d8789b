package service

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
)

// The service's own tests upload through this client. These cover what lies
// between the two, and what the client refuses by itself.
func TestUpload(t *testing.T) {
	firstPause = 0
	const receipt = `{"id": "1", "url": "https://example.com/1"}`
	type answer struct {
		status       int
		header, body string
	}
	for name, c := range map[string]struct {
		answers []answer
		want    string // in the error
	}{
		"passing failures": {[]answer{{502, "", "<html>"}, {429, "", ""}, {201, "", receipt}}, ""},
		"lasting failure":  {[]answer{{500, "", ""}, {500, "", ""}, {500, "", ""}, {503, "", ""}}, "503"},
		"long wait":        {[]answer{{429, "Retry-After: 3600", `{"error": "too often"}`}}, "too often"},
		"refusal":          {[]answer{{403, "", `{"error": "wrong scope"}`}}, "403 Forbidden: wrong scope"},
		"another server":   {[]answer{{200, "", "<html>Welcome"}}, "not diffgate-server's"},
		"redirect":         {[]answer{{302, "Location: /login", ""}}, `redirects to "/login"`},
	} {
		t.Run(name, func(t *testing.T) {
			answers := make(chan answer, len(c.answers))
			for _, a := range c.answers {
				answers <- a
			}
			close(answers)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				a, ok := <-answers
				if got := r.URL.String(); !ok || got != "/api/v1/repos/acme/ring/runs?branch=a%26b&pull_request=7" {
					t.Errorf("unexpected request for %s", got)
					return
				}
				if key, value, ok := strings.Cut(a.header, ": "); ok {
					w.Header().Set(key, value)
				}
				w.WriteHeader(a.status)
				fmt.Fprint(w, a.body)
			}))
			defer server.Close()
			got, err := Upload(t.Context(), server.URL+"/", "token\n", Run{Branch: "a&b", PullRequest: 7},
				&diffgate.Result{Repository: "https://github.com/acme/ring"})
			switch {
			case len(answers) > 0:
				t.Errorf("gave up early: %v", err)
			case c.want == "" && (err != nil || !got.Created || got.URL != "https://example.com/1"):
				t.Errorf("got %+v, %v", got, err)
			case c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)):
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}

func TestUploadRefusesBeforeSending(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	defer server.Close()
	for _, c := range []struct{ server, token, repo, want string }{
		{server.URL, " ", "a/b", "DIFFGATE_TOKEN"},
		{server.URL, "token", "", "--repo"},
		{server.URL, "token", "a/..", "OWNER/NAME"},
		{server.URL, "token", "a/b/c", "OWNER/NAME"},
		{strings.TrimPrefix(server.URL, "http://"), "token", "a/b", "https://HOST"},
	} {
		_, err := Upload(t.Context(), c.server, c.token, Run{Repo: c.repo}, &diffgate.Result{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
