package codechecker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// "CodeChecker parse" knows severities and suppressions, but merges equal
// reports and credits them to any one unit. So a unit's findings come from its
// own result files, and one run of "parse" says what to make of each.

const metadataFile = "metadata.json"

// metadata is CodeChecker's account of a run.
type metadata struct {
	Sources   map[string]string `json:"result_source_files"` // by result file
	Analyzers map[string]struct {
		Statistics struct {
			Successful []string `json:"successful_sources"`
		} `json:"analyzer_statistics"`
	} `json:"analyzers"`
}

type result struct {
	outcome  diffgate.Outcome
	reusable bool     // under the finer key
	imports  []string // sorted paths of sources
}

// results returns one for each unit.
func (b *batch) results(ctx context.Context) ([]result, error) {
	var file struct {
		Tools []metadata `json:"tools"`
	}
	if readJSON(b.output(metadataFile), &file) != nil || len(file.Tools) != 1 || len(file.Tools[0].Analyzers) == 0 {
		return nil, b.ownFailure()
	}
	run := &file.Tools[0]
	resultFiles := map[string][]string{}
	for name, source := range run.Sources {
		resultFiles[source] = append(resultFiles[source], filepath.Base(name))
	}
	reviews := sync.OnceValues(func() (map[reportID]review, error) { return b.parse(ctx) })
	crashes, uncollected, sources := b.crashReports(), b.uncollected(), b.sourcesByRealPath()

	results := make([]result, len(b.units))
	for i, unit := range b.units {
		j, r := jobOf(unit), &results[i]
		path := sourcePath(b.layout, j.source)
		r.reusable = j.graph == nil
		var gaveUp *diffgate.Failure
		for _, analyzer := range slices.Sorted(maps.Keys(run.Analyzers)) {
			prefix := filepath.Base(path) + "_" + analyzer + "_"
			at := slices.IndexFunc(resultFiles[path], func(name string) bool { return strings.HasPrefix(name, prefix) })
			if at < 0 || !slices.Contains(run.Analyzers[analyzer].Statistics.Successful, path) {
				r.outcome.Failure = cmp.Or(r.outcome.Failure, b.unitFailure(j.source, analyzer, crashes[crashID{objectName(i), analyzer}]))
				continue
			}
			name := resultFiles[path][at]
			findings, err := b.findings(j.source, name, reviews)
			if err != nil {
				return nil, fmt.Errorf("cannot read what CodeChecker's %s found in %s: %w", analyzer, j.source.Path, err)
			}
			r.outcome.Findings = append(r.outcome.Findings, findings...)
			if analyzer == cppcheck {
				gaveUp = b.cppcheckFailure(j.source, name)
			} else if analyzer == clangSA && j.graph != nil {
				r.imports, r.reusable = b.imports(name, sources)
				// After --ctu-reanalyze-on-failure the imports that mattered are not recorded.
				r.reusable = r.reusable && crashes[crashID{objectName(i), analyzer}] == nil
			}
		}
		slices.SortStableFunc(r.outcome.Findings, compareFindings)
		for _, source := range j.reach {
			r.outcome.Failure = cmp.Or(r.outcome.Failure, uncollected[source])
		}
		r.reusable = r.reusable && r.outcome.Failure == nil
		r.outcome.Failure = cmp.Or(r.outcome.Failure, gaveUp)
	}
	return results, nil
}

func compareFindings(a, b diffgate.Finding) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
}

func readJSON(name string, value any) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

func (b *batch) sourcesByRealPath() map[string]*cproject.Source {
	sources := map[string]*cproject.Source{}
	for _, source := range b.collected {
		if real, err := filepath.EvalSymlinks(sourcePath(b.layout, source)); err == nil {
			sources[real] = source
		}
	}
	return sources
}

// imports lists the sources that clang loaded for a result, if that is certain.
func (b *batch) imports(resultFile string, sources map[string]*cproject.Source) (paths []string, certain bool) {
	const folder = "ctu_connections"
	data, err := os.ReadFile(b.output(folder, strings.TrimSuffix(resultFile, ".plist")))
	if os.IsNotExist(err) {
		_, err = os.Stat(b.output(folder))
	}
	for line := range strings.Lines(string(data)) {
		real, _ := filepath.EvalSymlinks(strings.TrimSuffix(line, "\n"))
		if sources[real] == nil {
			return nil, false
		}
		paths = append(paths, sources[real].Path)
	}
	slices.Sort(paths)
	return paths, err == nil
}

// A reportID is equal for the reports that "parse" treats alike.
type reportID struct {
	checker, hash, path string
	line, column        int
}

// A review is what "parse" adds to a report.
type review struct{ severity, status string }

