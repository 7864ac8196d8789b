package web

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/report/internal/webtest"
	"github.com/diffgate/diffgate/report/service/internal/pgtest"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

const (
	ringAPI  = "/api/v1/repos/acme/ring"
	ringPage = "/repos/acme/ring"
	accept   = `{"status": "accepted", "reason": "It is meant"}`
)

// must returns the value of a call that has to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A fixture is a running service with the private repositories acme/ring and acme/other.
type fixture struct {
	*httptest.Server
	t                  *testing.T
	options            Options
	write, read, other string // tokens
}

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// onBoth runs a test on each database.
func onBoth(t *testing.T, test func(*testing.T, *fixture)) {
	pgtest.Both(t, func(t *testing.T, address string) {
		if address == "" {
			test(t, newFixture(t))
		} else {
			test(t, serveStore(t, must(store.Connect(t.Context(), address))))
		}
	})
}

func newFixture(t *testing.T, edits ...func(*Options)) *fixture {
	return serveStore(t, must(store.Create(t.TempDir())), edits...)
}

func (f *fixture) token(scope store.Scope, note string) string {
	return must(f.options.Store.CreateToken(f.t.Context(), "acme/ring", scope, note))
}

func serveStore(t *testing.T, db *store.Store, edits ...func(*Options)) *fixture {
	f := &fixture{
		t: t, options: Options{Store: db, Log: slog.New(slog.DiscardHandler), SpoolDir: t.TempDir(), MaxUpload: 1 << 20, CacheSize: 1 << 20},
		write: must(db.CreateToken(t.Context(), "acme/ring", store.Write, "")),
		read:  must(db.CreateToken(t.Context(), "acme/ring", store.Read, "")),
		other: must(db.CreateToken(t.Context(), "acme/other", store.Write, "")),
	}
	for _, edit := range edits {
		edit(&f.options)
	}
	f.Server = httptest.NewServer(New(f.options))
	f.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// Without one, a body is sent at once in spite of "Expect: 100-continue".
	f.Client().Transport.(*http.Transport).ExpectContinueTimeout = time.Minute
	t.Cleanup(func() {
		f.Close()
		db.Close()
	})
	return f
}

type answer struct {
	*http.Response
	body string
}

// do sends "METHOD PATH". A header is "Name: value".
func (f *fixture) do(request, token, body string, headers ...string) answer {
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequest(method, f.URL+strings.TrimPrefix(path, f.URL), strings.NewReader(body)))
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	response := must(f.Client().Do(r))
	defer response.Body.Close()
	return answer{response, string(must(io.ReadAll(response.Body)))}
}

// get decodes what the API says to the read token.
func get[T any](f *fixture, path string) (value T) {
	f.t.Helper()
	a := f.do("GET "+path, f.read, "")
	if a.StatusCode == http.StatusTemporaryRedirect {
		return get[T](f, a.Header.Get("Location"))
	}
	if err := json.Unmarshal([]byte(a.body), &value); err != nil || a.StatusCode != http.StatusOK {
		f.t.Fatalf("%s: %s %s %v", path, a.Status, a.body, err)
	}
	return value
}

func (f *fixture) upload(branch string, pullRequest int, result *diffgate.Result) *service.Receipt {
	f.t.Helper()
	receipt, err := service.Upload(f.t.Context(), f.URL, f.write, service.Run{Repo: "acme/ring", Branch: branch, PullRequest: pullRequest}, result)
	if err != nil {
		f.t.Fatal(err)
	}
	return receipt
}

func encode(result *diffgate.Result) string {
	var encoded bytes.Buffer
	must(0, result.WriteJSON(&encoded))
	return encoded.String()
}

// seed stores three commits of main, which introduce, move and fix a leak,
// and two pushes of pull request 7. It returns the id of main's second run.
func (f *fixture) seed() string {
	at := func(n int, findings ...diffgate.Finding) *diffgate.Result {
		r := webtest.Sample()
		r.Base.Commit, r.Head.Commit, r.Head.Time = webtest.Commit(n-1), webtest.Commit(n), time.Date(2024, 3, n, 9, 0, 0, 0, time.UTC)
		r.Complete, r.Findings = true, findings
		return r
	}
	all := webtest.Sample().Findings
	bounds, unchecked, fixed, scope := all[0], all[1], all[2], all[3]
	scope.Previous = nil
	introduced, moved := fixed, fixed
	introduced.State, introduced.Path, introduced.Fingerprint = diffgate.StateNew, "ring.c", "c0"
	moved.State, moved.Previous = diffgate.StateExisting, &diffgate.Previous{Path: "ring.c", Line: 16, Fingerprint: "c0"}

	f.upload("main", 0, at(1, introduced, scope))
	second := f.upload("main", 0, at(2, moved, scope))
	f.upload("main", 0, at(3, unchecked, fixed, scope))
	f.upload("topic", 7, at(4, bounds, unchecked))
	f.upload("topic", 7, at(5, bounds))
	f.do("POST "+ringAPI+"/runs/"+second.ID+"/triage?fingerprint=d4", f.token(store.Triage, "Ada"), accept)
	return second.ID
}

// addresses returns a request for each route, about what seed stored.
func addresses(run string) map[string]route {
	values := strings.NewReplacer("{owner}", "acme", "{name}", "ring", "{run}", run, "{number}", "7", "{fingerprint}", "c3", "{$}", "",
		"{decision}", "99", "{kind}", "ac", "{hash}", strings.Repeat("a", 64))
	requests := map[string]route{}
	for _, route := range new(server).routes() {
		if route.pattern != "/" {
			requests[values.Replace(route.pattern)] = route
		}
	}
	return requests
}
