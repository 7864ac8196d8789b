package page

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// A rule is explained once in a page, however many findings it has.
type rule struct {
	diffgate.Rule
	Anchor    string
	Link      string
	Bad, Good template.HTML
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

type paragraph struct {
	Text     string
	Verbatim bool // code or a list, whose line breaks matter
}

// Paragraphs parts the rule's help at blank lines.
func (r *rule) Paragraphs() []paragraph {
	var paragraphs []paragraph
	for text := range strings.SplitSeq(r.Help, "\n\n") {
		if text = strings.Trim(text, "\n"); text == "" {
			continue
		}
		verbatim := slices.ContainsFunc([]string{"\n  ", "\n\t", "\n- ", "\n* "}, func(start string) bool {
			return strings.Contains("\n"+text, start)
		})
		paragraphs = append(paragraphs, paragraph{text, verbatim})
	}
	return paragraphs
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
