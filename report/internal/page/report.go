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

	// History, if set, returns the address of a finding's life.
	History func(*diffgate.Finding) string
}

// report is a Report with what the template needs besides.
type report struct {
	Report
	Forge Forge
	ids   []string // of the findings' elements
	rules map[string]*rule
}

var reportTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(Templates().ParseFS(files, "templates/report.html", "templates/finding.html"))
})

// Write writes the page.
func (r Report) Write(w io.Writer) error {
	view := &report{Report: r, Forge: NewForge(r.Repository), ids: anchors(r.Findings), rules: rules(r.Result)}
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

// Headline is the verdict in words.
func (r *report) Headline() string {
	added := Count(r.Count(diffgate.StateNew), "new finding")
	switch {
	case r.Verdict == diffgate.VerdictFail:
		return "Failed: " + added
	case r.Verdict == diffgate.VerdictError:
		return "Could not judge this change"
	case r.Verdict != diffgate.VerdictPass:
		return "One part of a run, without a verdict"
	case r.Count(diffgate.StateNew) > 0:
		return "Passed, with " + added
	}
	return "Passed: no new findings"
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
	type values = func(*diffgate.Finding) []string
	var facets []facet
	add := func(name, label string, order []string, of values) {
		counts := map[string]int{}
		for i := range r.Findings {
			for _, value := range of(&r.Findings[i]) {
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
	add("state", "State", []string{"new", "fixed", "existing"}, func(f *diffgate.Finding) []string { return []string{string(f.State)} })
	add("severity", "Severity", []string{"error", "warning", "note"}, func(f *diffgate.Finding) []string { return []string{string(f.Severity)} })
	add("analyzer", "Analyzer", nil, func(f *diffgate.Finding) []string { return []string{f.Analyzer} })
	add("rule", "Rule", nil, func(f *diffgate.Finding) []string { return []string{f.QualifiedRule()} })
	add("variant", "Variant", nil, func(f *diffgate.Finding) []string { return f.Variants })
	return facets
}
