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

// Publish writes a report to the targets of the API; to the comments only if
// pull is not 0. One target's failure does not keep the others from being
// tried. It also returns the permissions that the token turned out to lack.
func (c *Client) Publish(ctx context.Context, report *Report, pull int, targets Targets) (lacking []string, _ error) {
	var failures []error
	try := func(wanted bool, permission string, publish func() error) {
		if !wanted || slices.Contains(lacking, permission) || slices.ContainsFunc(failures, failsEveryRequest) {
			return
		}
		if err := publish(); IsDenied(err) {
			lacking = append(lacking, permission)
		} else if err != nil {
			failures = append(failures, err)
		}
	}
	try(targets.Check, "checks: write", func() error { return c.PublishCheck(ctx, report) })
	try(targets.Comment && pull != 0, "pull-requests: write", func() error { return c.PublishComment(ctx, pull, report) })
	try(targets.Review && pull != 0, "pull-requests: write", func() error { return c.PublishReview(ctx, pull, report) })
	return lacking, errors.Join(failures...)
}

func failsEveryRequest(err error) bool {
	_, unreachable := errors.AsType[*url.Error](err)
	return unreachable || status(err) == http.StatusUnauthorized
}
