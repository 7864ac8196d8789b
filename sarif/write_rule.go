package sarif

import (
	"cmp"
	"slices"
	"strings"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
	"github.com/diffgate/diffgate/internal/text/clip"
)

// GitHub's limits for a rule.
const (
	maxDescription = 1024
	maxTags        = 10
)

// securityScores place a security rule in GitHub's bands high, medium and low.
var securityScores = map[diffgate.Severity]string{
	diffgate.SeverityError:   "7.0",
	diffgate.SeverityWarning: "4.0",
	diffgate.SeverityNote:    "1.0",
}

// descriptorOf fills every field that code scanning requires, also for a rule
// of which only the name is known.
func descriptorOf(rule diffgate.Rule, seen diffgate.Severity) *gosarif.ReportingDescriptor {
	summary := cmp.Or(rule.Summary, rule.Qualified())
	help := cmp.Or(strings.TrimSpace(rule.Help), summary)
	firstParagraph, _, _ := strings.Cut(help, "\n\n")
	severity := cmp.Or(rule.Severity, seen)

	var tags []string
	for _, tag := range append([]string{rule.Analyzer}, rule.Tags...) {
		if len(tags) < maxTags && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	descriptor := &gosarif.ReportingDescriptor{
		ID:                   rule.Qualified(),
		ShortDescription:     &gosarif.MultiformatMessageString{Text: new(clip.To(maxDescription, summary))},
		FullDescription:      &gosarif.MultiformatMessageString{Text: new(clip.To(maxDescription, firstParagraph))},
		Help:                 &gosarif.MultiformatMessageString{Text: &help, Markdown: new(markdown.RuleHelp(rule))},
		DefaultConfiguration: &gosarif.ReportingConfiguration{Level: string(severity)},
		Properties:           gosarif.Properties{"tags": tags},
	}
	if address := markdown.WebAddress(rule.URL); address != "" {
		descriptor.HelpURI = &address
	}
	if slices.Contains(tags, "security") {
		descriptor.Properties["security-severity"] = securityScores[severity]
	}
	return descriptor
}
