package cache

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// connections is the number of requests that may be under way at once.
const connections = 64

// A remote speaks Bazel's HTTP cache protocol: GET and PUT of ADDRESS/ac/HASH.
// After a failure it sends nothing more, and every entry is absent.
type remote struct {
	address  *url.URL
	token    string
	client   *http.Client
	patience *patience

	ctx     context.Context
	giveUp  context.CancelCauseFunc
	slots   chan struct{}
	damaged atomic.Bool
}

var errReadOnly = errors.New("the token does not fill the cache")

func newRemote(ctx context.Context, address, token string) (*remote, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The address is not quoted, since it may hold a password.
		return nil, errors.New("the shared cache's address (--cache-url) is not of the form https://HOST[:PORT]/PATH")
	}
	r := &remote{address: u, token: strings.TrimSpace(token), slots: make(chan struct{}, connections)}
	r.ctx, r.giveUp = context.WithCancelCause(ctx)
	r.patience = newPatience(func() { r.giveUp(errors.New("is too slow and was given up")) })
	r.client = &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: connections},
		// A redirect would turn a PUT into a GET, whose success stores nothing.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return r, nil
}

func (r *remote) host() string { return r.address.Host }

func (r *remote) close() {
	r.giveUp(nil)
	r.client.CloseIdleConnections()
}

// failure says what is wrong with the cache, in words that follow its name.
func (r *remote) failure() error {
	if err := context.Cause(r.ctx); err != nil || !r.damaged.Load() {
		return err
	}
	return errDamaged
}

func (r *remote) get(n name) ([]byte, error) {
	status, sealed, err := r.exchange(http.MethodGet, n, nil)
	switch {
	case err != nil:
		return nil, err
	case status == http.StatusNotFound || status == http.StatusNoContent:
		return nil, errAbsent
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, r.fail(fmt.Errorf("refused to be read (%d): set DIFFGATE_TOKEN to a token of this repository", status))
	case status != http.StatusOK:
		return nil, r.fail(unexpected(status))
	}
	value, err := unseal(n, sealed)
	if err != nil {
		r.damaged.Store(true)
	}
	return value, err
}

func (r *remote) put(n name, value []byte) error {
	if len(value) > MaxEntry {
		return errAbsent
	}
	status, _, err := r.exchange(http.MethodPut, n, seal(n, value))
	switch {
	case err != nil || status/100 == 2:
		return err
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented:
		return errReadOnly
	case status == http.StatusRequestEntityTooLarge:
		return errAbsent
	}
	return r.fail(unexpected(status))
}

func unexpected(status int) error {
	return fmt.Errorf("answered %d %s and was given up: check --cache-url", status, http.StatusText(status))
}

func (r *remote) fail(err error) error {
	r.giveUp(err)
	return err
}

func (r *remote) exchange(method string, n name, body []byte) (status int, answer []byte, err error) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	if err := r.ctx.Err(); err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(r.ctx, method, r.address.JoinPath("ac", string(n)).String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, r.fail(err)
	}
	if r.token != "" && r.address.User == nil {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	defer r.patience.wait()()
	r.patience.grantFor(int64(len(body)))
	response, err := r.client.Do(request)
	if err == nil {
		defer response.Body.Close()
		r.patience.grantFor(min(response.ContentLength, MaxEntry))
		answer, err = io.ReadAll(io.LimitReader(response.Body, 2*MaxEntry))
	}
	if err != nil {
		// Unwrapping drops the address, which may hold a secret.
		return 0, nil, r.fail(fmt.Errorf("could not be reached (%w)", cmp.Or(errors.Unwrap(err), err)))
	}
	worth := perMiss
	if response.StatusCode/100 == 2 {
		worth = perEntry
	}
	r.patience.refund(worth)
	return response.StatusCode, answer, nil
}
