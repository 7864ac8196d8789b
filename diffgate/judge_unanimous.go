package diffgate

import (
	"slices"
)

// dropDisputed removes the findings of unanimous rules that some unit which
// holds their file does not report, as when only another system uses a function.
func (p *pairing) dropDisputed(side Side) {
	var holders map[[2]string][]*unitReport // by analyzer and file
	p.defects[side] = slices.DeleteFunc(p.defects[side], func(d *defect) bool {
		if !p.Rules[d.QualifiedRule()].Unanimous {
			return false
		}
		if holders == nil {
			holders = p.holders()
		}
		voters := holders[[2]string{d.Analyzer, d.Path}]
		// An unaffected unit reports it on both sides, but there may have been dissent.
		if d.settled && slices.ContainsFunc(voters, func(r *unitReport) bool { return r.dissents(SideBase, d) }) {
			d.settled = false
		}
		return slices.ContainsFunc(voters, func(r *unitReport) bool { return r.dissents(side, d) })
	})
}

func (p *pairing) holders() map[[2]string][]*unitReport {
	holders := map[[2]string][]*unitReport{}
	for _, report := range p.Reports {
		for _, side := range sides {
			if said := report.on(side); said != nil {
				for _, name := range said.Held {
					holders[[2]string{report.Analyzer, name}] = append(holders[[2]string{report.Analyzer, name}], report)
				}
			}
		}
	}
	return holders
}

// dissents reports whether a unit read a defect's file on one side and did not
// find the defect, on whatever line.
func (r *unitReport) dissents(side Side, d *defect) bool {
	said := r.on(side)
	if !r.Affected {
		said = r.Head
	}
	return said != nil && said.Failure == nil && slices.Contains(said.Held, d.Path) &&
		!slices.ContainsFunc(said.Findings, func(f Finding) bool { return f.Rule == d.Rule && f.Path == d.Path && f.Message == d.Message })
}
