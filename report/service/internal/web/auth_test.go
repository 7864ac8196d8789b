package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/report/internal/webtest"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

func TestWhoMayUseEachAddress(t *testing.T) {
	f := newFixture(t)
	// No such run exists, so nothing is changed, and whoever is let in gets a 400 or a 404.
	requests, tokens := addresses("none"), map[store.Scope]string{store.Read: f.read, store.Write: f.write}
	for _, scope := range []store.Scope{store.Cache, store.Triage, store.Delete} {
		tokens[scope] = f.token(scope, "")
	}
	for _, visibility := range []store.Visibility{store.Private, store.BadgeOnly, store.Public} {
		must(0, f.options.Store.SetRepo(t.Context(), "acme/ring", visibility, ""))
		for request := range requests {
			if !strings.Contains(request, "acme/ring") {
				if a := f.do(request, "", ""); visibility != store.Public && strings.Contains(a.body, "acme") {
					t.Errorf("%s names a %s repository", request, visibility)
				}
				continue
			}
			expect := func(who string, want bool, token string, headers ...string) {
				a := f.do(request, token, "", headers...)
				refused := a.StatusCode == http.StatusUnauthorized || a.StatusCode == http.StatusForbidden || strings.HasPrefix(a.Header.Get("Location"), "/signin")
				if refused == want || a.StatusCode >= 500 {
					t.Errorf("%s, %s, %s: %s", visibility, who, request, a.Status)
				}
			}
			needed := scopeFor(request)
			open := needed == store.Read && (visibility == store.Public || visibility == store.BadgeOnly && strings.HasSuffix(request, ".svg"))
			expect("nobody", open, "")
			expect("a proxy's user", open, "", "Authorization: Basic dmlzaXRvcjp3b3Jk")
			expect("a stranger", false, "dgt_made_up")
			expect("another repository", open, f.other)
			for scope, token := range tokens {
				expect(string(scope), needed == store.Read || needed == scope, token)
			}
		}
	}
}

// scopeFor says what a request should need, apart from the table of routes.
func scopeFor(request string) store.Scope {
	switch method, _, _ := strings.Cut(request, " "); {
	case method != "GET" && strings.Contains(request, "/triage"):
		return store.Triage
	case method == "DELETE" || strings.HasSuffix(request, "/delete"):
		return store.Delete
	case method == "PUT":
		return store.Cache
	case method == "POST":
		return store.Write
	}
	return store.Read
}

func TestRepositoriesAreApart(t *testing.T) { onBoth(t, testRepositoriesAreApart) }

func testRepositoriesAreApart(t *testing.T, f *fixture) {
	run := f.upload("main", 0, webtest.Sample()).ID
	if a := f.do("GET /api/v1/repos/acme/other/runs/"+run+"/result", f.other, ""); a.StatusCode != http.StatusNotFound {
		t.Errorf("a run under another repository's name: %s", a.Status)
	}
	for _, token := range []string{"", f.other} {
		private, absent := f.do("GET "+ringAPI, token, ""), f.do("GET /api/v1/repos/acme/none", token, "")
		if private.Status != absent.Status || private.body != strings.ReplaceAll(absent.body, "none", "ring") {
			t.Errorf("a private repository gives %s and an absent one %s", private.body, absent.body)
		}
	}
}

func TestSessions(t *testing.T) {
	f := newFixture(t, func(o *Options) { o.PublicURL = must(url.Parse("https://gate.example.com")) })
	signIn := func(next, token string, headers ...string) answer {
		return f.do("POST /signin?next="+url.QueryEscape(next), "", "token="+token, append(headers, "Content-Type: application/x-www-form-urlencoded")...)
	}
	header := func(a answer) string { return "Cookie: " + a.Cookies()[0].Name + "=" + a.Cookies()[0].Value }
	expect := func(what string, a answer, want int) {
		t.Helper()
		if a.StatusCode != want {
			t.Errorf("%s: %s, want %d", what, a.Status, want)
		}
	}
	first := signIn(ringPage+"/runs", f.write)
	if c := first.Cookies()[0]; c.Name != "__Host-diffgate" || !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || strings.Contains(c.Value, f.write) {
		t.Errorf("the cookie is %s", c)
	}
	if got := first.Header.Get("Location"); got != ringPage+"/runs" {
		t.Errorf("signing in leads to %s", got)
	}
	for _, next := range []string{"//example.com", `/\example.com`, "https://example.com", `/repos/../\example.com`} {
		if got := signIn(next, f.read).Header.Get("Location"); got != "/" {
			t.Errorf("next=%s leads to %s", next, got)
		}
	}
	expect("wrong token", signIn("/", "dgt_made_up"), http.StatusForbidden)
	expect("another site's form", signIn("/", f.read, "Sec-Fetch-Site: cross-site"), http.StatusForbidden)
	expect("upload by cookie", f.do("POST "+ringAPI+"/runs", "", encode(webtest.Sample()), header(first)), http.StatusForbidden)

	both := header(signIn("/", f.other, header(first)))
	expect("replaced session", f.do("GET "+ringAPI, "", "", header(first)), http.StatusUnauthorized)
	expect("first token", f.do("GET "+ringAPI, "", "", both), http.StatusOK)
	must(0, f.options.Store.RevokeToken(t.Context(), must(f.options.Store.TokenGrants(t.Context(), f.write))[0].ID))
	expect("revoked token", f.do("GET "+ringAPI, "", "", both), http.StatusForbidden)
	expect("second token", f.do("GET /api/v1/repos/acme/other", "", "", both), http.StatusOK)
	f.do("POST /signout", "", "", both)
	expect("after signing out", f.do("GET /api/v1/repos/acme/other", "", "", both), http.StatusUnauthorized)
}
