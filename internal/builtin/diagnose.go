package builtin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/diffgate/diffgate/diffgate"
)

// Diagnose says whether one of the selection's analyzers could do its work.
func (s *Selection) Diagnose(ctx context.Context, work diffgate.Work) []Check {
	err := work.Err
	if err == nil && len(work.Units) > 0 && work.Analyzer.Tool != nil {
		_, err = work.Analyzer.Tool(ctx, work.Pass)
	}
	checks := []Check{readiness(len(work.Units), err)}
	if setup := s.setups[work.Analyzer]; setup != nil && work.Err == nil {
		if diagnose := Find(work.Analyzer.Name).Diagnose; diagnose != nil {
			checks = append(checks, diagnose(ctx, setup, work, err)...)
		}
	}
	name := work.Analyzer.Name
	if work.Analyzer.Variant != "" {
		name += " (" + work.Analyzer.Variant + ")"
	}
	for i := range checks {
		checks[i].Subject = cmp.Or(checks[i].Subject, name)
	}
	return checks
}

func readiness(units int, err error) Check {
	switch {
	case err != nil:
		return Check{Status: Missing, Text: err.Error()}
	case units == 0:
		return Check{Status: Idle, Text: "there is nothing for it to read"}
	case units == 1:
		return Check{Status: OK, Text: "would run on 1 unit"}
	}
	return Check{Status: OK, Text: fmt.Sprintf("would run on %d units", units)}
}
