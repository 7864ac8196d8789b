// Package service sends results to diffgate-server.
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
	run.Repo = cmp.Or(run.Repo, repoOf(result.Repository))
	address, err := endpoint(server, run)
	if err != nil {
		return nil, err
	}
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

func endpoint(server string, run Run) (*url.URL, error) {
	u, err := url.Parse(server)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("the server's address %q is not of the form https://HOST[:PORT]", server)
	}
	if run.Repo == "" {
		return nil, errors.New("the result names no repository: pass --repo OWNER/NAME")
	}
	owner, name, _ := strings.Cut(run.Repo, "/")
	if strings.Trim(owner, ".") == "" || strings.Trim(name, ".") == "" || strings.Contains(name, "/") {
		return nil, fmt.Errorf("the repository %q is not of the form OWNER/NAME", run.Repo)
	}
	query := url.Values{}
	if run.Branch != "" {
		query.Set("branch", run.Branch)
	}
	if run.PullRequest != 0 {
		query.Set("pull_request", strconv.Itoa(run.PullRequest))
	}
	u = u.JoinPath("api/v1/repos", url.PathEscape(owner), url.PathEscape(name), "runs")
	u.RawQuery = query.Encode()
	return u, nil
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
	reason := cmp.Or(answer.Error, "the answer is not diffgate-server's: check the server's address")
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
