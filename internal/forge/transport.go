package forge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	requestTimeout = 2 * time.Minute
	maxResponse    = 64 << 20
	maxRedirects   = 5

	// maxWait bounds a client's waiting for rate limits, in all.
	maxWait = 5 * time.Minute
)

// A transport adds the token and waits out rate limits. GitHub does nothing
// for a request that it limits, so any such request can be sent again.
type transport struct {
	token  string
	sleep  func(context.Context, time.Duration) error
	waited time.Duration
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	for attempt := 1; ; attempt++ {
		response, body, err := t.send(request)
		if err != nil {
			return nil, err
		}
		wait, limited := rateLimitWait(response, body, attempt)
		if !limited {
			// Seeing none remain, the library would refuse later calls by itself.
			response.Header.Del("X-RateLimit-Remaining")
			response.Header.Del("X-RateLimit-Reset")
			response.Body = io.NopCloser(bytes.NewReader(body))
			return response, nil
		}
		if attempt == attempts || t.waited+wait > maxWait {
			return nil, fmt.Errorf("%w: run the job again in %s", errRateLimited, wait.Round(time.Second))
		}
		t.waited += wait
		if err := t.sleep(request.Context(), wait); err != nil {
			return nil, err
		}
	}
}

// send returns a response whose body has been read and cleared of the token,
// which a proxy's error page may echo.
func (t *transport) send(original *http.Request) (response *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeout(original.Context(), requestTimeout)
	defer cancel()
	request := original.Clone(ctx)
	request.Header.Set("Authorization", "Bearer "+t.token)
	if original.GetBody != nil {
		if request.Body, err = original.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if response, err = http.DefaultTransport.RoundTrip(request); err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if response.StatusCode >= http.StatusBadRequest {
		body = bytes.ReplaceAll(body, []byte(t.token), []byte("***"))
	}
	return response, body, err
}

// rateLimitWait returns how long GitHub asks to wait, if it limited the request.
func rateLimitWait(response *http.Response, body []byte, attempt int) (wait time.Duration, limited bool) {
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	header := response.Header
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(max(seconds, 0)) * time.Second, true
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 40); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		return min(max(time.Unix(reset, 0).Sub(now), 0), 24*time.Hour) + time.Second, true
	}
	limited = response.StatusCode == http.StatusTooManyRequests || bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
	return time.Minute << (attempt - 1), limited
}

// checkRedirect keeps the token on its host, and keeps a write from turning
// into a read that seems to succeed.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch first := via[0]; {
	case next.URL.Host != first.URL.Host || next.URL.Scheme != first.URL.Scheme:
		return fmt.Errorf("%w to another host, %s, which does not get the token: check GITHUB_API_URL", errRedirected, next.URL.Host)
	case next.Method != first.Method:
		return fmt.Errorf("%w: if the repository was renamed, use its new name", errRedirected)
	case len(via) > maxRedirects:
		return fmt.Errorf("%w more than %d times", errRedirected, maxRedirects)
	}
	return nil
}
