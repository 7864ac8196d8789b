// Package rules chooses the passes that run on Go code, and turns what they
// report into findings.
package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gordonklaus/ineffassign/pkg/ineffassign"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/atomicalign"
	"golang.org/x/tools/go/analysis/passes/deepequalerrors"
	"golang.org/x/tools/go/analysis/passes/fieldalignment"
	"golang.org/x/tools/go/analysis/passes/httpmux"
	"golang.org/x/tools/go/analysis/passes/inline"
	"golang.org/x/tools/go/analysis/passes/nilness"
	"golang.org/x/tools/go/analysis/passes/reflectvaluecompare"
	"golang.org/x/tools/go/analysis/passes/shadow"
	"golang.org/x/tools/go/analysis/passes/sortslice"
	"golang.org/x/tools/go/analysis/passes/unusedwrite"
	"golang.org/x/tools/go/analysis/suite/vet"
	"honnef.co/go/tools/analysis/lint"
	"honnef.co/go/tools/quickfix"
	"honnef.co/go/tools/simple"
	"honnef.co/go/tools/staticcheck"
	"honnef.co/go/tools/stylecheck"
	"honnef.co/go/tools/unused"

	"github.com/diffgate/diffgate/analyzers/exitzero"
	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/lostwrite"
	"github.com/diffgate/diffgate/analyzers/unwaited"
	"github.com/diffgate/diffgate/diffgate"
)

// A Rule is a pass that reports findings, under its own name.
type Rule struct {
	*analysis.Analyzer
	optional bool
	advice   bool     // on style or performance
	linters  []string // the names under which golangci-lint runs it, today's first

	// upstream is the pass that Analyzer wraps, if it wraps one.
	upstream *analysis.Analyzer
	extra    bool // a team has brought it
	needs    driver.Needs

	enabledAs string // the linter for which a .golangci.yml has it run

	staticcheck *lint.RawDocumentation // nil for others' rules
	bad, good   string
}

// catalog lists the rules that are built in.
func catalog(unchecked []string) (all []*Rule) {
	add := func(like Rule, passes ...*analysis.Analyzer) {
		for _, pass := range passes {
			rule := like
			rule.Analyzer, rule.upstream, rule.needs = wrapped(pass), pass, needsOf(pass)
			all = append(all, &rule)
		}
	}
	addStaticcheck := func(like Rule, checks ...*lint.Analyzer) {
		for _, check := range checks {
			rule := like
			rule.staticcheck, rule.optional = check.Doc, like.optional || check.Doc.NonDefault
			add(rule, check.Analyzer)
		}
	}
	govet := []string{"govet", "vet"}
	add(Rule{linters: govet}, vet.Suite...)
	add(Rule{linters: govet}, nilness.Analyzer)
	add(Rule{linters: []string{"errcheck"}}, newErrcheck(errcheckSettings{lenient: true}, unchecked))
	add(Rule{linters: []string{"ineffassign"}}, ineffassign.Analyzer)
	add(Rule{bad: exitzero.Bad, good: exitzero.Good}, exitzero.Analyzer)
	add(Rule{bad: lostwrite.Bad, good: lostwrite.Good}, lostwrite.Analyzer)
	add(Rule{bad: unwaited.Bad, good: unwaited.Good, optional: true}, unwaited.Analyzer)
	addStaticcheck(Rule{linters: []string{"staticcheck"}}, staticcheck.Analyzers...)
	addStaticcheck(Rule{linters: []string{"unused", "deadcode", "varcheck", "structcheck"}}, unused.Analyzer)

	add(Rule{linters: govet, optional: true}, atomicalign.Analyzer, deepequalerrors.Analyzer, httpmux.Analyzer,
		reflectvaluecompare.Analyzer, shadow.Analyzer, sortslice.Analyzer, unusedwrite.Analyzer)
	add(Rule{linters: govet, optional: true, advice: true}, fieldalignment.Analyzer, inline.Analyzer)
	addStaticcheck(Rule{linters: []string{"staticcheck", "gosimple"}, optional: true, advice: true}, simple.Analyzers...)
	addStaticcheck(Rule{linters: []string{"staticcheck", "stylecheck"}, optional: true, advice: true}, stylecheck.Analyzers...)
	addStaticcheck(Rule{linters: []string{"staticcheck"}, optional: true, advice: true}, quickfix.Analyzers...)
	return all
}