func (b *batch) parse(ctx context.Context) (map[reportID]review, error) {
	name := filepath.Join(b.scratch, "reports.json")
	// With every status, a report that is absent was lost, not suppressed.
	args := slices.Concat([]string{b.tools.program, "parse", b.output(), "--export", "json", "--output", name}, b.parseArgs,
		[]string{"--review-status", "confirmed", "false_positive", "intentional", "suppress", "unreviewed"})
	out, err := tool.Command{Args: args, Dir: b.layout.Dir, Env: b.env, Timeout: queryTimeout * 30}.Run(ctx)
	if err != nil {
		return nil, err
	}
	var parsed struct {
		Reports []struct {
			File struct {
				Path string `json:"path"`
			} `json:"file"`
			Line     int    `json:"line"`
			Column   int    `json:"column"`
			Checker  string `json:"checker_name"`
			Hash     string `json:"report_hash"`
			Severity string `json:"severity"`
			Status   string `json:"review_status"`
		} `json:"reports"`
	}
	const foundSomething = 2
	if out.ExitCode != 0 && out.ExitCode != foundSomething || readJSON(name, &parsed) != nil {
		return nil, fmt.Errorf("\"CodeChecker parse\" failed: %s", b.scrub(ownError(logOf(out))))
	}
	reviews := map[reportID]review{}
	for _, r := range parsed.Reports {
		reviews[reportID{r.Checker, r.Hash, filepath.Clean(r.File.Path), r.Line, r.Column}] = review{r.Severity, cmp.Or(r.Status, "unreviewed")}
	}
	return reviews, nil
}

func (b *batch) findings(source *cproject.Source, resultFile string, reviews func() (map[reportID]review, error)) ([]diffgate.Finding, error) {
	data, err := os.ReadFile(b.output(resultFile))
	if err != nil {
		return nil, err
	}
	reports, err := readPlist(data)
	if err != nil {
		return nil, err
	}
	var findings []diffgate.Finding
	for _, report := range reports {
		if slices.Contains(parserChecks, strings.TrimPrefix(report.Rule, cppcheck+"-")) {
			continue // a failure, not a finding
		}
		reviewed, err := reviews()
		if err != nil {
			return nil, err
		}
		review, ok := reviewed[reportID{report.Rule, report.hash, filepath.Clean(report.Path), report.Line, report.Column}]
		if usesSuppressFile := len(b.parseArgs) > 0; !ok && !usesSuppressFile {
			return nil, fmt.Errorf("\"CodeChecker parse\" lost the report of %s at %s", report.Rule, b.scrub(report.Position()))
		}
		report.Severity = severityOf(review.severity)
		if slices.Contains(b.settings.statuses, review.status) && b.place(source, &report.Finding) {
			defect.Explain(defect.CodeChecker, &report.Finding)
			findings = append(findings, report.Finding)
		}
	}
	return findings, nil
}

// place moves a finding into the tree's terms, if the tree has a part in it.
func (b *batch) place(source *cproject.Source, f *diffgate.Finding) bool {
	f.Message = b.scrub(f.Message)
	var trace []diffgate.Step
	for _, step := range f.Trace {
		if name, ok := b.rel(source, step.Path); ok {
			step.Path, step.Message = name, b.scrub(step.Message)
			trace = append(trace, step)
		}
	}
	if name, ok := b.rel(source, f.Path); ok {
		f.Path = name
	} else if len(trace) > 0 {
		// It shows in a library's header, and the project's code led there.
		last := trace[len(trace)-1]
		f.Path, f.Line, f.Column, f.EndLine, f.EndColumn = last.Path, last.Line, last.Column, 0, 0
	} else {
		return false
	}
	f.Line = max(f.Line, 1)
	// A path of one step only repeats the finding.
	if f.Trace = nil; len(trace) > 1 {
		f.Trace = trace
	}
	return true
}

func (b *batch) rel(source *cproject.Source, printed string) (string, bool) {
	if name, ok := b.layout.Rel(printed); ok {
		return name, true
	}
	for _, name := range source.Files {
		if asOldCppcheckWrites(filepath.Join(b.layout.Dir, name)) == printed {
			return name, true
		}
	}
	return "", false
}

// asOldCppcheckWrites returns a path as cppcheck 2.10 puts it in its reports.
func asOldCppcheckWrites(path string) string {
	written := []byte(path)
	for i, c := range written {
		if c < ' ' || c > 0x7f {
			written[i] = 'x'
		}
	}
	return string(written)
}

func (b *batch) scrub(text string) string {
	text = strings.ReplaceAll(text, filepath.Join(b.scratch, "settings")+string(filepath.Separator), "")
	return b.layout.Scrub(strings.ReplaceAll(text, b.scratch+string(filepath.Separator), ""))
}
