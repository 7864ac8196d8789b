package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/tool"
	"github.com/diffgate/diffgate/internal/workspace"
)

// outcomes returns the outcome of each unit, from the cache or the analyzer.
func (t *task) outcomes(ctx context.Context, pass *model.Pass, units []*model.Unit) map[*model.Unit]*model.Outcome {
	found := make(map[*model.Unit]*model.Outcome, len(units))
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
	var missing []*model.Unit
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
			err = model.Guard(t.head.pass, func() (err error) {
				toolID, err = t.analyzer.Tool(ctx, t.head.pass)
				return err
			})
		}
		return toolID, err
	})
}

func (t *task) cacheKey(toolID string, unit *model.Unit) string {
	return cache.NewKey("outcome").Add("analyzer", t.analyzer.Name).Add("tool", toolID).Add("unit", unit.ID, unit.Key).String()
}

const storedOutcomes = cache.Table[model.Outcome]("outcome")

func (t *task) load(key string) *model.Outcome {
	if outcome, ok := t.session.outcomes.Load(key); ok {
		return outcome.(*model.Outcome)
	}
	if outcome, ok := storedOutcomes.Load(t.session.cache, key); ok {
		outcome.Reused = false
		return &outcome
	}
	return nil
}

func (t *task) store(key string, outcome *model.Outcome) {
	if f := outcome.Failure; f != nil && f.Kind != model.FailureParser && f.Kind != model.FailureSkipped {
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
func failureOf(pass *model.Pass, err error) *model.Failure {
	failure := model.FailureOf(err)
	failure.Message = pass.Tree.Scrub(failure.Message)
	return blameMachine(failure)
}

// blameMachine corrects a failure in which a tool that ran out of disk or
// memory was taken for code that does not compile.
func blameMachine(failure *model.Failure) *model.Failure {
	if failure == nil || failure.Kind != model.FailureBroken || !tool.RanOut(failure.Message) {
		return failure
	}
	crashed := *failure
	crashed.Kind = model.FailureCrashed
	return &crashed
}

func (t *task) analyzeTwiceIfKilled(ctx context.Context, pass *model.Pass, toolID string, units []*model.Unit) map[*model.Unit]*model.Outcome {
	outcomes := t.analyze(ctx, pass, toolID, units)
	killed := slices.DeleteFunc(slices.Clone(units), func(unit *model.Unit) bool {
		failure := outcomes[unit].Failure
		return failure == nil || failure.Kind != model.FailureKilled || ctx.Err() != nil
	})
	for unit, outcome := range t.analyze(ctx, pass, toolID, killed) {
		outcomes[unit] = outcome
	}
	return outcomes
}

// analyze runs the analyzer, and stores each outcome as it comes, so that an
// interrupted run has not worked in vain.
func (t *task) analyze(ctx context.Context, pass *model.Pass, toolID string, units []*model.Unit) map[*model.Unit]*model.Outcome {
	outcomes := make(map[*model.Unit]*model.Outcome, len(units))
	if len(units) == 0 {
		return outcomes
	}
	t.advance(0, len(units))
	var mu sync.Mutex
	model.ServicesOf(pass).Report = func(unit *model.Unit, outcome model.Outcome) {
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
	err := model.Guard(pass, func() error { return t.analyzer.Analyze(ctx, pass, slices.Clone(units)) })
	err = cmp.Or[error](err, &model.Failure{Kind: model.FailureCrashed, Message: "the analyzer gave no answer"})
	for _, unit := range units {
		if outcomes[unit] == nil {
			pass.Report(unit, model.Outcome{Failure: failureOf(pass, err)})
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
func joinRuns(earlier *model.Outcome, later model.Outcome) model.Outcome {
	if earlier == nil {
		return later
	}
	joined := model.Outcome{Findings: slices.Clone(earlier.Findings), Failure: earlier.Failure, Gaps: earlier.Gaps, Notices: earlier.Notices}
	for _, f := range later.Findings {
		if !slices.ContainsFunc(earlier.Findings, func(known model.Finding) bool { return model.CompareFindings(&known, &f) == 0 }) {
			joined.Findings = append(joined.Findings, f)
		}
	}
	return joined
}

// sawKeyedFiles reports whether the analyzer surely read the files that the
// unit's key stands for. If it surely did not, the outcome becomes a failure.
func sawKeyedFiles(ctx context.Context, tree *model.Tree, unit *model.Unit, outcome *model.Outcome) bool {
	touched := workspace.SnapshotOf(tree).Touched(func() []string { return sourcesOf(unit) })
	for _, name := range touched {
		if workspace.SnapshotOf(tree).DiffersOnDisk(ctx, name) {
			*outcome = model.Outcome{Failure: &model.Failure{
				Kind: model.FailureBroken, Path: name,
				Message: fmt.Sprintf("%s was edited during the run", name), Remedy: "run the check again",
			}}
			break
		}
	}
	return len(touched) == 0
}
