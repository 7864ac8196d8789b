package diffgate

import (
	"context"
	"io"

	"github.com/diffgate/diffgate/internal/judge"
	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/run"
)

// Options say what [Check] compares and how.
type Options = run.Options

// Work is what one analyzer would do in a check.
type Work = run.Work

// Check judges a change. What an analyzer cannot do is a [Problem] of the
// result; an error means that there is no result at all.
func Check(ctx context.Context, options Options) (*Result, error) { return run.Check(ctx, options) }

// A Repair is the verified fixes of a change, ready to be written.
type Repair = run.Repair

// A RepairedFile is a file of the work tree, as it is and as it should be.
type RepairedFile = run.RepairedFile

// FindFixes finds the verified fixes of the new findings, and with All of the
// existing ones too. It writes nothing.
func FindFixes(ctx context.Context, options Options) (*Repair, error) { return run.Fix(ctx, options) }

// Plan shows visit the work of each analyzer, without doing it. The work is
// valid only during the call.
func Plan(ctx context.Context, options Options, visit func(Work)) error {
	return run.Plan(ctx, options, visit)
}

// Merge judges the parts that shards and variants of one change wrote. It
// needs git, but no repository. An empty failOn keeps that of the parts.
func Merge(ctx context.Context, parts []*Result, failOn FailOn) (*Result, error) {
	return judge.Merge(ctx, parts, failOn)
}

// ReadResult reads a result that this or an earlier release wrote.
func ReadResult(r io.Reader) (*Result, error) { return model.ReadResult(r) }

// FailureOf returns the failure that an error is or stands for: a missing
// tool, one that was killed, a full disk, or else code that does not compile.
func FailureOf(err error) *Failure { return model.FailureOf(err) }
