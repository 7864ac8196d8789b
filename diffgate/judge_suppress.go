package diffgate

import (
	"slices"

	"github.com/diffgate/diffgate/internal/judge/source"
	"github.com/diffgate/diffgate/internal/text/glob"
)

// dropSilenced removes the findings in generated files and those that a
// comment suppresses, under any of their names.
func (p *pairing) dropSilenced(side Side, policy *Policy) {
	p.dropDisputed(side)
	silenced := map[*defect]bool{}
	silence := func(group []*defect, isSuppressed map[*defect]bool, canBeOne func(a, b *defect) bool) {
		for _, named := range slices.DeleteFunc(slices.Clone(group), func(d *defect) bool { return !isSuppressed[d] }) {
			for _, d := range group {
				silenced[d] = silenced[d] || d == named || (p.yields(d, named) || p.yields(named, d)) && canBeOne(d, named)
			}
		}
	}
	for inFile := range runsOf(p.defects[side], func(d *defect) string { return d.Path }) {
		text := p.files.Source(nameOn(side, inFile[0].Path))
		isGenerated, directives := !policy.ReportGenerated && text.IsGenerated(), text.Directives()
		isSuppressed := map[*defect]bool{}
		for _, d := range inFile {
			isSuppressed[d], silenced[d] = p.isSuppressed(d, directives.For(d.Line)), isGenerated && !d.Generated
		}
		for onLine := range runsOf(inFile, func(d *defect) int { return d.Line }) {
			silence(onLine, isSuppressed, func(_, _ *defect) bool { return true })
		}
		for _, inFunction := range p.pathEndsByFunction(inFile) {
			silence(inFunction, isSuppressed, endOnePath)
		}
	}
	p.defects[side] = slices.DeleteFunc(p.defects[side], func(d *defect) bool { return silenced[d] && !d.isFailure })
}

func (p *pairing) isSuppressed(d *defect, directives []source.Directive) bool {
	for _, directive := range directives {
		if !slices.ContainsFunc(directive.Rules, func(pattern string) bool { return glob.MatchRule(pattern, d.Analyzer, d.Rule) }) {
			continue
		}
		if directive.Reason != "" {
			return true
		}
		if d.side == SideHead {
			p.reasonless = append(p.reasonless, position(d.Path, directive.Line, 0))
		}
	}
	return false
}
