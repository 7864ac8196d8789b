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
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
)

const (
	// openFindings is the number of new findings that start unfolded.
	openFindings = 20

	// eagerFindings is the number of findings that a browser lays out at once.
	// The bodies of the others lie in noscript elements, which it passes over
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

type rule struct {
	diffgate.Rule
	Anchor     string
	Link       string
	Paragraphs []string
	Bad, Good  template.HTML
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

// rules describes each rule that has a finding, by its qualified name.
func rules(result *diffgate.Result) map[string]*rule {
	described := map[string]diffgate.Rule{}
	for _, r := range result.Rules {
		described[r.Qualified()] = r
	}
	used := map[string]*rule{}
	for i := range result.Findings {
		f := &result.Findings[i]
		if used[f.QualifiedRule()] != nil {
			continue
		}
		r := &rule{Rule: described[f.QualifiedRule()], Anchor: fmt.Sprintf("rule-%d", len(used)+1)}
		r.Analyzer, r.ID = f.Analyzer, f.Rule
		r.Bad, r.Good = example(r.Language, r.Rule.Bad), example(r.Language, r.Rule.Good)
		if r.Help != "" {
			r.Paragraphs = strings.Split(strings.Trim(r.Help, "\n"), "\n\n")
		}
		if u := webURL(r.URL); u != nil {
			r.Link = u.String()
		}
		used[f.QualifiedRule()] = r
	}
	return used
}

// Explained reports whether the result says anything about the rule.
func (r *rule) Explained() bool {
	return r.Summary != "" || r.Help != "" || r.Link != "" || r.Bad != "" || r.Good != ""
}

// Explanations returns the rules about which there is something to say, by name.
func (r *report) Explanations() []*rule {
	var explained []*rule
	for _, name := range slices.Sorted(maps.Keys(r.rules)) {
		if r.rules[name].Explained() {
			explained = append(explained, r.rules[name])
		}
	}
	return explained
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
