package cproject

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/diffgate/diffgate/diffgate"
)

// A Check is one line of a report on the project's health.
type Check struct {
	OK           bool
	Text, Remedy string
}

// Diagnose says where the compile commands come from, and which compilers and
// headers they lack. It preprocesses every source, so pass.All must be set.
func (p *Project) Diagnose(ctx context.Context, pass *diffgate.Pass) []Check {
	side, err := p.Side(ctx, pass)
	if err != nil {
		return []Check{{Text: err.Error()}}
	}
	if !side.HasDatabase() {
		return []Check{{
			OK:     true,
			Text:   "no compile database: cppcheck guesses the include folders, and neither the compiler nor clang's analyzer can run",
			Remedy: howToGetDatabase,
		}}
	}
	origin := side.db.name
	if side.db.Built {
		origin = "a build in a private copy"
	}
	checks := []Check{{OK: true, Text: fmt.Sprintf("%d translation units, from %s", len(side.Sources), origin)}}
	if unlisted := side.unlisted(); len(unlisted) > 0 {
		checks = append(checks, Check{OK: true, Text: fmt.Sprintf(
			"source files outside this build: %d, such as %s; one that changes is tried with a neighbour's flags", len(unlisted), unlisted[0])})
	}
	compilers, err := side.Compilers(ctx)
	if err != nil {
		return append(checks, Check{Text: err.Error()})
	}
	checks = append(checks, Check{OK: true, Text: "compiled by " + compilers})
	return append(checks, side.checkHeaders(ctx)...)
}

func (s *Side) unlisted() []string {
	listed := map[string]bool{}
	for _, source := range s.Sources {
		for _, name := range source.Files {
			listed[name] = listed[name] || !source.Guessed
		}
	}
	var names []string
	for _, file := range s.pass.Tree.Files() {
		if IsSource(file.Path) && !listed[file.Path] && s.pass.Tree.HoldsUnits(file.Path) {
			names = append(names, file.Path)
		}
	}
	return names
}

func (s *Side) checkHeaders(ctx context.Context) []Check {
	layout, err := s.Layout(ctx)
	if err != nil {
		return []Check{{Text: err.Error()}}
	}
	failures := make([]*diffgate.Failure, len(s.Sources))
	var running errgroup.Group
	running.SetLimit(max(s.pass.Jobs, 1))
	for i, source := range s.Sources {
		running.Go(func() error {
			if !source.Guessed {
				_, failures[i] = s.Compile(ctx, layout, source, "-w", "-E", "-o", os.DevNull)
			}
			return nil
		})
	}
	_ = running.Wait()

	byMessage := map[string][]int{}
	for i, failure := range failures {
		if failure != nil {
			byMessage[failure.Message] = append(byMessage[failure.Message], i)
		}
	}
	if len(byMessage) == 0 {
		return []Check{{OK: true, Text: "the compiler finds every header"}}
	}
	var checks []Check
	for _, message := range slices.Sorted(maps.Keys(byMessage)) {
		first := byMessage[message][0]
		checks = append(checks, Check{
			Text:   fmt.Sprintf("%s (in %d of the units, such as %s)", message, len(byMessage[message]), s.Sources[first].Path),
			Remedy: s.Sources[first].Failure(*failures[first]).Remedy,
		})
	}
	return checks
}
