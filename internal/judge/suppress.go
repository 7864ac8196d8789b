package judge

import (
	"slices"

	"github.com/diffgate/diffgate/internal/judge/diff"
	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/model"
	"github.com/diffgate/diffgate/internal/text/glob"
)

// dropSilenced removes the findings in generated files and those that a
// comment suppresses, under any of their names.
func (p *pairing) dropSilenced(side model.Side, policy *model.Policy) {
	p.dropDisputed(side)
	var kept []*defect
	for inFile := range runsOf(p.defects[side], func(d *defect) string { return d.Path }) {
		text := p.files.Get(diff.Name{Side: side, Path: inFile[0].Path}).On(side)
		isGenerated, directives := !policy.ReportGenerated && text.IsGenerated(), text.Directives()
		for onLine := range runsOf(inFile, func(d *defect) int { return d.Line }) {
			suppressed := slices.DeleteFunc(slices.Clone(onLine), func(d *defect) bool { return !p.isSuppressed(d, directives.For(d.Line)) })
			for _, d := range onLine {
				covers := func(other *defect) bool { return other == d || p.yields(d, other) || p.yields(other, d) }
				if d.isFailure || !isGenerated && !slices.ContainsFunc(suppressed, covers) {
					kept = append(kept, d)
				}
			}
		}
	}
	p.defects[side] = kept
}

func (p *pairing) isSuppressed(d *defect, directives []source.Directive) bool {
	for _, directive := range directives {
		if !slices.ContainsFunc(directive.Rules, func(pattern string) bool { return glob.MatchRule(pattern, d.Analyzer, d.Rule) }) {
			continue
		}
		if directive.Reason != "" {
			return true
		}
		if d.side == model.SideHead {
			p.reasonless = append(p.reasonless, model.Position(d.Path, directive.Line, 0))
		}
	}
	return false
}

// yields reports whether two defects on one line are one, named as the second.
func (p *pairing) yields(d, other *defect) bool {
	return slices.Contains(p.Rules[d.QualifiedRule()].YieldsTo, other.QualifiedRule())
}
