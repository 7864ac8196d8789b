package pipeline

import "testing"

func TestConditionsOfJobs(t *testing.T) {
	for condition, want := range map[string]struct{ followsFailure, isSkipped bool }{
		"":                                      {false, true},
		"github.ref == 'refs/heads/main'":       {false, true},
		"${{ always() }}":                       {false, false},
		"${{ !cancelled() }}":                   {false, false},
		"${{ !failure() && !cancelled() }}":     {false, true},
		"${{ !(failure() || cancelled()) }}":    {false, true},
		"failure()":                             {true, false},
		"always() && needs.a.result=='failure'": {true, false},

		"always() && contains(needs.*.result, 'failure')":      {true, false},
		"always() && !contains(needs.*.result, 'failure')":     {false, true},
		"always() && (needs.a.result == 'failure' || env.ALL)": {false, false},
	} {
		spelled := compact(condition)
		if follows, skipped := jobFollowsFailure(spelled), isSkippedOnFailure(spelled); follows != want.followsFailure || skipped != want.isSkipped {
			t.Errorf("%q: got %t and %t, want %+v", condition, follows, skipped, want)
		}
	}
}
