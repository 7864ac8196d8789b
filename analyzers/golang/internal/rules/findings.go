package rules

import (
	"cmp"
	"go/token"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/passes/structtag"
	"honnef.co/go/tools/unused"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
	"github.com/diffgate/diffgate/diffgate"
)

// A Place is a position in the repository.
type Place struct {
	Path         string
	Line, Column int
}

// A Placer finds a position in the repository, unless it lies elsewhere.
type Placer func(*token.FileSet, token.Pos) (Place, bool)

// An issue is a finding, with what exclusions and comments know it by.
type issue struct {
	diffgate.Finding
	names    []string // under which a comment silences it; a .golangci.yml knows the first
	wordings []string // golangci-lint's
	category string
}

// Findings returns what a finished run reported and nothing excludes or suppresses.
func (c *Config) Findings(pkg *driver.Package, run *driver.Run, place Placer) []diffgate.Finding {
	_, sources := run.Output(linters.Files)
	files := map[string]*linters.File{}
	for _, file := range sources.(*linters.Sources).All() {
		if at, ok := place(pkg.Fset, file.Pos(0)); ok {
			files[at.Path] = &file
		}
	}
	issues := slices.Concat(c.ruleIssues(pkg, run, place), c.linterIssues(pkg, run, place))
	if c.File != nil {
		issues = c.applyFile(issues, files)
	}
	var findings []diffgate.Finding
	for _, issue := range c.suppress(issues, pkg, files, place) {
		findings = append(findings, issue.Finding)
	}
	order := func(a, b diffgate.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b diffgate.Finding) bool { return order(a, b) == 0 })
}

func (c *Config) ruleIssues(pkg *driver.Package, run *driver.Run, place Placer) (issues []*issue) {
	for _, rule := range c.rules {
		diagnostics, result := run.Output(rule.Analyzer)
		if result, ok := result.(unused.Result); ok {
			diagnostics = unusedDiagnostics(pkg, result)
		}
		for _, d := range diagnostics {
			f, ok := findingOf(pkg, &d, place)
			if !ok {
				continue
			}
			if rule.Analyzer == structtag.Analyzer { // an imported field has no position to print
				if before, at, ok := strings.Cut(f.Message, " also at "); ok && !strings.Contains(at, ":") {
					f.Message = before
				}
			}
			f.Rule, f.Linter, f.Severity, f.Subject = rule.Name, rule.linter(), rule.severity(), rule.subject(f.Message)
			issues = append(issues, &issue{Finding: f, names: rule.names()})
			if c.File != nil {
				issues[len(issues)-1].wordings = rule.wordings(pkg, &d)
			}
		}
	}
	return issues
}

func (r *Rule) names() []string {
	if r.enabledAs != "" {
		return []string{r.enabledAs}
	}
	return append(slices.Clone(r.linters), strings.ToLower(r.Name))
}

func (c *Config) linterIssues(pkg *driver.Package, run *driver.Run, place Placer) (issues []*issue) {
	for _, l := range c.linters {
		for _, pass := range l.Passes {
			diagnostics, _ := run.Output(pass)
			for _, d := range diagnostics {
				f, ok := findingOf(pkg, &d, place)
				f.Rule, f.Linter, f.Severity = l.Name, l.Name, diffgate.SeverityWarning
				if check, rest, found := strings.Cut(f.Message, ": "); found && l.HasChecks {
					f.Rule, f.Message = l.Name+"/"+check, rest
					ok = ok && (l.only == nil || slices.Contains(l.only, check)) && !c.set.isDisabled(f.Rule)
				}
				if ok {
					f.Subject = l.Subject(f.Message)
					issues = append(issues, &issue{Finding: f, names: []string{l.Name}, wordings: []string{d.Message}, category: d.Category})
				}
			}
		}
	}
	return issues
}

// applyFile drops what golangci-lint's file excludes, and gives the rest its severities.
func (c *Config) applyFile(issues []*issue, files map[string]*linters.File) (kept []*issue) {
	type verdict struct{ generated, dropped bool }
	verdicts := map[*linters.File]verdict{}
	for _, issue := range issues {
		seen := golangci.Issue{Path: issue.Path, Linter: issue.names[0]}
		file := files[issue.Path]
		if file != nil {
			seen.Source = file.LineText(issue.Line)
			if _, known := verdicts[file]; !known {
				generated, dropped := c.File.Generated(file.Text)
				verdicts[file] = verdict{generated, dropped}
			}
		}
		if verdicts[file].dropped || file == nil && path.Base(issue.Path) != "go.mod" {
			continue
		}
		excluded, severe := false, false
		for _, seen.Text = range issue.wordings {
			excluded = excluded || c.File.Excludes(c.ModuleDir, seen)
			severe = severe || IsSevere(c.File.Severity(c.ModuleDir, seen))
		}
		if excluded {
			continue
		}
		issue.Generated = verdicts[file].generated
		if severe {
			issue.Severity = diffgate.SeverityError
		}
		kept = append(kept, issue)
	}
	return kept
}

// IsSevere reports whether a label of golangci-lint's makes an error. Any other
// makes a warning, not a note: there, every finding fails the run.
func IsSevere(label string) bool {
	return slices.Contains([]string{"error", "fatal", "blocker", "critical", "major", "high"}, strings.ToLower(label))
}
