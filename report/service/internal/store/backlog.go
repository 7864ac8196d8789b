package store

import (
	"context"
	"slices"
)

// selectBacklogs takes the branch's id.
const selectBacklogs = `SELECT ` + runColumns + ` FROM commits c CROSS JOIN runs r ON r.seq = c.backlog WHERE c.branch = ? AND c.dropped = 0 `

// Backlog returns the run that saw the whole tree at a branch's latest commit
// that has such a run.
func (s *Store) Backlog(ctx context.Context, branch *Branch) (*Run, error) {
	return one[Run](ctx, s.reader, selectBacklogs+`ORDER BY c.position DESC LIMIT 1`, branch.ID)
}

// CommitsAfter counts the commits of a run's branch that came later.
func (s *Store) CommitsAfter(ctx context.Context, run *Run) (n int, err error) {
	err = s.reader.row(ctx, `SELECT count(*) FROM commits WHERE branch = ? AND position > ? AND dropped = 0`,
		run.line.branch, run.position).Scan(&n)
	return n, err
}

// A Point is a branch's backlog at one commit.
type Point struct {
	Run   Run            `json:"run"`
	Rules map[string]int `json:"rules"` // open findings by analyzer/rule
}

func (p *Point) fields() []any { return p.Run.fields() }

// History lists a branch's backlog at each commit, the latest first.
func (s *Store) History(ctx context.Context, branch *Branch, page Page) (List[Point], error) {
	list, err := paged(ctx, s.reader, page, func(p *Point) int64 { return p.Run.position },
		selectBacklogs+`AND c.position < ? ORDER BY c.position DESC`, branch.ID, page.below())
	if err != nil {
		return list, err
	}
	return list, s.countRules(ctx, list.Items, nil)
}

// A Trend is a branch's history, thinned out for a chart.
type Trend struct {
	Points  []Point  // the oldest first, with the counts of Rules only
	Rules   []string // the largest first
	Commits int      // before thinning
}

// Trend returns up to most points, evenly spread from the first commit to the
// last, with the counts of a number of the largest rules.
func (s *Store) Trend(ctx context.Context, branch *Branch, most, rules int) (*Trend, error) {
	runs, err := s.backlogRuns(ctx, branch.ID, beginning, end)
	if err != nil || len(runs) == 0 {
		return &Trend{}, err
	}
	trend, n := &Trend{Commits: len(runs)}, min(len(runs), most)
	sample := make([]int64, n)
	for i := range sample {
		sample[i] = int64(runs[i*(len(runs)-1)/max(n-1, 1)])
	}
	trend.Points, err = all[Point](ctx, s.reader, selectRuns+`WHERE r.seq = ANY(?) ORDER BY c.position`, sample)
	if err != nil {
		return nil, err
	}
	// A rule that has been cleaned up is as much of the story as one that has not.
	largest, err := all[Count](ctx, s.reader, `SELECT rule, max(count) FROM rule_counts WHERE run IN (?, ?, ?)
		GROUP BY rule ORDER BY 2 DESC, 1 LIMIT ?`, sample[0], sample[n/2], sample[n-1], rules)
	if err != nil {
		return nil, err
	}
	trend.Rules = []string{}
	for _, rule := range largest {
		trend.Rules = append(trend.Rules, rule.Name)
	}
	return trend, s.countRules(ctx, trend.Points, trend.Rules)
}

type runSeq int64

func (r *runSeq) fields() []any { return []any{(*int64)(r)} }

// backlogRuns returns a branch's backlog runs strictly between two positions, the oldest first.
func (s *Store) backlogRuns(ctx context.Context, branch, after, before int64) ([]runSeq, error) {
	return all[runSeq](ctx, s.reader, `SELECT backlog FROM commits
		WHERE branch = ? AND position > ? AND position < ? AND dropped = 0 AND backlog IS NOT NULL ORDER BY position`, branch, after, before)
}

type ruleCount struct {
	Count
	run int64
}

func (c *ruleCount) fields() []any { return append(c.Count.fields(), &c.run) }

// countRules fills in the points' counts of some rules, or of all if rules is nil.
func (s *Store) countRules(ctx context.Context, points []Point, rules []string) error {
	runs := make([]int64, len(points))
	for i := range points {
		runs[i], points[i].Rules = points[i].Run.seq, map[string]int{}
	}
	query, args := `SELECT rule, count, run FROM rule_counts WHERE run = ANY(?)`, []any{runs}
	if rules != nil {
		query, args = query+` AND rule = ANY(?)`, append(args, rules)
	}
	counts, err := all[ruleCount](ctx, s.reader, query, args...)
	for _, c := range counts {
		points[slices.Index(runs, c.run)].Rules[c.Name] = c.Open
	}
	return err
}

// A Count is the number of open findings of a rule or a file.
type Count struct {
	Name string `json:"name"`
	Open int    `json:"open"`
}

func (c *Count) fields() []any { return []any{&c.Name, &c.Open} }

// NoisyRules lists the rules of a backlog run, the one with most findings first.
func (s *Store) NoisyRules(ctx context.Context, backlog *Run, page Page) (List[Count], error) {
	return paged[Count](ctx, s.reader, page, nil, `SELECT rule, count FROM rule_counts WHERE run = ? ORDER BY 2 DESC, 1`, backlog.seq)
}

// NoisyFiles lists the files of a backlog run, the one with most findings first.
func (s *Store) NoisyFiles(ctx context.Context, backlog *Run, page Page) (List[Count], error) {
	return paged[Count](ctx, s.reader, page, nil,
		`SELECT path, count(*) FROM findings WHERE run = ? AND state != 'fixed' GROUP BY path ORDER BY 2 DESC, 1`, backlog.seq)
}
