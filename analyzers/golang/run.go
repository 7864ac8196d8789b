package golang

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/rules"
	"github.com/diffgate/diffgate/diffgate"
)

// A report is what the analysis of one node yields.
type report struct {
	Findings []diffgate.Finding
	Gaps     []diffgate.Gap

	// LeansOnTests says that the package might not compile without its tests.
	LeansOnTests bool

	summary driver.Summary // stored apart
}

// run analyses a node in the pool: for its summary alone if config is nil.
func (n *node) run(imports []driver.Import, config *rules.Config) (*report, error) {
	release, err := n.pass.Acquire(n.ctx, 1)
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, cancel := context.WithCancel(n.ctx)
	defer cancel()
	var timeout <-chan time.Time
	if n.pass.Timeout > 0 {
		timeout = time.After(n.pass.Timeout)
	}

	// A pass cannot be stopped, so one that hangs is left behind.
	var result *report
	done, start := make(chan error, 1), time.Now()
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = &driver.Crash{Pass: "types", Cause: cause, Stack: debug.Stack()}
			}
			done <- err
		}()
		result, err = n.check(ctx, imports, config)
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-timeout:
		return nil, &diffgate.Failure{Kind: diffgate.FailureKilled, Message: fmt.Sprintf("the analysis of %s passed its time limit of %s", n.path, n.pass.Timeout)}
	}
	if crash, ok := errors.AsType[*driver.Crash](err); ok {
		n.pass.Logf("go: %s: %s", n.path, crash.Stack)
		return nil, &diffgate.Failure{
			Kind: diffgate.FailureCrashed, Message: fmt.Sprintf("%v, in package %s", crash, n.path),
			Remedy: "--verbose shows where; go.disable switches a rule off",
		}
	} else if err != nil {
		return nil, err
	}
	if took := time.Since(start).Round(time.Millisecond); config != nil {
		n.pass.Logf("go: %s: analysed %s in %s: its files, or an import's API or facts, are new", n.pass.Side, n.path, took)
	} else if took >= 200*time.Millisecond {
		n.pass.Logf("go: %s: summarised %s in %s", n.pass.Side, n.path, took)
	}
	if result.summary != "" {
		storedSummaries.Store(n.pass, n.summaryKey(imports), string(result.summary))
	}
	return result, nil
}

func (n *node) check(ctx context.Context, imports []driver.Import, config *rules.Config) (*report, error) {
	sources, err := n.read(ctx, config != nil)
	defer sources.remove()
	if err != nil {
		return nil, err
	}
	sources.Imports = imports
	pkg, err := driver.Check(&sources.Input)
	if err != nil {
		return nil, sources.locate(err)
	}
	result := &report{}
	if config == nil {
		err = pkg.Start(nil, nil).Wait()
	} else {
		run := config.Start(pkg)
		n.recruit(ctx, run)
		if err = run.Wait(); err == nil {
			result.Findings, err = sources.dropUsedElsewhere(pkg, config.Findings(pkg, run, sources.place))
			sources.noteCuts(pkg, result)
			for i := range result.Findings {
				result.Findings[i].Message = sources.scrub(result.Findings[i].Message)
			}
			result.LeansOnTests = n.isTest && pkg.LeansOnTests()
		}
	}
	if err == nil && (config == nil || n.imported) {
		result.summary, err = pkg.Summarize()
	}
	return result, err
}

// recruit lets idle slots of the pool help with a run, until ctx ends. That
// shortens the common case of one large package.
func (n *node) recruit(ctx context.Context, run *driver.Run) {
	for range min(n.pass.Jobs-1, 7) {
		go func() {
			if release, err := n.pass.Acquire(ctx, 1); err == nil {
				defer release()
				run.Work()
			}
		}()
	}
}
