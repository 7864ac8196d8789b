package codechecker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// A runner analyses the units of one side.
type runner struct {
	pass     *diffgate.Pass
	side     *cproject.Side
	settings *settings
	tools    *toolchain

	outlines cache.Flights[*cproject.Source, *cproject.Outline]
}

// A batch is the units that one run of CodeChecker analyses.
type batch struct {
	*runner
	units []*diffgate.Unit // the largest first

	layout      *cproject.Layout
	scratch     string
	slots       int
	env         []string
	analyzeArgs []string
	parseArgs   []string
	collected   []*cproject.Source // what CTU can import
	log         string
}

func (r *runner) run(ctx context.Context, units []*diffgate.Unit) error {
	for _, b := range r.batches(units) {
		results, err := b.run(ctx)
		if errors.Is(err, tool.ErrKilled) {
			for _, unit := range b.units {
				r.report(unit, diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureKilled, Message: err.Error()}})
			}
			continue
		} else if err != nil {
			return err
		}
		for i, unit := range b.units {
			if result := results[i]; result.reusable && !slices.ContainsFunc(append(slices.Clip(jobOf(unit).reach), jobOf(unit).source), r.side.WasEdited) {
				r.remember(ctx, jobOf(unit), result.imports, result.outcome)
			}
			r.report(unit, results[i].outcome)
		}
	}
	return nil
}

func (r *runner) report(unit *diffgate.Unit, outcome diffgate.Outcome) {
	outcome.Findings = slices.DeleteFunc(outcome.Findings, func(f diffgate.Finding) bool { return r.settings.skips(f.Path) })
	r.pass.Report(unit, outcome)
}

// batches makes as few as it can. CodeChecker names results after files, so a
// batch holds a file only once; and CTU keeps to one language.
func (r *runner) batches(units []*diffgate.Unit) []*batch {
	type kind struct {
		round int
		graph *linkGraph
	}
	var batches []*batch
	byKind, rounds := map[kind]*batch{}, map[string]int{}
	largestFirst := func(a, b *diffgate.Unit) int { return cmp.Compare(r.size(b), r.size(a)) }
	for _, unit := range slices.SortedStableFunc(slices.Values(units), largestFirst) {
		j := jobOf(unit)
		k := kind{rounds[j.source.Path], j.graph}
		rounds[j.source.Path]++
		if byKind[k] == nil {
			byKind[k] = &batch{runner: r}
			batches = append(batches, byKind[k])
		}
		byKind[k].units = append(byKind[k].units, unit)
	}
	return batches
}

// size leaves headers out: the time goes into the paths through the file's own functions.
func (r *runner) size(unit *diffgate.Unit) int64 {
	file, _ := r.pass.Tree.Lookup(jobOf(unit).source.Path)
	return file.Size + 1
}

// usefulSlots is how many processors the batch keeps busy while its largest
// unit runs. More would idle, and hold up the other side.
func (b *batch) usefulSlots() int {
	var total int64
	for _, unit := range b.units {
		total += b.size(unit)
	}
	largest := b.size(b.units[0])
	return min(int((total+largest/2)/largest), b.pass.Jobs)
}

func (b *batch) run(ctx context.Context) (results []result, err error) {
	if b.layout, err = b.side.Layout(ctx); err != nil {
		return nil, err
	}
	if b.scratch, err = b.pass.TempDir(); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.scratch) // CTU's syntax trees are large
	if b.env, err = b.tools.analysisEnv(b.scratch); err != nil {
		return nil, err
	}
	if b.analyzeArgs, b.parseArgs, err = b.settings.writeCopies(filepath.Join(b.scratch, "settings")); err != nil {
		return nil, err
	}
	b.slots = b.usefulSlots()
	release, err := b.pass.Acquire(ctx, b.slots)
	if err != nil {
		return nil, err
	}
	defer release()

	checks, err := b.enableParserChecks(ctx)
	if err != nil {
		return nil, err
	}
	b.analyzeArgs = append(b.analyzeArgs, checks...)
	if err := b.analyzeAll(ctx); err != nil {
		return nil, err
	}
	return b.results(ctx)
}

