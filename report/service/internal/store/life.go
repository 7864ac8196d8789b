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

	// Since is set if the run compared several commits at once. The event
	// happened after that commit, and at or before the run's.
	Since string `json:"since,omitempty"`
}

// An EventKind says what happened to a finding.
type EventKind string

// The kinds of event. A life starts with one of the first two and ends with
// one of the last five.
const (
	Introduced EventKind = "introduced"
	FirstSeen  EventKind = "first_seen" // no run says which change introduced it
	Moved      EventKind = "moved"      // to another file or another place in it
	Edited     EventKind = "edited"     // its line changed, and the defect stayed
	Fixed      EventKind = "fixed"
	Suppressed EventKind = "suppressed" // by a comment; the defect is still there
	Dropped    EventKind = "dropped"    // the branch no longer has its commit, or never had its code
	Gone       EventKind = "gone"       // no run says which change fixed it
	LastSeen   EventKind = "last_seen"  // it is open, for all that is known
)

// Life returns the events of a run's finding on the run's branch, the oldest first.
func (s *Store) Life(ctx context.Context, run *Run, finding *Finding) ([]Event, error) {
	events, err := s.trace(ctx, run, finding)
	return slices.DeleteFunc(events, func(e Event) bool { return e.Kind == renumbered }), err
}

func (s *Store) trace(ctx context.Context, run *Run, finding *Finding) ([]Event, error) {
	if run.Dropped || run.Dirty {
		return []Event{{Kind: FirstSeen, Run: *run, Finding: finding}, {Kind: Dropped, Run: *run}}, nil
	}
	if finding.State == diffgate.StateFixed {
		return s.traceFixed(ctx, run, finding)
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

// traceFixed returns the life of a finding that a run's base had. If that base
// is a distant one, an earlier commit may be what ended it.
func (s *Store) traceFixed(ctx context.Context, run *Run, finding *Finding) ([]Event, error) {
	changes, err := s.changes(ctx, run.line.branch, finding.Fingerprint, beginning, run.position+1)
	if err != nil {
		return nil, err
	}
	last := Event{Kind: Fixed, Run: *run, Finding: finding}
	for _, c := range pointers(changes) {
		if c.inHead == "" {
			last = c.event()
		}
	}
	events, err := s.past(ctx, run, finding.Fingerprint, last.Run.position)
	return append(events, last), err
}

// past returns the events of the finding that had a fingerprint just before a position.
func (s *Store) past(ctx context.Context, run *Run, fingerprint string, before int64) ([]Event, error) {
	var events []Event // the latest first
	for {
		changes, err := s.changes(ctx, run.line.branch, fingerprint, beginning, before)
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
		_, first, err := s.bisect(ctx, run.line.branch, fingerprint, after, before, true)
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
		changes, err := s.changes(ctx, run.line.branch, finding.Fingerprint, run.position, end)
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
		last, gone, err := s.bisect(ctx, run.line.branch, finding.Fingerprint, run.position, before, false)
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
			found *Finding
		)
		if run, err = one[Run](ctx, s.reader, selectRuns+`WHERE r.seq = ?`, int64(runs[i])); err != nil {
			return nil
		}
		found, err = s.openFinding(ctx, run.seq, fingerprint)
		return &Event{Run: *run, Finding: found}
	}
	at := sort.Search(len(runs), func(i int) bool {
		event := look(i)
		return event == nil || (event.Finding != nil) == present
	})
	previous, first = look(at-1), look(at)
	return previous, first, err
}
