// Package c finds leaks, locks left held, null dereferences and uses after free
// in C, by learning the project's own allocators and locks from its code. It
// runs in the gate's process and needs neither a compiler nor compile commands.
package c

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/analyzers/c/internal/check"
	"github.com/diffgate/diffgate/analyzers/c/internal/program"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/c/syntax"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/text/decode"
)

const (
	largestFile = 32 << 20

	// A run over a whole repository forgets its graphs after so many bytes of source.
	batchSize = 16 << 20
)

type analyzer struct {
	order    func() defect.Order
	outlines cache.Flights[string, *syntax.File] // by a file's ID
	listings cache.Flights[*diffgate.Tree, *listing]
	reaches  cache.Flights[[2]*diffgate.Tree, []string]
}

// New returns the analyzer "c". The order says which other analyzers it yields to.
func New(order func() defect.Order) *diffgate.Analyzer {
	a := &analyzer{order: order}
	return &diffgate.Analyzer{
		Name:     defect.Own,
		Units:    a.units,
		Analyze:  a.analyze,
		Covers:   Covers,
		Tolerant: true,
		Describe: a.describe,
		Rules:    a.rules,
	}
}

// Covers reports whether a file's name is that of a C source or header.
func Covers(name string) bool { return path.Ext(name) == ".c" || path.Ext(name) == ".h" }

// A reader supplies files to programs, and keeps the first error.
type reader struct {
	*analyzer
	mu  sync.Mutex
	err error
}

func (r *reader) outline(tree *diffgate.Tree, name string) *syntax.File {
	file, ok := tree.Lookup(name)
	if !ok || file.Size > largestFile {
		return syntax.Outline("")
	}
	outline, err := r.outlines.Do(file.ID, func() (*syntax.File, error) {
		data, err := tree.Read(name)
		return syntax.Outline(decode.Text(data)), err
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil && err != nil {
		r.err = &diffgate.Failure{Kind: diffgate.FailureCrashed, Path: name, Message: err.Error()}
	}
	return outline
}

func (r *reader) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

func (r *reader) program(tree *diffgate.Tree) *program.Program {
	return program.New(r.list(tree).paths, func(name string) *syntax.File { return r.outline(tree, name) })
}

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	for len(units) > 0 {
		count, size := 0, int64(0)
		for ; count < len(units) && size < batchSize; count++ {
			size += units[count].Cost
		}
		if err := a.analyzeBatch(ctx, pass, units[:count]); err != nil {
			return err
		}
		units = units[count:]
	}
	return nil
}

func (a *analyzer) analyzeBatch(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	r := &reader{analyzer: a}
	base := r.program(pass.Base)
	own := base
	if pass.Tree != pass.Base {
		own = r.program(pass.Tree)
	}
	change := check.NewChange(func() (versions [][2]*syntax.File) {
		for _, name := range slices.DeleteFunc(a.edited(pass.Base, pass.Tree), check.IsTest) {
			versions = append(versions, [2]*syntax.File{r.outline(pass.Base, name), r.outline(pass.Tree, name)})
		}
		return versions
	})
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		if unit.Cost > largestFile {
			return diffgate.Outcome{Failure: &diffgate.Failure{
				Kind: diffgate.FailureSkipped, Path: unit.ID, Remedy: "split it, or list it under exclude",
				Message: fmt.Sprintf("the file is larger than %d MiB", largestFile>>20),
			}}
		}
		task, seenIn := unit.Data.(task), base
		if task.isReached {
			seenIn = own
		}
		var before *program.Source
		if task.formerPath != "" {
			before = base.Source(task.formerPath)
		}
		var findings []diffgate.Finding
		if source := seenIn.Source(unit.ID); !isCXX(source) {
			findings = check.File(source, before, change)
		}
		if failure, ok := errors.AsType[*diffgate.Failure](r.failure()); ok {
			return diffgate.Outcome{Failure: new(*failure)}
		}
		return diffgate.Outcome{Findings: findings}
	})
}

// isCXX reports whether a header holds C++, where destructors release what no call does.
func isCXX(source *program.Source) bool {
	if !strings.HasSuffix(source.Path, ".h") {
		return false
	}
	return slices.ContainsFunc(syntax.Names(source.Text), func(name string) bool {
		return name == "namespace" || name == "template" || name == "std" || name == "public" || name == "nullptr"
	})
}