func needsOf(pass *analysis.Analyzer) driver.Needs {
	if pass == inline.Analyzer {
		return driver.Needs{Trimmable: true, WholeWith: "//go:fix"}
	}
	return driver.KnownNeeds(pass)
}

// linter returns golangci-lint's name for the rule's source, or "".
func (r *Rule) linter() string {
	if len(r.linters) == 0 {
		return ""
	}
	return r.linters[0]
}

// subjects finds in a rule's messages what they are about.
var subjects = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"errcheck":    regexp.MustCompile(`^the error that (\S+) returns`),
		"ineffassign": regexp.MustCompile(`assignment to (\S+)$`),
		"shadow":      regexp.MustCompile(`^declaration of "(\w+)"`),
		"unusedwrite": regexp.MustCompile(`to field (\w+)`),
		"SA1019":      regexp.MustCompile(`^(\S+) (?:is|has been) deprecated`),
		"SA4006":      regexp.MustCompile(`value of (\S+) is never used`),
		"SA4009":      regexp.MustCompile(`^argument (\S+) is overwritten`),
		"U1000":       regexp.MustCompile(`(\S+) is unused$`),
	}
})

func (r *Rule) subject(message string) string {
	if pattern := subjects()[r.Name]; pattern != nil {
		if match := pattern.FindStringSubmatch(message); match != nil {
			return match[1]
		}
	}
	return ""
}

// yieldsTo names, for a rule, those that report some of the same defects.
var yieldsTo = map[string][]string{
	"lostwrite": {"errcheck"},

	"SA1006": {"printf"},
	"SA1014": {"unmarshal"},
	"SA1017": {"sigchanyzer"},
	"SA1028": {"sortslice"},
	"SA2000": {"waitgroup"},
	"SA2002": {"testinggoroutine"},
	"SA4000": {"bools"},
	"SA4006": {"ineffassign"},
	"SA4017": {"unusedresult"},
	"SA4018": {"assign"},
	"SA4021": {"appends"},
	"SA4022": {"nilness"},
	"SA4031": {"nilness", "nilfunc"},
	"SA5000": {"nilness"},
	"SA5008": {"structtag"},
	"SA5009": {"printf"},
	"SA5010": {"ifaceassert"},
	"SA9006": {"shift"},
}

func areTwins(a, b string) bool {
	return slices.Contains(yieldsTo[a], b) || slices.Contains(yieldsTo[b], a)
}

func (r *Rule) severity() diffgate.Severity {
	if r.advice {
		return diffgate.SeverityNote
	}
	return diffgate.SeverityWarning
}

// isUnanimous reports whether code for one system, such as a stub, can make the
// rule fire in code for all.
func (r *Rule) isUnanimous() bool {
	return slices.Contains([]string{"U1000", "nilness", "unusedwrite"}, r.Name) || r.staticcheck != nil && r.staticcheck.MergeIf == lint.MergeIfAll
}

// Describe documents the rule.
func (r *Rule) Describe() diffgate.Rule {
	rule := diffgate.Rule{
		ID: r.Name, Severity: r.severity(), URL: r.URL, Optional: r.optional,
		Bad: r.bad, Good: r.good, PathEnd: r.Name == "lostcancel", Unanimous: r.isUnanimous(),
	}
	summary, help, _ := strings.Cut(strings.TrimSpace(r.Doc), "\n\n")
	if r.staticcheck != nil {
		doc := r.staticcheck.Compile()
		summary, help, rule.Bad, rule.Good = doc.Title, doc.Text, doc.Before, doc.After
	}
	rule.Summary, rule.Help = strings.Join(strings.Fields(summary), " "), strings.TrimSpace(help)
	if rule.Bad != "" {
		rule.Language = "go"
	}
	for _, name := range yieldsTo[r.Name] {
		rule.YieldsTo = append(rule.YieldsTo, "go/"+name)
	}
	return rule
}
