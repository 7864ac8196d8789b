package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/diffgate/diffgate/report/service/internal/store"
)

// An access says who may use a route.
type access int

const (
	anyone      access = iota
	identified         // anyone, but the handler needs the request's grants
	badgeReader        // who may read the repository's badge
	reader             // who may read the repository
	writer             // who may upload to the repository
	filler             // who may fill its shared cache
	triager            // who may triage its findings
	remover            // who may delete its runs
)

// scope returns what a token needs for an access to a repository.
func (a access) scope() store.Scope {
	return cmp.Or(map[access]store.Scope{writer: store.Write, filler: store.Cache, triager: store.Triage, remover: store.Delete}[a], store.Read)
}

// authorize fills in the request's grants and repository. Its refusals are
// the same for a private repository and for one that does not exist.
func (s *server) authorize(r *request, need access) (err error) {
	if need == anyone {
		return nil
	}
	if r.grants, err = s.grants(r); err != nil || need == identified {
		return err
	}
	name := r.PathValue("owner") + "/" + r.PathValue("name")
	repo, err := s.Store.Repo(r.Context(), name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	scope := need.scope()
	switch {
	case repo != nil && (r.grants.Allow(repo.Name, scope) ||
		repo.Visibility == store.Public && scope == store.Read ||
		repo.Visibility == store.BadgeOnly && need == badgeReader):
		r.repo = repo
		return nil
	case len(r.grants) == 0:
		return refuse(http.StatusUnauthorized, "this needs a token, sent as Authorization: Bearer TOKEN")
	}
	return refuse(http.StatusForbidden, "the token has %s scope for %s, and this needs %s scope for %.200q",
		r.grants[0].Scope, r.grants[0].Repo, scope, name)
}

func (s *server) grants(r *request) (store.Grants, error) {
	secret, ok := r.bearer()
	if !ok {
		if session := r.session(); session != "" {
			return s.Store.SessionGrants(r.Context(), session)
		}
		return nil, nil
	}
	grants, err := s.Store.TokenGrants(r.Context(), secret)
	if err == nil && len(grants) == 0 {
		err = refuse(http.StatusUnauthorized, "the bearer token is unknown or revoked: make one with diffgate-server token create")
	}
	return grants, err
}

// cookie returns a session's cookie, or one that ends it if session is empty.
func (r *request) cookie(session string) *http.Cookie {
	cookie := &http.Cookie{
		Name: "diffgate", Value: session, Path: "/", MaxAge: int(store.SessionLifetime.Seconds()),
		HttpOnly: true, Secure: r.secure(),
		SameSite: http.SameSiteLaxMode, // links from a pull request must arrive signed in
	}
	if r.secure() {
		cookie.Name = "__Host-diffgate"
	}
	if session == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

func (r *request) session() string {
	cookie, err := r.Cookie(r.cookie("").Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

type signInView struct {
	view
	Refused bool // the token was not known
	Another bool // the browser is signed in, but not for what it asked for

	Mismatch string // why its tokens do not open what it asked for
}

func (s *server) signInPage(w http.ResponseWriter, r *request) error {
	return render(w, http.StatusOK, "signin.html", signInView{view: newView(r, "Sign in"), Another: len(r.grants) > 0, Mismatch: mismatch(r)})
}

// mismatch explains why a browser that is signed in is asked to sign in. It
// repeats the address, and does not say whether there is such a repository.
func mismatch(r *request) string {
	next, err := url.Parse(localPath(r.param("next")))
	if err != nil || len(r.grants) == 0 {
		return ""
	}
	names := strings.Split(next.Path, "/") // "", "repos", owner, name
	if len(names) < 4 {
		return ""
	}
	wanted := names[2] + "/" + names[3]
	if r.grants.Allow(wanted, store.Read) {
		return fmt.Sprintf("You can read %s. To triage takes a token with triage scope, and to delete one with delete scope.", wanted)
	}
	var held []string
	for _, token := range r.grants {
		held = append(held, token.Repo)
	}
	slices.Sort(held)
	return fmt.Sprintf("You are signed in for %s, and this page needs a token of %.200s.", strings.Join(slices.Compact(held), ", "), wanted)
}

func (s *server) signIn(w http.ResponseWriter, r *request) error {
	r.Body = http.MaxBytesReader(w, r.Body, 4096)
	grants, err := s.Store.TokenGrants(r.Context(), strings.TrimSpace(r.PostFormValue("token")))
	if err != nil {
		return err
	}
	if len(grants) == 0 {
		return render(w, http.StatusForbidden, "signin.html", signInView{view: newView(r, "Sign in"), Refused: true})
	}
	session, err := s.Store.SignIn(r.Context(), grants[0], r.session())
	if err != nil {
		return err
	}
	http.SetCookie(w, r.cookie(session))
	http.Redirect(w, r.Request, localPath(r.param("next")), http.StatusSeeOther)
	return nil
}

// localPath returns address if a browser would stay on this site with it, else "/".
func localPath(address string) string {
	misread := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if !strings.HasPrefix(address, "/repos/") || strings.ContainsFunc(address, misread) {
		return "/"
	}
	return address
}

func (s *server) signOut(w http.ResponseWriter, r *request) error {
	if err := s.Store.SignOut(r.Context(), r.session()); err != nil {
		return err
	}
	http.SetCookie(w, r.cookie(""))
	http.Redirect(w, r.Request, "/", http.StatusSeeOther)
	return nil
}
