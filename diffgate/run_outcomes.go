package diffgate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

// outcomes returns the outcome of each unit, from the cache or the analyzer.
func (t *task) outcomes(ctx context.Context, pass *Pass, units []*Unit) map[*Unit]*Outcome {
	found := make(map[*Unit]*Outcome, len(units))
	if len(units) == 0 {
		return found
	}
	toolID, err := t.tool(ctx)
	if err != nil {
		t.tally.Update(func() { t.tally.Error = pass.Head.Scrub(err.Error()) })
		return found
	}
	keys := make([]string, len(units))
	for i, unit := range units {
		keys[i] = t.cacheKey(toolID, unit)
	}
	storedOutcomes.Prefetch(t.session.cache, keys)
	var missing []*Unit
	for i, unit := range units {
		found[unit] = t.load(keys[i])
		if found[unit] == nil || pass.Fresh {
			missing = append(missing, unit)
		}
	}
	cached := len(units) - len(missing)
	for unit, outcome := range t.analyzeTwiceIfKilled(ctx, pass, toolID, missing) {
		found[unit] = outcome
		if outcome.Reused {
			cached++
		}
	}
	t.tally.Update(func() {
		t.tally.Cached += cached
		t.tally.Analyzed += len(units) - cached
	})
	return found
}

// tool returns what identifies the analyzer's program.
func (t *task) tool(ctx context.Context) (string, error) {
	return t.session.tools.Do(t.analyzer, func() (toolID string, err error) {
		if t.analyzer.Tool != nil {
			err = guard(t.head.pass, func() (err error) {
				toolID, err = t.analyzer.Tool(ctx, t.head.pass)
				return err
			})
		}
		return toolID, err
	})
}

func (t *task) cacheKey(toolID string, unit *Unit) string {
	return cache.NewKey("outcome").Add("analyzer", t.analyzer.Name).Add("tool", toolID).Add("unit", unit.ID, unit.Key).String()
}

const storedOutcomes = cache.Table[Outcome]("outcome")

func (t *task) load(key string) *Outcome {
	if outcome, ok := t.session.outcomes.Load(key); ok {
		return outcome.(*Outcome)
	}
	if outcome, ok := storedOutcomes.Load(t.session.cache, key); ok {
		outcome.Reused = false
		return &outcome
	}
	return nil
}

func (t *task) store(key string, outcome *Outcome) {
	if f := outcome.Failure; f != nil && f.Kind != FailureParser && f.Kind != FailureSkipped {
		return // installing a header or a second try may mend it
	}
	t.session.outcomes.Store(key, outcome)
	if outcome.Failure == nil && len(outcome.Findings)+len(outcome.Gaps)+len(outcome.Notices) == 0 {
		storedOutcomes.StoreZero(t.session.cache, key)
	} else {
		storedOutcomes.Store(t.session.cache, key, *outcome)
	}
}

// failureOf returns an analyzer's error as a failure that names no folder of this run.
func failureOf(pass *Pass, err error) *Failure {
	failure := FailureOf(err)
	failure.Message = pass.Tree.Scrub(failure.Message)
	return blameMachine(failure)
}

// blameMachine corrects a failure in which a tool that ran out of disk or
// memory was taken for code that does not compile.
func blameMachine(failure *Failure) *Failure {
	if failure == nil || failure.Kind != FailureBroken || !tool.RanOut(failure.Message) {
		return failure
	}
	crashed := *failure
	crashed.Kind = FailureCrashed
	return &crashed
}

func (t *task) analyzeTwiceIfKilled(ctx context.Context, pass *Pass, toolID string, units []*Unit) map[*Unit]*Outcome {
	outcomes := t.analyze(ctx, pass, toolID, units)
	killed := slices.DeleteFunc(slices.Clone(units), func(unit *Unit) bool {
		failure := outcomes[unit].Failure
		return failure == nil || failure.Kind != FailureKilled || ctx.Err() != nil
	})
	for unit, outcome := range t.analyze(ctx, pass, toolID, killed) {
		outcomes[unit] = outcome
	}
	return outcomes
}

// analyze runs the analyzer, and stores each outcome as it comes, so that an
// interrupted run has not worked in vain.
func (t *task) analyze(ctx context.Context, pass *Pass, toolID string, units []*Unit) map[*Unit]*Outcome {
	outcomes := make(map[*Unit]*Outcome, len(units))
	if len(units) == 0 {
		return outcomes
	}
	t.advance(0, len(units))
	var mu sync.Mutex
	pass.services.Report = func(unit *Unit, outcome Outcome) {
		outcome.Failure = blameMachine(outcome.Failure)
		key := t.cacheKey(toolID, unit)
		if pass.Fresh {
			outcome = joinRuns(t.load(key), outcome)
		}
		if sawKeyedFiles(ctx, pass.Tree, unit, &outcome) && ctx.Err() == nil {
			t.store(key, &outcome)
		}
		mu.Lock()
		defer mu.Unlock()
		outcomes[unit] = &outcome
		t.advance(1, 0)
	}
	err := guard(pass, func() error { return t.analyzer.Analyze(ctx, pass, slices.Clone(units)) })
	err = cmp.Or[error](err, &Failure{Kind: FailureCrashed, Message: "the analyzer gave no answer"})
	for _, unit := range units {
		if outcomes[unit] == nil {
			pass.Report(unit, Outcome{Failure: failureOf(pass, err)})
		}
	}
	return outcomes
}

// advance moves the progress count, which ends with the verdict.
func (t *task) advance(done, total int) {
	if !t.isTrial {
		t.session.advance(done, total)
	}
}

// joinRuns keeps what any run of a unit found.
func joinRuns(earlier *Outcome, later Outcome) Outcome {
	if earlier == nil {
		return later
	}
	joined := Outcome{Findings: slices.Clone(earlier.Findings), Failure: earlier.Failure, Gaps: earlier.Gaps, Notices: earlier.Notices}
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
	touched := workspace.SnapshotOf(tree).Touched(func() []string { return sourcesOf(unit) })
	for _, name := range touched {
		if workspace.SnapshotOf(tree).DiffersOnDisk(ctx, name) {
			*outcome = Outcome{Failure: &Failure{
				Kind: FailureBroken, Path: name,
				Message: fmt.Sprintf("%s was edited during the run", name), Remedy: "run the check again",
			}}
			break
		}
	}
	return len(touched) == 0
}
