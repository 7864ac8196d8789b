package store

// A finding's life is not stored. It is traced when asked for, along the
// branch's commits in both directions, from one change to the next. So it does
// not matter in which order the runs arrived, nor that a fingerprint passes to
// a look-alike when its finding is gone. Where no run recorded a change,
// because it came before the first upload or its commit was never uploaded,
// the backlog runs are bisected for when the finding appeared or went.

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/diffgate/diffgate/diffgate"
)

// Positions before and after every commit.
const (
	beginning int64 = 0
	end       int64 = math.MaxInt64
)

// An Event is a step in a finding's life.
type Event struct {
	Kind    EventKind `json:"kind"`
	Run     Run       `json:"run"`
	Finding *Finding  `json:"finding,omitempty"` // as the run has it; nil if it is gone
	OldPath string    `json:"old_path,omitempty"`
	OldLine int       `json:"old_line,omitempty"`
}

// An EventKind says what happened to a finding.
type EventKind string

// The kinds of event. A life starts with one of the first two and ends with
// one of the last three.
const (
	Introduced EventKind = "introduced"
	FirstSeen  EventKind = "first_seen" // no run says which change introduced it
	Moved      EventKind = "moved"      // to another file, or its code was edited
	Fixed      EventKind = "fixed"
	Gone       EventKind = "gone"      // no run says which change fixed it
	LastSeen   EventKind = "last_seen" // it is open, for all that is known
)

// A change is a row of that table, with its run and finding.
type change struct {
	run            Run
	finding        Finding
	inBase, inHead string
	oldPath        string
	oldLine        int
}

func (c *change) fields() []any {
	return slices.Concat(c.run.fields(), c.finding.fields(), []any{&c.inBase, &c.inHead, &c.oldPath, &c.oldLine})
}

func (c *change) event() Event {
	switch c.finding.State {
	case diffgate.StateNew:
		return Event{Kind: Introduced, Run: c.run, Finding: &c.finding}
	case diffgate.StateFixed:
		return Event{Kind: Fixed, Run: c.run, Finding: &c.finding}
	}
	return Event{Moved, c.run, &c.finding, c.oldPath, c.oldLine}
}

// changes returns a branch's changes to or from a fingerprint, strictly
// between two positions, the oldest first. Within a commit, the finding that
// gives the fingerprint up comes before the one that takes it.
//
// Each push of a topic branch is compared with the same base, and so repeats
// the changes of the pushes before it. Only the first counts.
func (s *Store) changes(ctx context.Context, branch int64, fingerprint string, after, before int64) ([]change, error) {
	changes, err := all[change](ctx, s.reader, `SELECT `+runColumns+`, `+findingColumns+`,
			coalesce(c.in_base, ''), coalesce(c.in_head, ''), c.old_path, c.old_line
		FROM changes c CROSS JOIN runs r ON r.seq = c.run CROSS JOIN findings f ON f.run = c.run AND f.ordinal = c.ordinal
		WHERE (c.in_base = ?1 OR c.in_head = ?1) AND r.branch = ?2
		ORDER BY r.position, c.in_head IS ?1, r.seq`, fingerprint, branch)
	seen := map[[3]string]bool{}
	return slices.DeleteFunc(changes, func(c change) bool {
		key := [3]string{c.run.Base, c.inBase, c.inHead}
		repeated := seen[key] && c.run.Base != ""
		seen[key] = true
		return repeated || c.run.position <= after || c.run.position >= before
	}), err
}

// Life returns the events of a run's finding on the run's branch, the oldest first.
func (s *Store) Life(ctx context.Context, run *Run, finding *Finding) ([]Event, error) {
	if finding.State == diffgate.StateFixed {
		events, err := s.past(ctx, run, finding.Fingerprint, run.position)
		return append(events, Event{Kind: Fixed, Run: *run, Finding: finding}), err
	}
	past, err := s.past(ctx, run, finding.Fingerprint, run.position+1)
	if err != nil {
		return nil, err
	}
	if len(past) == 0 {
		past = []Event{{Kind: FirstSeen, Run: *run, Finding: finding}}
	}
	future, err := s.future(ctx, run, finding)
	return append(past, future...), err
}

// past returns the events of the finding that had a fingerprint just before a position.
func (s *Store) past(ctx context.Context, run *Run, fingerprint string, before int64) ([]Event, error) {
	var events []Event // the latest first
	for {
		changes, err := s.changes(ctx, run.branch, fingerprint, beginning, before)
		if err != nil {
			return nil, err
		}
		after := beginning
		if len(changes) > 0 {
			last := &changes[len(changes)-1]
			if last.inHead == fingerprint {
				if events = append(events, last.event()); last.inBase == "" {
					break
				}
				fingerprint, before = last.inBase, last.run.position
				continue
			}
			after = last.run.position // until then the fingerprint was another finding's
		}
		_, first, err := s.bisect(ctx, run.branch, fingerprint, after, before, true)
		if err != nil {
			return nil, err
		}
		if first != nil {
			first.Kind = FirstSeen
			events = append(events, *first)
		}
		break
	}
	slices.Reverse(events)
	return events, nil
}

// future returns the events of a run's open finding after that run.
func (s *Store) future(ctx context.Context, run *Run, finding *Finding) ([]Event, error) {
	var events []Event
	for {
		changes, err := s.changes(ctx, run.branch, finding.Fingerprint, run.position, end)
		if err != nil {
			return nil, err
		}
		if len(changes) > 0 && changes[0].inBase == finding.Fingerprint {
			if events = append(events, changes[0].event()); changes[0].inHead == "" {
				return events, nil
			}
			run, finding = &changes[0].run, &changes[0].finding
			continue
		}
		before := end
		if len(changes) > 0 {
			before = changes[0].run.position // from then on the fingerprint is another finding's
		}
		last, gone, err := s.bisect(ctx, run.branch, finding.Fingerprint, run.position, before, false)
		switch {
		case gone != nil:
			return append(events, Event{Kind: Gone, Run: gone.Run}), err
		case len(changes) > 0:
			return append(events, Event{Kind: Gone, Run: changes[0].run}), err
		case last != nil:
			run, finding = &last.Run, last.Finding
		}
		return append(events, Event{Kind: LastSeen, Run: *run, Finding: finding}), err
	}
}

// bisect finds the first backlog run between two positions in which a
// fingerprint is present, or absent, and the run before it. Either may be nil.
func (s *Store) bisect(ctx context.Context, branch int64, fingerprint string, after, before int64, present bool) (previous, first *Event, err error) {
	runs, err := s.backlogRuns(ctx, branch, after, before)
	look := func(i int) *Event {
		if err != nil || i < 0 || i >= len(runs) {
			return nil
		}
		var (
			run   *Run
			found []Finding
		)
		if run, err = one[Run](ctx, s.reader, selectRuns+`WHERE seq = ?`, int64(runs[i])); err != nil {
			return nil
		}
		found, err = all[Finding](ctx, s.reader, `SELECT `+findingColumns+` FROM findings f INDEXED BY findings_by_fingerprint
			WHERE run = ? AND fingerprint = ? AND state != 'fixed' LIMIT 1`, run.seq, fingerprint)
		if len(found) == 0 {
			return &Event{Run: *run}
		}
		return &Event{Run: *run, Finding: &found[0]}
	}
	at := sort.Search(len(runs), func(i int) bool {
		event := look(i)
		return event == nil || (event.Finding != nil) == present
	})
	previous, first = look(at-1), look(at)
	return previous, first, err
}
