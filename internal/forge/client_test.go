package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/internal/forge/githubtest"
)

var headCommit = strings.Repeat("c", 40)

// A fixture is a client of a stand-in that notes its waits instead of sleeping.
type fixture struct {
	*githubtest.Server
	client *Client
	waits  []time.Duration
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{Server: githubtest.New(t)}
	f.Head = headCommit
	var err error
	if f.client, err = NewClient(f.URL, githubtest.Repository, githubtest.Token); err != nil {
		t.Fatal(err)
	}
	f.client.sleep = func(_ context.Context, d time.Duration) error {
		f.waits = append(f.waits, d)
		return nil
	}
	return f
}

// refuse answers the next n requests with a status, a message and headers.
func (f *fixture) refuse(n, status int, message string, headers ...string) {
	f.Fault = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if n--; n < 0 {
			next.ServeHTTP(w, r)
			return
		}
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"message": %q}`, message)
	}
}

func TestWaiting(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	spentUntil := func(d time.Duration) []string {
		return []string{"Date", now.Format(http.TimeFormat), "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", strconv.FormatInt(now.Add(d).Unix(), 10)}
	}
	const s = time.Second
	for _, test := range []struct {
		name          string
		times, status int
		message       string
		headers       []string
		waits         []time.Duration
		wantErr       string
	}{
		{"primary limit", 1, 403, "API rate limit exceeded", spentUntil(40 * s), []time.Duration{41 * s}, ""},
		{"primary limit as 429", 1, 429, "", spentUntil(9 * s), []time.Duration{10 * s}, ""},
		{"secondary limit", 2, 403, "slow down", []string{"Retry-After", "7"}, []time.Duration{7 * s, 7 * s}, ""},
		{"secondary limit without a header", 2, 403, "You have exceeded a secondary rate limit", nil, []time.Duration{60 * s, 120 * s}, ""},
		{"distant reset", 1, 403, "", spentUntil(time.Hour), nil, "run the job again in 1h"},
		{"endless limit", 99, 429, "", []string{"Retry-After", "1"}, []time.Duration{s, s, s}, "rate limit"},
		{"passing fault", 2, 502, "", nil, []time.Duration{s, 2 * s}, ""},
		{"endless fault", 99, 503, "unicorn", nil, []time.Duration{s, 2 * s, 4 * s}, "unicorn"},
		{"missing permission", 99, 403, "Resource not accessible by integration", nil, nil, "not accessible"},
		{"wrong token, echoed", 99, 401, "Bad credentials " + githubtest.Token, nil, nil, "Bad credentials *** "},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t)
			f.refuse(test.times, test.status, test.message, test.headers...)
			err := f.client.PublishComment(t.Context(), githubtest.Pull, reportOf(finding("a.c", 1)))
			if test.wantErr == "" && (err != nil || len(f.Comments) != 1) || !strings.Contains(fmt.Sprint(err), test.wantErr) {
				t.Errorf("got error %v and %d comments, want error %q", err, len(f.Comments), test.wantErr)
			}
			if IsDenied(err) != (test.name == "missing permission") {
				t.Errorf("IsDenied(%v) = %v", err, IsDenied(err))
			}
			if diff := cmp.Diff(test.waits, f.waits); diff != "" {
				t.Errorf("waits (-want +got):\n%s", diff)
			}
		})
	}
}

func TestLimitedWriteIsSentAgainWhole(t *testing.T) {
	f := newFixture(t)
	f.refuse(1, 429, "", "Retry-After", "1")
	if err := f.client.PublishCheck(t.Context(), reportOf(finding("a.c", 1))); err != nil || len(f.CheckRuns) != 1 {
		t.Fatalf("got error %v and %d check runs", err, len(f.CheckRuns))
	}
}

func TestRedirects(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a request reached the other host")
	}))
	defer elsewhere.Close()
	for name, test := range map[string]struct {
		status int
		host   string
		ok     bool
	}{
		"to another host":       {307, elsewhere.URL, false},
		"that drops the method": {301, "", false},
		"on the same host":      {307, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.refuse(1, test.status, "", "Location", test.host+"/api/v3/repos/example/shop/check-runs")
			err := f.client.PublishCheck(t.Context(), reportOf())
			if test.ok && err != nil || !test.ok && !errors.Is(err, errRedirected) {
				t.Errorf("got error %v", err)
			}
		})
	}
}

func TestNewClientRefuses(t *testing.T) {
	for want, args := range map[string][3]string{
		"GITHUB_API_URL": {"ghe.example", "a/b", "t"},
		"OWNER/NAME":     {"", "a/b/../c", "t"},
		"GITHUB_TOKEN":   {"", "a/b", ""},
	} {
		if _, err := NewClient(args[0], args[1], args[2]); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("NewClient%q: got %v, want a word on %s", args, err, want)
		}
	}
}
