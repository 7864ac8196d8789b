package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Targets are the places where findings appear.
type Targets struct{ Annotations, Check, Comment, Review bool }

// ParseTargets reads a list such as "check,comment". An empty one means all.
func ParseTargets(list string) (Targets, error) {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(names) == 0 {
		return Targets{true, true, true, true}, nil
	}
	var t Targets
	fields := map[string]*bool{"annotations": &t.Annotations, "check": &t.Check, "comment": &t.Comment, "review": &t.Review, "none": new(bool)}
	for _, name := range names {
		if fields[name] == nil {
			return t, fmt.Errorf("cannot publish to %q: choose from annotations, check, comment and review, or none", name)
		}
		*fields[name] = true
	}
	return t, nil
}

// Published says what came of [Client.Publish].
type Published struct {
	CheckRun bool     // it was written with all its annotations
	Lacking  []string // permissions that the token turned out not to have
}

// Publish writes a report to the targets of the API; to the comments only if
// pull is not 0. One target's failure does not keep the others from being tried.
func (c *Client) Publish(ctx context.Context, report *Report, pull int, targets Targets) (published Published, _ error) {
	var failures []error
	try := func(wanted bool, permission string, publish func() error) (done bool) {
		if !wanted || slices.Contains(published.Lacking, permission) || slices.ContainsFunc(failures, failsEveryRequest) {
			return false
		}
		err := publish()
		if IsDenied(err) {
			published.Lacking = append(published.Lacking, permission)
		} else if err != nil {
			failures = append(failures, err)
		}
		return err == nil
	}
	published.CheckRun = try(targets.Check, "checks: write", func() error { return c.PublishCheck(ctx, report) })
	try(targets.Comment && pull != 0, "pull-requests: write", func() error { return c.PublishComment(ctx, pull, report) })
	try(targets.Review && pull != 0, "pull-requests: write", func() error { return c.PublishReview(ctx, pull, report) })
	return published, errors.Join(failures...)
}

func failsEveryRequest(err error) bool {
	_, unreachable := errors.AsType[*url.Error](err)
	return unreachable || status(err) == http.StatusUnauthorized
}