// analyzeAll analyses the units, after CTU has collected what they could import.
// Where it can it does both in one run.
func (b *batch) analyzeAll(ctx context.Context) error {
	var sources []*cproject.Source
	collected := map[*cproject.Source]bool{}
	allOffered := true
	for _, unit := range b.units {
		j := jobOf(unit)
		sources = append(sources, j.source)
		if j.graph == nil {
			continue
		}
		allOffered = allOffered && j.graph.offers[j.source]
		for _, source := range append([]*cproject.Source{j.source}, j.reach...) {
			if j.graph.offers[source] && !collected[source] {
				collected[source], b.collected = true, append(b.collected, source)
			}
		}
	}
	b.pass.Logf("codechecker: analysing %d units of the %s in %d jobs; CTU collects %d", len(sources), b.pass.Side, b.slots, len(b.collected))
	switch {
	case len(b.collected) == 0:
		b.analyzeArgs = slices.DeleteFunc(b.analyzeArgs, isCTUOption)
		return b.analyze(ctx, sources)
	case allOffered && len(b.collected) == len(sources):
		return b.analyze(ctx, sources, "--ctu")
	case allOffered && b.tools.keepsSkippedReports:
		return b.analyzeAmong(ctx, sources)
	}
	if err := b.analyze(ctx, b.collected, "--ctu-collect"); err != nil {
		return err
	}
	// Only what the second run writes may count as evidence.
	if err := os.Remove(b.output(metadataFile)); err != nil {
		return b.ownFailure()
	}
	return b.analyze(ctx, sources, "--ctu-analyze")
}

// analyzeAmong relies on --ctu collecting the sources that a skip file leaves out.
func (b *batch) analyzeAmong(ctx context.Context, sources []*cproject.Source) error {
	others := slices.DeleteFunc(slices.Clone(b.collected), func(s *cproject.Source) bool { return slices.Contains(sources, s) })
	literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]", "\n", "?", "\r", "?")
	var skips strings.Builder
	for _, source := range others {
		skips.WriteString("-" + literal.Replace(sourcePath(b.layout, source)) + "\n")
	}
	skipFile := filepath.Join(b.scratch, "skip")
	if err := os.WriteFile(skipFile, []byte(skips.String()), 0o644); err != nil {
		return err
	}
	return b.analyze(ctx, slices.Concat(sources, others), "--ctu", "--ignore", skipFile)
}

func isCTUOption(arg string) bool { return strings.HasPrefix(arg, "--ctu-") }

func (b *batch) analyze(ctx context.Context, sources []*cproject.Source, mode ...string) error {
	database := filepath.Join(b.scratch, "compile_commands.json")
	if err := b.writeDatabase(database, sources); err != nil {
		return err
	}
	args := slices.Concat([]string{b.tools.program, "analyze", database}, b.analyzeArgs, mode,
		[]string{"--analyzers"}, b.settings.analyzers,
		[]string{"--output", b.output(), "--jobs", strconv.Itoa(b.slots), "--capture-analysis-output"})
	command := tool.Command{Args: args, Dir: b.layout.Dir, Env: b.env}
	if limit := b.pass.Timeout; limit > 0 && !b.settings.hasTimeout {
		command.Args = append(command.Args, "--timeout", strconv.Itoa(int((limit+time.Second-1)/time.Second)))
		// CodeChecker's limit covers neither the collection nor CodeChecker itself.
		turns := (len(sources)*(len(b.settings.analyzers)+1))/b.slots + 1
		command.Timeout = queryTimeout + limit*time.Duration(turns)
	}
	out, err := command.Run(ctx)
	b.log += logOf(out)
	const someUnitFailed, signalled = 3, 128
	switch {
	case err != nil:
		return err
	case out.ExitCode > signalled:
		return fmt.Errorf("CodeChecker %w (signal %d)", tool.ErrKilled, out.ExitCode-signalled)
	case out.ExitCode != 0 && out.ExitCode != someUnitFailed:
		b.log = logOf(out)
		return b.ownFailure()
	}
	return nil
}

func (b *batch) writeDatabase(name string, sources []*cproject.Source) error {
	entries := make([]compdb.Entry, len(sources))
	for i, source := range sources {
		entries[i] = source.Entry(b.layout.Dir)
		entries[i].Arguments = append(entries[i].Arguments, "-o", objectName(i))
	}
	data, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}

// objectName is never written. It marks a unit's command in CodeChecker's records.
func objectName(unit int) string { return fmt.Sprintf("unit%d.o", unit) }

func sourcePath(layout *cproject.Layout, source *cproject.Source) string {
	return source.Entry(layout.Dir).File
}

// output returns a path in CodeChecker's report folder.
func (b *batch) output(names ...string) string {
	return filepath.Join(b.scratch, "reports", filepath.Join(names...))
}
