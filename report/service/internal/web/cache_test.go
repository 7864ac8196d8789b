package web

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

func TestOnlyACacheTokenFills(t *testing.T) { onBoth(t, testOnlyACacheTokenFills) }

func testOnlyACacheTokenFills(t *testing.T, f *fixture) {
	// machine is a run with an empty folder, which stores its name unless it finds another.
	machine := func(name, repo, token string) string {
		c := cache.Open(t.TempDir())
		must(0, c.Share(t.Context(), f.URL+"/cache/"+repo, token))
		value := must(cache.Table[string]("answers").Memo(c, "key", func() (string, error) { return name, nil }))
		return value + c.Finish()
	}
	filler := f.token(store.Cache, "")
	for _, c := range []struct{ name, repo, token, want string }{
		{"reader", "acme/ring", f.read, "reader"},
		{"uploader", "acme/ring", f.write, "uploader"},
		{"main", "acme/ring", filler, "main"},
		{"laptop", "acme/ring", f.read, "main"},
		{"neighbour", "acme/other", f.other, "neighbour"},
	} {
		if got := machine(c.name, c.repo, c.token); got != c.want {
			t.Errorf("%s got %q, want %q", c.name, got, c.want)
		}
	}
	if got := machine("stranger", "acme/ring", f.other); !strings.HasPrefix(got, "strangerthe shared cache") || !strings.Contains(got, "DIFFGATE_TOKEN") {
		t.Errorf("another repository's token got %q", got)
	}
}

func TestCacheProtocol(t *testing.T) {
	f := newFixture(t)
	token, hash := f.token(store.Cache, ""), fmt.Sprintf("%x", sha256.Sum256([]byte("value")))
	for _, c := range []struct {
		method, path, body string
		status             int
	}{
		{"GET", "ac/" + hash, "", 404},
		{"PUT", "ac/" + hash, "anything", 200},
		{"HEAD", "ac/" + hash, "", 200},
		{"PUT", "cas/" + hash, "anything", 400},
		{"PUT", "cas/" + hash, "value", 200},
		{"PUT", "ac/" + hash[1:], "", 400},
		{"PUT", "ac/" + hash, strings.Repeat("x", 1<<19+1), 413},
	} {
		if a := f.do(c.method+" /cache/acme/ring/"+c.path, token, c.body, "Expect: 100-continue"); a.StatusCode != c.status {
			t.Errorf("%s %s: %s %s", c.method, c.path, a.Status, a.body)
		}
	}
	if a := f.do("GET /cache/acme/ring/ac/"+hash, f.read, ""); a.body != "anything" {
		t.Errorf("the entry is %q", a.body)
	}
}
