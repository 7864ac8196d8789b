package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/diffgate/diffgate/diffgate"
)

// A PullRequest is the runs that were uploaded under one number.
type PullRequest struct {
	Number  int              `json:"number"`
	Runs    int              `json:"runs"`
	Verdict diffgate.Verdict `json:"verdict"` // the worst of Legs
	Latest  Run              `json:"latest"`  // the last of Legs with that verdict
	Legs    []Run            `json:"legs"`    // the runs of its latest head that no later one replaces
}

func (p *PullRequest) fields() []any { return []any{&p.Number, &p.Runs} }

// lastReceivedFirst orders the runs of one commit.
const lastReceivedFirst = `r.received_ms DESC, r.seq DESC`

// PullRequests lists a repository's pull requests, the highest number first.
func (s *Store) PullRequests(ctx context.Context, repo *Repo, page Page) (List[PullRequest], error) {
	list, err := paged(ctx, s.reader, page, func(p *PullRequest) int64 { return int64(p.Number) },
		`SELECT pull_request, count(*) FROM runs WHERE repo = ? AND pull_request > 0 AND pull_request < ?
		GROUP BY pull_request ORDER BY pull_request DESC`, repo.ID, page.below())
	if err != nil || len(list.Items) == 0 {
		return list, err
	}
	runs, err := all[Run](ctx, s.reader, selectRuns+`WHERE c.id IN (SELECT id FROM (
			SELECT id, row_number() OVER (PARTITION BY pull_request ORDER BY dropped, position DESC) AS n
			FROM commits WHERE repo = ? AND pull_request BETWEEN ? AND ?) heads WHERE n = 1)
		ORDER BY `+lastReceivedFirst, repo.ID, list.Items[len(list.Items)-1].Number, list.Items[0].Number)
	byNumber := map[int][]Run{}
	for _, run := range runs {
		byNumber[run.PullRequest] = append(byNumber[run.PullRequest], run)
	}
	// One may have been deleted between the two queries.
	list.Items = slices.DeleteFunc(list.Items, func(p PullRequest) bool { return len(byNumber[p.Number]) == 0 })
	for _, p := range pointers(list.Items) {
		p.Legs = standing(byNumber[p.Number])
		p.Latest = slices.MaxFunc(p.Legs, func(a, b Run) int { return cmp.Compare(gravity(a.Verdict), gravity(b.Verdict)) })
		p.Verdict = p.Latest.Verdict
	}
	return list, err
}

// PullRequest returns a repository's pull request.
func (s *Store) PullRequest(ctx context.Context, repo *Repo, number int) (*PullRequest, error) {
	list, err := s.PullRequests(ctx, repo, Page{Cursor: int64(number) + 1, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(list.Items) == 0 || list.Items[0].Number != number {
		return nil, ErrNotFound
	}
	return &list.Items[0], nil
}

// gravity puts a failure above an error, since no second try will mend it.
func gravity(verdict diffgate.Verdict) int {
	return slices.Index([]diffgate.Verdict{diffgate.VerdictPass, diffgate.VerdictError, diffgate.VerdictFail}, verdict)
}

// standing returns those runs of one commit that no later one replaces. Both
// lists have the last received first.
func standing(runs []Run) (legs []Run) {
	for _, run := range runs {
		if !slices.ContainsFunc(legs, func(later Run) bool { return later.replaces(&run) }) {
			legs = append(legs, run)
		}
	}
	return legs
}

// replaces reports whether r does the work of an earlier run again. Two runs
// in one attempt of a CI job are two legs, even if nothing else tells them apart.
func (r *Run) replaces(earlier *Run) bool {
	return r.sameLeg(earlier) && (r.attempt == "" || r.attempt != earlier.attempt) && (!r.Dirty || earlier.Dirty)
}

// sameLeg takes a run that failed before it chose its analyzers for any leg of its name.
func (r *Run) sameLeg(other *Run) bool {
	return r.Name == other.Name && (other.analyzers == "" && len(other.Variants) == 0 || r.analyzers == other.analyzers && slices.Equal(r.Variants, other.Variants))
}
