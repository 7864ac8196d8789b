// Package service is the client of diffgate-server: it sends results, and
// applies the service's triage to them.
package service

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

// A Run says where a result belongs.
type Run struct {
	Repo        string // OWNER/NAME; if empty, that of the result's origin remote
	Branch      string // if empty, the result's head ref
	PullRequest int    // 0 if there is none
	Name        string // of the job, among those of a matrix

	Commit    string   // the one that was pushed, if the result's head is its test merge
	Ancestors []string // the commit's first parents, the nearest first
	Push      Push
}

// query returns the parameters of an upload.
func (run *Run) query() url.Values {
	query := url.Values{}
	for name, value := range map[string]string{
		"branch": run.Branch, "name": run.Name, "commit": run.Commit, "ancestors": strings.Join(run.Ancestors, ","),
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	for name, value := range map[string]int64{"pull_request": int64(run.PullRequest), "job": run.Push.Job, "attempt": run.Push.Attempt} {
		if value != 0 {
			query.Set(name, strconv.FormatInt(value, 10))
		}
	}
	if !run.Push.Time.IsZero() {
		query.Set("pushed_at", run.Push.Time.UTC().Format(time.RFC3339Nano))
	}
	return query
}

// A Receipt is the service's word that it has stored a run.
type Receipt struct {
	ID      string `json:"id"`
	URL     string `json:"url"` // the run's stable address
	Created bool   `json:"-"`   // false if the service had it already
}

const (
	attempts     = 4
	longestPause = time.Minute

	notOurAnswer = "the answer is not diffgate-server's: check the server's address"
)

// firstPause is the time before the second attempt. Tests shorten it.
var firstPause = 500 * time.Millisecond

var client = &http.Client{
	Timeout: 5 * time.Minute,
	// A redirect would turn the POST into a GET, whose success stores nothing.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Upload sends a result. It tries again after a failure that may pass, which
// is safe because the service stores equal uploads once.
func Upload(ctx context.Context, server, token string, run Run, result *diffgate.Result) (*Receipt, error) {
	if token = strings.TrimSpace(token); token == "" {
		return nil, errors.New("no token for the report service: set DIFFGATE_TOKEN to one from diffgate-server token create --scope write")
	}
	address, err := repoAddress(server, cmp.Or(run.Repo, repoOf(result.Repository)))
	if err != nil {
		return nil, err
	}
	address = address.JoinPath("runs")
	address.RawQuery = run.query().Encode()
	var body bytes.Buffer
	packer := gzip.NewWriter(&body)
	if err := errors.Join(json.NewEncoder(packer).Encode(result), packer.Close()); err != nil {
		return nil, err
	}
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 2*pause {
		receipt, err := post(ctx, address, token, body.Bytes())
		if err == nil {
			return receipt, nil
		}
		passing, ok := errors.AsType[*passingError](err)
		if !ok || attempt == attempts || passing.wait > longestPause {
			return nil, fmt.Errorf("upload to %s: %w", address.Host, err)
		}
		select {
		case <-time.After(max(pause, passing.wait)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// repoOf returns the last two names in a repository's web address.
func repoOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	names := strings.Split(strings.Trim(strings.TrimSuffix(u.Path, ".git"), "/"), "/")
	if len(names) < 2 {
		return ""
	}
	return strings.Join(names[len(names)-2:], "/")
}

// CacheToken returns the token to show to a shared cache. The service's own
// token goes only to an address of the service's form, not to any store.
func CacheToken(address, cacheToken, serviceToken string) string {
	if u, err := url.Parse(address); cacheToken == "" && err == nil {
		if names := strings.Split(strings.Trim(u.Path, "/"), "/"); len(names) >= 3 && names[len(names)-3] == "cache" {
			return serviceToken
		}
	}
	return cacheToken
}

// CheckServer returns an error if server cannot be the service's address.
func CheckServer(server string) error {
	if u, err := url.Parse(server); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("the server's address %q is not of the form https://HOST[:PORT]", server)
	}
	return nil
}

// repoAddress returns the address of a repository in the API.
func repoAddress(server, repo string) (*url.URL, error) {
	if err := CheckServer(server); err != nil {
		return nil, err
	}
	if repo == "" {
		return nil, errors.New("the result names no repository: pass --repo OWNER/NAME")
	}
	owner, name, _ := strings.Cut(repo, "/")
	if strings.Trim(owner, ".") == "" || strings.Trim(name, ".") == "" || strings.Contains(name, "/") {
		return nil, fmt.Errorf("the repository %q is not of the form OWNER/NAME", repo)
	}
	u, _ := url.Parse(server) // checked above
	return u.JoinPath("api/v1/repos", url.PathEscape(owner), url.PathEscape(name)), nil
}

// A passingError is a failure that a later attempt may not meet.
type passingError struct {
	error
	wait time.Duration // as long as the service asked for
}

func post(ctx context.Context, address *url.URL, token string, body []byte) (*Receipt, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Content-Encoding", "gzip")
	// Otherwise an early refusal of a long body would arrive as a broken pipe.
	request.Header.Set("Expect", "100-continue")
	response, err := client.Do(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, fmt.Errorf("%w: add its authority to the system's certificates", errors.Unwrap(err))
	} else if err != nil {
		return nil, &passingError{error: errors.Unwrap(err)}
	}
	defer response.Body.Close()

	var answer struct {
		Receipt
		Error string `json:"error"`
	}
	// An answer that is not the service's leaves the fields empty.
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer)
	status := response.StatusCode
	if (status == http.StatusOK || status == http.StatusCreated) && answer.ID != "" && answer.URL != "" {
		answer.Created = status == http.StatusCreated
		return &answer.Receipt, nil
	}
	reason := cmp.Or(answer.Error, notOurAnswer)
	if location := response.Header.Get("Location"); location != "" {
		reason = fmt.Sprintf("it redirects to %q: give the server's final address", location)
	}
	err = fmt.Errorf("%s: %s", response.Status, reason)
	if status == http.StatusTooManyRequests || status >= 500 {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, &passingError{err, time.Duration(seconds) * time.Second}
	}
	return nil, err
}
