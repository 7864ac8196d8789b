package diffgate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/cache"
)

// outcomes returns the outcome of each unit, from the cache or the analyzer.
func (t *task) outcomes(ctx context.Context, pass *Pass, units []*Unit) map[*Unit]*Outcome {
	found := make(map[*Unit]*Outcome, len(units))
	if len(units) == 0 {
		return found
	}
	tool, err := t.tool(ctx)
	if err != nil {
		t.tally.update(func() { t.tally.Error = pass.Head.Scrub(err.Error()) })
		return found
	}
	var missing []*Unit
	for _, unit := range units {
		if found[unit] = t.load(t.cacheKey(tool, unit)); found[unit] == nil || pass.Fresh {
			missing = append(missing, unit)
		}
	}
	cached := len(units) - len(missing)
	for unit, outcome := range t.analyzeTwiceIfKilled(ctx, pass, tool, missing) {
		if found[unit] = outcome; outcome.Reused {
			cached++
		}
	}
	t.tally.update(func() {
		t.tally.Cached += cached
		t.tally.Analyzed += len(units) - cached
	})
	return found
}

func (t *task) tool(ctx context.Context) (string, error) {
	once, _ := t.session.tools.LoadOrStore(t.analyzer, sync.OnceValues(func() (tool string, err error) {
		if t.analyzer.Tool != nil {
			err = t.head.pass.guard(func() (err error) {
				tool, err = t.analyzer.Tool(ctx, t.head.pass)
				return err
			})
		}
		return tool, err
	}))
	return once.(func() (string, error))()
}

func (t *task) cacheKey(tool string, unit *Unit) string {
	return cache.NewKey("outcome").Add("analyzer", t.analyzer.Name).Add("tool", tool).Add("unit", unit.ID, unit.Key).String()
}

// Outcomes are stored as gob, which unlike JSON keeps a path of any bytes.
func (t *task) load(key string) *Outcome {
	if outcome, ok := t.session.outcomes.Load(key); ok {
		return outcome.(*Outcome)
	}
	var outcome Outcome
	if data, ok := t.session.cache.Get(key); !ok || len(data) > 0 && gob.NewDecoder(bytes.NewReader(data)).Decode(&outcome) != nil {
		return nil
	}
	return &outcome
}

func (t *task) store(key string, outcome *Outcome) {
	if f := outcome.Failure; f != nil && f.Kind != FailureParser && f.Kind != FailureSkipped {
		return // installing a header or a second try may mend it
	}
	t.session.outcomes.Store(key, outcome)
	var data bytes.Buffer
	if isClean := outcome.Failure == nil && len(outcome.Findings) == 0; isClean || gob.NewEncoder(&data).Encode(outcome) == nil {
		t.session.cache.Put(key, data.Bytes())
	}
}

func (t *task) analyzeTwiceIfKilled(ctx context.Context, pass *Pass, tool string, units []*Unit) map[*Unit]*Outcome {
	outcomes := t.analyze(ctx, pass, tool, units)
	killed := slices.DeleteFunc(slices.Clone(units), func(unit *Unit) bool {
		failure := outcomes[unit].Failure
		return failure == nil || failure.Kind != FailureKilled || ctx.Err() != nil
	})
	for unit, outcome := range t.analyze(ctx, pass, tool, killed) {
		outcomes[unit] = outcome
	}
	return outcomes
}

// analyze runs the analyzer, and stores each outcome as it comes, so that an
// interrupted run has not worked in vain.
func (t *task) analyze(ctx context.Context, pass *Pass, tool string, units []*Unit) map[*Unit]*Outcome {
	outcomes := make(map[*Unit]*Outcome, len(units))
	if len(units) == 0 {
		return outcomes
	}
	t.session.advance(0, len(units))
	var mu sync.Mutex
	pass.report = func(unit *Unit, outcome Outcome) {
		key := t.cacheKey(tool, unit)
		if pass.Fresh {
			outcome = joinRuns(t.load(key), outcome)
		}
		if sawKeyedFiles(ctx, pass.Tree, unit, &outcome) && ctx.Err() == nil {
			t.store(key, &outcome)
		}
		mu.Lock()
		defer mu.Unlock()
		outcomes[unit] = &outcome
		t.session.advance(1, 0)
	}
	err := pass.guard(func() error { return t.analyzer.Analyze(ctx, pass, slices.Clone(units)) })
	err = cmp.Or(err, errors.New(noAnswer))
	for _, unit := range units {
		if outcomes[unit] == nil {
			pass.Report(unit, Outcome{Failure: &Failure{Kind: FailureBroken, Message: pass.Tree.Scrub(err.Error())}})
		}
	}
	return outcomes
}

// joinRuns keeps what any run of a unit found.
func joinRuns(earlier *Outcome, later Outcome) Outcome {
	if earlier == nil {
		return later
	}
	joined := Outcome{Findings: slices.Clone(earlier.Findings), Failure: earlier.Failure}
	for _, f := range later.Findings {
		if !slices.ContainsFunc(earlier.Findings, func(known Finding) bool { return compareFindings(&known, &f) == 0 }) {
			joined.Findings = append(joined.Findings, f)
		}
	}
	return joined
}

// sawKeyedFiles reports whether the analyzer surely read the files that the
// unit's key stands for. If it surely did not, the outcome becomes a failure.
func sawKeyedFiles(ctx context.Context, tree *Tree, unit *Unit, outcome *Outcome) bool {
	touched := tree.snapshot.Touched(unit.sources)
	for _, name := range touched {
		if tree.snapshot.DiffersOnDisk(ctx, name) {
			*outcome = Outcome{Failure: &Failure{
				Kind: FailureBroken, Path: name,
				Message: fmt.Sprintf("%s was edited during the run", name), Remedy: "run the check again",
			}}
			break
		}
	}
	return len(touched) == 0
}
