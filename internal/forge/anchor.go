package forge

import (
	"context"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/diffgate/diffgate/diffgate"
)

// GitHub refuses a whole review if one comment lies outside the pull request's
// diff, and its diff may differ from ours. So each comment is placed in the
// patches that GitHub itself returns.

// thoroughPages is how many pages of files are read for the sake of the most
// severe findings, when lesser ones could already fill the review.
const thoroughPages = 3

// An anchor is where the comment on a finding goes.
type anchor struct {
	finding    *diffgate.Finding
	path, side string
	line       int

	// A suggestion replaces the lines from firstLine to line.
	suggestion string
	firstLine  int
}

// anchor places the first findings that can be placed, up to limit.
func (c *Client) anchor(ctx context.Context, number int, result *diffgate.Result, findings []*diffgate.Finding, limit int) ([]anchor, error) {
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
			if a, ok := place(result, f, patches); ok && len(anchors) < limit {
				a.finding = f
				anchors = append(anchors, a)
			}
		}
		unseen := slices.ContainsFunc(findings[:min(limit, len(findings))], func(f *diffgate.Finding) bool {
			_, seen := patches[blamedPlaces(f)[0].Path]
			return !seen
		})
		read++
		if len(anchors) == min(limit, len(findings)) && (!unseen || read >= thoroughPages) {
			break
		}
	}
	return anchors, nil
}

// blamedPlaces returns the places of a finding's proven cause, then its own.
func blamedPlaces(f *diffgate.Finding) (places []diffgate.Place) {
	if isProven(f) {
		places = f.Cause.Places()
	}
	return append(places, diffgate.Place{Path: f.Path, Line: f.Line})
}

func isProven(f *diffgate.Finding) bool { return f.Cause != nil && f.Cause.Proven }

// place puts a comment where a fix can be suggested, or else as near to the
// proven cause as the diff allows. Without proof it takes the finding's own line
// or none: a comment on any other would accuse code that may be innocent.
func place(result *diffgate.Result, f *diffgate.Finding, patches map[string]patch) (anchor, bool) {
	for _, fix := range f.Fixes {
		if a, ok := suggest(result.Preview(fix), patches); ok {
			return a, true
		}
	}
	if !isProven(f) {
		return anchor{path: f.Path, side: "RIGHT", line: f.Line}, patches[f.Path].holds(f.Line, f.Line)
	}
	for _, wanted := range blamedPlaces(f) {
		p := patches[wanted.Path]
		if line := p.nearest(wanted.Line); line > 0 {
			return anchor{path: wanted.Path, side: p.side, line: line}, true
		}
	}
	return anchor{}, false
}
