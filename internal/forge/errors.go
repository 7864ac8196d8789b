package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v60/github"
)

var (
	errRateLimited = errors.New("GitHub's rate limit was reached")
	errRedirected  = errors.New("the API redirected the request")
)

// An exhaustedError has been retried enough, also for an enclosing retry.
type exhaustedError struct{ error }

func (e exhaustedError) Unwrap() error { return e.error }

// IsDenied reports whether err says that the token lacks a permission.
func IsDenied(err error) bool { return status(err) == http.StatusForbidden }

func status(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

func isTransient(err error) bool {
	_, exhausted := errors.AsType[exhaustedError](err)
	if exhausted || errors.Is(err, errRateLimited) || errors.Is(err, errRedirected) || errors.Is(err, context.Canceled) {
		return false
	}
	_, network := errors.AsType[*url.Error](err)
	return network || status(err) >= http.StatusInternalServerError
}

// failed says what could not be done and, where the status tells, the remedy.
func failed(what string, err error) error {
	switch status(err) {
	case http.StatusUnauthorized:
		return fmt.Errorf("cannot %s: %w; the token is wrong or has expired", what, err)
	case http.StatusNotFound:
		return fmt.Errorf("cannot %s: %w; check the repository's name and that the token can read it", what, err)
	}
	return fmt.Errorf("cannot %s: %w", what, err)
}
