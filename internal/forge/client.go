// Package forge publishes results through GitHub's REST API: as a check run,
// as comments on a pull request, and to code scanning.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/internal/cienv"
)

const (
	publicAPI = "https://api.github.com"
	pageSize  = 100
	maxPages  = 100
	attempts  = 4
)

// A Client calls the API for one repository.
type Client struct {
	api         *gh.Client
	owner, repo string
	sleep       func(context.Context, time.Duration) error
	login       *string // of the token's user, once asked for
}

// NewClient returns a client for a repository, given as OWNER/NAME. An empty
// apiURL stands for github.com.
func NewClient(apiURL, repository, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(apiURL, publicAPI), "/") + "/")
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fmt.Errorf("GITHUB_API_URL is %q, not an address such as https://HOST/api/v3", apiURL)
	}
	owner, repo, _ := strings.Cut(repository, "/")
	if !isName(owner) || !isName(repo) {
		return nil, fmt.Errorf("the repository is %q, not OWNER/NAME: pass --repo", repository)
	}
	if token == "" {
		return nil, errors.New("no token for GitHub: set GITHUB_TOKEN")
	}
	c := &Client{owner: owner, repo: repo, sleep: sleep}
	c.api = gh.NewClient(&http.Client{
		Transport: &transport{
			token: token,
			sleep: func(ctx context.Context, d time.Duration) error { return c.sleep(ctx, d) },
		},
		CheckRedirect: checkRedirect,
	})
	c.api.BaseURL, c.api.UserAgent = base, "diffgate"
	return c, nil
}

// ClientOf returns a client for a job's repository.
func ClientOf(job *cienv.GitHub) (*Client, error) {
	return NewClient(job.APIURL, job.Repository, job.Token)
}

func isName(name string) bool {
	return name != "" && name != "." && name != ".." && url.PathEscape(name) == name
}

// call sends a request for which the library has no method that serves.
func (c *Client) call(ctx context.Context, method, path string, body, answer any) error {
	request, err := c.api.NewRequest(method, "repos/"+c.owner+"/"+c.repo+"/"+path, body)
	if err == nil {
		_, err = c.api.Do(ctx, request, answer)
	}
	return err
}

// retry repeats an operation that met a fault of the server or the network.
// The failed attempt may have taken effect, so an operation that creates
// something must first look whether it is there.
func (c *Client) retry(ctx context.Context, operation func() error) error {
	for attempt := 1; ; attempt++ {
		err := operation()
		if err == nil || !isTransient(err) {
			return err
		}
		if attempt == attempts {
			return exhaustedError{err}
		}
		if err := c.sleep(ctx, time.Second<<(attempt-1)); err != nil {
			return err
		}
	}
}

// pages yields the pages of a list, and at most one error.
func pages[T any](ctx context.Context, c *Client, list func(gh.ListOptions) ([]T, *gh.Response, error)) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		options := gh.ListOptions{PerPage: pageSize}
		for range maxPages {
			var items []T
			var response *gh.Response
			err := c.retry(ctx, func() (err error) {
				items, response, err = list(options)
				return err
			})
			if !yield(items, err) || err != nil || response.NextPage == 0 {
				return
			}
			options.Page = response.NextPage
		}
		yield(nil, fmt.Errorf("the list has more than %d entries", maxPages*pageSize))
	}
}

// wrote reports whether a comment's author is this token's app or user, so
// that nobody else can plant a marker. An app's token cannot ask for its own
// name, so any app counts.
func (c *Client) wrote(ctx context.Context, author *gh.User) (bool, error) {
	if author.GetType() == "Bot" {
		return true, nil
	}
	if c.login == nil {
		user, _, err := c.api.Users.Get(ctx, "")
		if err != nil && !IsDenied(err) {
			return false, err
		}
		c.login = new(user.GetLogin())
	}
	return *c.login != "" && *c.login == author.GetLogin(), nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
