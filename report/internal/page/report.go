package page

import (
	"bufio"
	"cmp"
	"fmt"
	"html/template"
	"io"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
)

const (
	// openFindings is the number of new findings that start unfolded.
	openFindings = 20

	// eagerFindings is the number of findings that a browser lays out at once.
	// The others lie in noscript elements, which it passes over
	// as text, and which are ordinary content where there is no script.
	eagerFindings = 100
)

// A Report is the page of one result.
type Report struct {
	*diffgate.Result
	Frame Frame

	// The rest is for the service.
	Pushed    string                         // the commit of which the head is a test merge
	Links     func(*diffgate.Finding) []Link // to a finding's other pages
	Triage    Link                           // to where findings are triaged by a filter
	Decisions map[int]*diffgate.Triage       // if not nil, the triage of today, by the findings' indexes
}

// report is a Report with what the template needs besides.
type report struct {
	Report
	Forge Forge
	ids   []string // of the findings' elements
	rules map[string]*rule
	gaps  map[string][]diffgate.Gap
}

var reportTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(Templates().ParseFS(files, "templates/report.html", "templates/finding.html", "templates/coverage.html"))
})

// Write writes the page.
func (r Report) Write(w io.Writer) error {
	view := &report{Report: r, Forge: NewForge(r.Repository), ids: anchors(r.Findings), rules: rules(r.Result), gaps: gapsByPath(r.Coverage)}
	view.Frame.Title = cmp.Or(r.Frame.Title, view.Headline())
	buffered := bufio.NewWriter(w)
	if err := reportTemplate().ExecuteTemplate(buffered, "report.html", view); err != nil {
		return err
	}
	return buffered.Flush()
}

// anchors gives each finding an id of its own, even if fingerprints repeat.
func anchors(findings []diffgate.Finding) []string {
	ids, seen := make([]string, len(findings)), map[string]int{}
	for i := range findings {
		id := Anchor(findings[i].Fingerprint, findings[i].State)
		if seen[id]++; seen[id] > 1 {
			id = fmt.Sprintf("%s_%d", id, seen[id])
		}
		ids[i] = id
	}
	return ids
}

// Views yields the findings one at a time, so that their HTML is never all in memory.
func (r *report) Views() iter.Seq[*finding] {
	return func(yield func(*finding) bool) {
		for i := range r.Findings {
			if !yield(r.finding(i)) {
				return
			}
		}
	}
}

func (r *report) blocks(f *diffgate.Finding) bool {
	return cmp.Or(r.FailOn, diffgate.FailOn(diffgate.SeverityWarning)).Blocks(f)
}

func (r *report) decision(index int) *diffgate.Triage {
	if r.Decisions != nil {
		return r.Decisions[index]
	}
	return r.Findings[index].Triage
}

func (r *report) countNew(is func(*diffgate.Finding) bool) (n int) {
	for i := range r.Findings {
		if f := &r.Findings[i]; f.State == diffgate.StateNew && is(f) {
			n++
		}
	}
	return n
}

// Triaged counts the new findings that the verdict passes over for that reason.
func (r *report) Triaged() int {
	return r.countNew(func(f *diffgate.Finding) bool { return f.Triage != nil })
}

// Harmless counts the other new findings that do not fail the gate.
func (r *report) Harmless() int {
	return r.countNew(func(f *diffgate.Finding) bool { return f.Triage == nil && !r.blocks(f) })
}

// Headline is the verdict in words.
func (r *report) Headline() string {
	switch shortfall := r.Coverage.Shortfall(); {
	case r.Verdict == diffgate.VerdictFail:
		return "Failed: " + Count(r.countNew(r.blocks), "new finding")
	case r.Verdict == diffgate.VerdictError:
		return "Could not judge this change"
	case r.Verdict != diffgate.VerdictPass:
		return "One part of a run, without a verdict"
	case shortfall != "":
		return "Passed, but " + shortfall
	case r.Count(diffgate.StateNew) > 0:
		return "Passed: no new finding blocks"
	}
	return "Passed: no new findings"
}

// PushedHead is the head as its author knows it.
func (r *report) PushedHead() diffgate.Revision {
	head := r.Head
	head.Commit = cmp.Or(r.Pushed, head.Commit)
	return head
}

// A revision is one side of the comparison, as the page names it.
type revision struct {
	Ref    string
	Commit Link
	Absent string // stands for a commit that does not exist
}

// Revision describes a side, without a ref that only repeats its commit.
func (r *report) Revision(side diffgate.Revision, absent string) revision {
	if side.Ref == side.Commit {
		side.Ref = ""
	}
	return revision{side.Ref, Link{Text: Short(side.Commit), URL: r.Forge.Commit(side.Commit)}, absent}
}

// A facet is a filter with the values that the findings have for it.
type facet struct {
	Name, Label string
	Values      []facetValue
}

type facetValue struct {
	Value string
	Count int
}

// Facets returns the filters that offer a choice. Each name is that of a data
// attribute of the findings' elements.
func (r *report) Facets() []facet {
	type values = func(index int, f *diffgate.Finding) []string
	one := func(value string) []string {
		return slices.DeleteFunc([]string{value}, func(v string) bool { return v == "" })
	}
	var facets []facet
	add := func(name, label string, order []string, of values) {
		counts := map[string]int{}
		for i := range r.Findings {
			for _, value := range of(i, &r.Findings[i]) {
				counts[value]++
			}
		}
		if order == nil {
			order = slices.Sorted(maps.Keys(counts))
		}
		next := facet{Name: name, Label: label}
		for _, value := range order {
			next.Values = append(next.Values, facetValue{value, counts[value]})
		}
		if len(counts) > 0 {
			facets = append(facets, next)
		}
	}
	add("state", "State", []string{"new", "fixed", "existing"}, func(_ int, f *diffgate.Finding) []string { return []string{string(f.State)} })
	add("severity", "Severity", []string{"error", "warning", "note"}, func(_ int, f *diffgate.Finding) []string { return []string{string(f.Severity)} })
	add("analyzer", "Analyzer", nil, func(_ int, f *diffgate.Finding) []string { return []string{f.Analyzer} })
	add("rule", "Rule", nil, func(_ int, f *diffgate.Finding) []string { return []string{f.QualifiedRule()} })
	add("linter", "Linter", nil, func(_ int, f *diffgate.Finding) []string { return one(f.Linter) })
	add("variant", "Variant", nil, func(_ int, f *diffgate.Finding) []string { return f.Variants })
	if len(r.Decisions) > 0 || r.Decisions == nil && r.Triaged() > 0 {
		add("triage", "Triage", nil, func(i int, _ *diffgate.Finding) []string {
			return one(cmp.Or(r.decision(i), &diffgate.Triage{Status: "none"}).Status)
		})
	}
	return facets
}
