package store

import "context"

// A PullRequest is the runs that were uploaded under one number.
type PullRequest struct {
	Number int `json:"number"`
	Runs   int `json:"runs"`
	Latest Run `json:"latest"`
}

func (p *PullRequest) fields() []any { return append(p.Latest.fields(), &p.Number, &p.Runs) }

// latestOfPull orders a pull request's runs. The job of an earlier push may end later.
const latestOfPull = `ORDER BY committed_at DESC, seq DESC LIMIT 1`

// PullRequests lists a repository's pull requests, the highest number first.
func (s *Store) PullRequests(ctx context.Context, repo *Repo, page Page) (List[PullRequest], error) {
	return paged(ctx, s.reader, page, func(p *PullRequest) int64 { return int64(p.Number) },
		`SELECT `+runColumns+`, p.number, p.count FROM (
			SELECT pull_request AS number, count(*) AS count FROM runs WHERE repo = ?1 AND pull_request > 0 AND pull_request < ?2
			GROUP BY pull_request ORDER BY pull_request DESC LIMIT ?3) p
		JOIN runs r ON r.seq = (SELECT seq FROM runs WHERE repo = ?1 AND pull_request = p.number `+latestOfPull+`)
		ORDER BY p.number DESC`, repo.ID, page.below(), page.Limit+1)
}

// PullRequest returns a repository's pull request.
func (s *Store) PullRequest(ctx context.Context, repo *Repo, number int) (*PullRequest, error) {
	return one[PullRequest](ctx, s.reader, `SELECT `+runColumns+`, r.pull_request, count(*) OVER () FROM runs r
		WHERE repo = ? AND pull_request = ? AND pull_request > 0 `+latestOfPull, repo.ID, number)
}

// A Raised is a finding that was new in some run of a pull request.
type Raised struct {
	Finding `json:"finding"`
	Run     string `json:"run"`  // the last that had it
	Open    bool   `json:"open"` // it is new in the latest run that came to a verdict, or a later one
}

func (r *Raised) fields() []any { return append(r.Finding.fields(), &r.Run, &r.Open) }

// RaisedIn lists what a pull request's runs raised, the open findings first.
func (s *Store) RaisedIn(ctx context.Context, repo *Repo, number int, page Page) (List[Raised], error) {
	// A run that could not judge has resolved nothing.
	return paged[Raised](ctx, s.reader, page, nil, `
		WITH pushes AS MATERIALIZED (
			SELECT seq, id, verdict, row_number() OVER (ORDER BY committed_at, seq) AS push
			FROM runs WHERE repo = ? AND pull_request = ?),
		raised AS (
			SELECT f.*, p.id, max(p.push) AS push -- SQLite takes the other columns from the row of the maximum
			FROM pushes p JOIN findings f ON f.run = p.seq WHERE f.state = 'new' GROUP BY f.fingerprint)
		SELECT `+findingColumns+`, f.id, f.push >= (SELECT coalesce(max(push), 0) FROM pushes WHERE verdict != 'error') AS open
		FROM raised f ORDER BY open DESC, f.path, f.line, f.fingerprint`, repo.ID, number)
}
