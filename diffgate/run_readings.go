package diffgate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/diffgate/diffgate/internal/judge/coverage"
)

// takeReadings asks the analysed units which added lines they read. Asking may
// run a preprocessor, so the units that did their work are asked only until a
// file's lines are all read. The answer is that of asking every one.
func takeReadings(ctx context.Context, code []coverage.File, tasks []*task) {
	files := map[string]*coverage.File{}
	for i := range code {
		files[code[i].Path] = &code[i]
	}
	inParallel(tasks, func(t *task) {
		if t.analyzer.Tolerant {
			return
		}
		unread := map[string][]int{}
		for name, file := range files {
			claims := func(other *task) bool { return !other.analyzer.Tolerant && other.covers(name) }
			if t.analyzer.Covers != nil || !slices.ContainsFunc(tasks, claims) {
				unread[name] = slices.Clone(file.Lines)
			}
		}
		for _, it := range t.itemsWhere(func(it *item) bool { return it.outcome != nil }) {
			for _, name := range it.head.Files {
				if lines, isAsked := unread[name]; !isAsked || len(lines) == 0 && isRead(it.outcome) {
					continue
				}
				reading := t.reading(ctx, it, files[name])
				unread[name] = slices.DeleteFunc(unread[name], func(line int) bool { return reading.Missed(line) == nil })
				it.report.Readings = append(it.report.Readings, reading)
			}
		}
	})
}

func (t *task) covers(name string) bool { return t.analyzer.Covers != nil && t.analyzer.Covers(name) }

func isRead(outcome *Outcome) bool { return outcome.Failure == nil || outcome.Failure.Partial }

func (t *task) reading(ctx context.Context, it *item, file *coverage.File) coverage.Reading {
	var unread []Gap
	wholeFile := Gap{Line: 1, EndLine: math.MaxInt32}
	if it.head.Skips != nil {
		err := guard(t.head.pass, func() error {
			unread = it.head.Skips(ctx, file.Path)
			return nil
		})
		if err != nil {
			wholeFile.Reason = err.Error()
			unread = []Gap{wholeFile}
		}
	}
	unread = slices.Concat(unread, it.outcome.Gaps)
	if failure := it.outcome.Failure; !isRead(it.outcome) {
		wholeFile.Reason, wholeFile.Remedy = fmt.Sprintf("%s could not read %s: %s", t.analyzer.Name, it.id, failure.Message), failure.Remedy
		wholeFile.Blocking = failure.Kind != FailureSkipped
		unread = append(unread, wholeFile)
	}
	unread = file.Touching(unread)
	for i := range unread {
		unread[i].Blocking = unread[i].Blocking && !it.head.Speculative
	}
	return coverage.Reading{Path: file.Path, Unread: unread}
}

// unaffectedReaders returns, for each file with added lines that no affected
// unit of the task holds, the cheapest unaffected one that does. A key may
// leave out what cannot matter, such as layout, but the lines must be read.
func (t *task) unaffectedReaders(code []coverage.File) map[*item]bool {
	readers := map[string]*item{}
	for _, file := range code {
		if !file.Hidden && !t.analyzer.Tolerant {
			readers[file.Path] = nil
		}
	}
	for _, it := range t.itemsWhere(func(it *item) bool { return len(readers) > 0 && it.head != nil }) {
		for _, name := range it.head.Files {
			switch best, isWanted := readers[name]; {
			case it.affected:
				delete(readers, name)
			case isWanted && (best == nil || it.head.Cost < best.head.Cost):
				readers[name] = it
			}
		}
	}
	chosen := map[*item]bool{}
	for _, it := range readers {
		chosen[it] = true
	}
	return chosen
}
