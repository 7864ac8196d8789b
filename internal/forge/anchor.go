package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/diffgate"
)

// GitHub refuses a whole review if one comment lies outside the pull request's
// diff, and its diff may differ from ours. So each comment is placed in the
// patches that GitHub itself returns.

// thoroughPages is how many pages of files are read for the sake of the most
// severe findings, when lesser ones could already fill the review.
const thoroughPages = 4

// An anchor is where the comment on a finding goes.
type anchor struct {
	finding    *diffgate.Finding
	path, side string
	line       int
}

// A patch holds the lines of a file that take comments.
type patch struct {
	side  string // LEFT for a file of which nothing is left
	spans []span
}

type span struct{ first, last int }

// anchor places the first findings that can be placed, up to limit.
func (c *Client) anchor(ctx context.Context, number int, findings []*diffgate.Finding, limit int) ([]anchor, error) {
	list := func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.repo, number, &page)
	}
	var anchors []anchor
	patches, read := map[string]patch{}, 0
	for files, err := range pages(ctx, c, list) {
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			patches[file.GetFilename()] = parsePatch(file.GetPatch())
		}
		anchors = nil
		for _, f := range findings {
			if a, ok := place(f, patches); ok && len(anchors) < limit {
				anchors = append(anchors, a)
			}
		}
		unseen := slices.ContainsFunc(findings[:min(limit, len(findings))], func(f *diffgate.Finding) bool {
			_, seen := patches[causeOf(f).Path]
			return !seen
		})
		if read++; len(anchors) == min(limit, len(findings)) && (!unseen || read >= thoroughPages) {
			break
		}
	}
	return anchors, nil
}

func causeOf(f *diffgate.Finding) diffgate.Cause {
	if f.Cause != nil {
		return *f.Cause
	}
	return diffgate.Cause{Path: f.Path, Line: f.Line}
}

// place returns the line nearest to a finding's cause or, if the cause's file
// has no patch, to the finding itself.
func place(f *diffgate.Finding, patches map[string]patch) (anchor, bool) {
	for _, wanted := range []diffgate.Cause{causeOf(f), {Path: f.Path, Line: f.Line}} {
		p := patches[wanted.Path]
		if len(p.spans) == 0 {
			continue
		}
		nearest := p.spans[0].first
		for _, s := range p.spans {
			if line := min(max(wanted.Line, s.first), s.last); distance(line, wanted.Line) < distance(nearest, wanted.Line) {
				nearest = line
			}
		}
		return anchor{finding: f, path: wanted.Path, side: p.side, line: nearest}, true
	}
	return anchor{}, false
}

func distance(a, b int) int { return max(a-b, b-a) }

// parsePatch reads the hunk headers of a patch.
func parsePatch(text string) patch {
	var left, right []span
	for line := range strings.Lines(text) {
		var before, after string
		if !strings.HasPrefix(line, "@@") {
			continue
		}
		if _, err := fmt.Sscanf(line, "@@ -%s +%s @@", &before, &after); err == nil {
			left, right = appendSpan(left, before), appendSpan(right, after)
		}
	}
	if len(right) == 0 {
		return patch{side: "LEFT", spans: left}
	}
	return patch{side: "RIGHT", spans: right}
}

// appendSpan appends the lines of "first,count" or "first", if there are any.
func appendSpan(spans []span, text string) []span {
	first, count := int32(0), int32(1)
	_, _ = fmt.Sscanf(text, "%d,%d", &first, &count) // the count is optional
	if first < 1 || count < 1 {
		return spans
	}
	return append(spans, span{int(first), int(first) + int(count) - 1})
}
