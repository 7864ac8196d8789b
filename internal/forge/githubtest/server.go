// Package githubtest is a local stand-in for the part of GitHub's API that
// diffgate calls. It refuses what GitHub is documented to refuse.
package githubtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
)

// The one repository, pull request and token that the stand-in knows.
const (
	Repository = "example/shop"
	Pull       = 7
	Token      = "stand-in-token"
)

// A Server serves under /api/v3, as Enterprise Server does. Its fields may be
// used between requests.
type Server struct {
	URL string // for GITHUB_API_URL

	User     User   // who the token stands for
	ReadOnly bool   // the token is a fork's
	Head     string // the pull request's commit
	HeadRepo string
	Files    []File

	// TooLarge names files that take no comments, though their patch is served.
	TooLarge []string

	// SARIFErrors makes the processing of uploads fail.
	SARIFErrors []string

	// Fault, if set, handles each request and may pass it on to next.
	Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

	Requests       []Request
	CheckRuns      []*CheckRun
	Comments       []*Comment
	ReviewComments []*Comment
	Uploads        []*Upload

	mu     sync.Mutex
	lastID int
}

// A Request is one that the server received.
type Request struct {
	Method, URL string
	Body        []byte
}

// A User is the author of a comment.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// New starts a server that ends with the test.
func New(t testing.TB) *Server {
	s := &Server{User: User{Login: "github-actions[bot]", Type: "Bot"}, HeadRepo: Repository}
	mux := http.NewServeMux()
	repo, pull := "/repos/"+Repository, strconv.Itoa(Pull)
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) reply{
		"GET /user":                                      s.getUser,
		"POST " + repo + "/check-runs":                   s.createCheckRun,
		"GET " + repo + "/check-runs/{id}":               s.getCheckRun,
		"PATCH " + repo + "/check-runs/{id}":             s.updateCheckRun,
		"GET " + repo + "/issues/" + pull + "/comments":  list(&s.Comments),
		"POST " + repo + "/issues/" + pull + "/comments": s.createComment,
		"PATCH " + repo + "/issues/comments/{id}":        edit(&s.Comments),
		"GET " + repo + "/pulls":                         s.listPulls,
		"GET " + repo + "/pulls/" + pull:                 s.getPull,
		"GET " + repo + "/pulls/" + pull + "/files":      list(&s.Files),
		"GET " + repo + "/pulls/" + pull + "/comments":   list(&s.ReviewComments),
		"POST " + repo + "/pulls/" + pull + "/reviews":   s.createReview,
		"PATCH " + repo + "/pulls/comments/{id}":         edit(&s.ReviewComments),
		"DELETE " + repo + "/pulls/comments/{id}":        remove(&s.ReviewComments),
		"DELETE " + repo + "/issues/comments/{id}":       remove(&s.Comments),
		"POST " + repo + "/code-scanning/sarifs":         s.createUpload,
		"GET " + repo + "/code-scanning/sarifs/{id}":     s.getUpload,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != "Bearer "+Token:
				refusal(http.StatusUnauthorized, "Bad credentials").write(w)
			case s.ReadOnly && r.Method != http.MethodGet:
				notAccessible.write(w)
			default:
				handle(w, r).write(w)
			}
		})
	}
	api := http.StripPrefix("/api/v3", mux)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.Requests = append(s.Requests, Request{r.Method, r.URL.String(), body})
		if s.Fault != nil {
			s.Fault(w, r, api)
		} else {
			api.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v3"
	return s
}

// Meanwhile lets other requests in while a Fault holds one back.
func (s *Server) Meanwhile(do func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	do()
}

// Sync orders the test's use of the fields with another process's requests.
func (s *Server) Sync() {
	s.mu.Lock()
	defer s.mu.Unlock()
}

// Writes counts the requests that were not reads.
func (s *Server) Writes() int {
	n := 0
	for _, request := range s.Requests {
		if request.Method != http.MethodGet {
			n++
		}
	}
	return n
}

type reply struct {
	status int
	body   any
}

var (
	notAccessible = refusal(http.StatusForbidden, "Resource not accessible by integration")
	notFound      = refusal(http.StatusNotFound, "Not Found")
)

func refusal(status int, message string) reply {
	return reply{status, map[string]string{"message": message}}
}

func invalid(message string) reply { return refusal(http.StatusUnprocessableEntity, message) }

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body)
}

func decode(r *http.Request, into any) bool { return json.NewDecoder(r.Body).Decode(into) == nil }

// list serves a list page by page.
func list[T any](items *[]T) func(http.ResponseWriter, *http.Request) reply {
	return func(w http.ResponseWriter, r *http.Request) reply {
		size, err := strconv.Atoi(r.FormValue("per_page"))
		if err != nil {
			size = 30
		}
		size = min(size, 100)
		page, _ := strconv.Atoi(r.FormValue("page"))
		page = max(page, 1)
		if page*size < len(*items) {
			w.Header().Set("Link", fmt.Sprintf(`<http://%s/api/v3%s?per_page=%d&page=%d>; rel="next"`, r.Host, r.URL.Path, size, page+1))
		}
		return reply{http.StatusOK, append([]T{}, (*items)[min((page-1)*size, len(*items)):min(page*size, len(*items))]...)}
	}
}

// numbered returns the item that the request's path names, counting from 1.
func numbered[T any](items []*T, r *http.Request) *T {
	if id, err := strconv.Atoi(r.PathValue("id")); err == nil && id >= 1 && id <= len(items) {
		return items[id-1]
	}
	return nil
}

func (s *Server) getUser(http.ResponseWriter, *http.Request) reply {
	if s.User.Type == "Bot" {
		return notAccessible
	}
	return reply{http.StatusOK, s.User}
}
