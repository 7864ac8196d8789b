package sariflog

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/diffgate/diffgate/diffgate"
)

// A catalog finds the rules of a run, or its kinds of notification.
type catalog struct {
	run        *inRun
	listOf     func(*inComponent) []inRule
	components map[string]*inComponent // by name and by GUID
	known      map[string]descriptor   // by id and by GUID
}

// A descriptor is a rule as something refers to it. No pointer in it is nil.
type descriptor struct {
	*inRule
	name              string // the reference's id, which may be finer than the rule's
	component, driver *inComponent
}

func newCatalog(run *inRun, listOf func(*inComponent) []inRule) *catalog {
	c := &catalog{run: run, listOf: listOf, components: map[string]*inComponent{}, known: map[string]descriptor{}}
	add := func(component *inComponent) {
		c.components[component.Name], c.components[component.GUID] = component, component
		list := listOf(component)
		for i := range list {
			found := descriptor{inRule: &list[i], component: component}
			c.known[found.ID], c.known[found.GUID] = found, found
		}
	}
	for i := range run.Tool.Extensions {
		add(&run.Tool.Extensions[i])
	}
	add(&run.Tool.Driver)
	delete(c.components, "")
	delete(c.known, "")
	return c
}

func (c *catalog) find(reference inReference) descriptor {
	found := c.lookUp(reference)
	found.name, found.driver = cmp.Or(reference.ID, found.ID), &c.run.Tool.Driver
	return found
}

// lookUp trusts an id over an index, which tools get wrong.
func (c *catalog) lookUp(reference inReference) descriptor {
	named := reference.Component
	component := cmp.Or(indexed(c.run.Tool.Extensions, named.Index), c.components[named.GUID], c.components[named.Name], &c.run.Tool.Driver)
	listed := indexed(c.listOf(component), reference.Index)
	if listed != nil && (reference.ID == "" || listed.ID == reference.ID) {
		return descriptor{inRule: listed, component: component}
	}
	// "CA5350/md5" is one case of the rule CA5350.
	parent := reference.ID[:max(strings.LastIndexByte(reference.ID, '/'), 0)]
	return cmp.Or(c.known[reference.ID], c.known[reference.GUID], c.known[parent], descriptor{inRule: &inRule{}, component: component})
}

// levels are those that an invocation gives to rules, by id.
type levels map[string]string

func (c *catalog) levels(overrides []inOverride) levels {
	byID := levels{}
	for _, override := range overrides {
		if level := override.Configuration.Level; level != "" {
			byID[c.find(override.Descriptor).name] = level
		}
	}
	delete(byID, "")
	return byID
}

func (l levels) of(d descriptor) string { return cmp.Or(l[d.name], l[d.ID]) }

func severityOf(level string) diffgate.Severity {
	switch level {
	case "error":
		return diffgate.SeverityError
	case "note", "none":
		return diffgate.SeverityNote
	}
	return diffgate.SeverityWarning
}

func (d descriptor) describe() diffgate.Rule {
	rule := diffgate.Rule{
		ID:       d.name,
		Severity: severityOf(d.Default.Level),
		Summary:  strings.Join(strings.Fields(d.Short.Text), " "),
		Help:     cmp.Or(d.Full.Text, d.Help.Text),
		Tags:     d.Properties.Tags,
	}
	// Reports link to it.
	if strings.HasPrefix(d.HelpURI, "https://") || strings.HasPrefix(d.HelpURI, "http://") {
		rule.URL = d.HelpURI
	}
	return rule
}

// maxExpanded bounds what a message or path may grow to by references to shared
// text, which would otherwise let a small file fill the memory.
const maxExpanded = 16 << 10

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{|\}\}|\{\d{1,4}\}`) })

	// A link to one of the result's locations, which "handlers[i](0)" is not.
	link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B\[((?:[^\\\[\]]|\\.)+)\]\(\d+\)`) })
)

// format returns a message as plain text.
func (d descriptor) format(m inMessage) string {
	text := cmp.Or(m.Text, m.Markdown)
	// Many tools leave the braces in a finished message single, so those stay.
	isTemplate := text == "" || len(m.Arguments) > 0
	if text == "" && m.ID != "" {
		text = cmp.Or(d.Messages[m.ID].Text, d.component.Messages[m.ID].Text, d.driver.Messages[m.ID].Text)
	}
	if isTemplate {
		text = fillIn(text, m.Arguments)
	}
	if strings.Contains(text, "](") {
		text = link().ReplaceAllString(text, "$1")
	}
	return text
}

// fillIn replaces a message's "{0}" placeholders.
func fillIn(rest string, arguments []string) string {
	var text strings.Builder
	for text.Len() < maxExpanded {
		at := placeholder().FindStringIndex(rest)
		if at == nil {
			return text.String() + rest
		}
		mark := rest[at[0]:at[1]]
		n, err := strconv.Atoi(strings.Trim(mark, "{}"))
		if err != nil {
			mark = mark[:1]
		} else if n < len(arguments) {
			mark = arguments[n]
		}
		text.WriteString(rest[:at[0]] + mark)
		rest = rest[at[1]:]
	}
	return text.String() + "…"
}
