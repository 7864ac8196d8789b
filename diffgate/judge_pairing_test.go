package diffgate

import (
	"slices"
	"testing"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

// pairedStates pairs the reports of a change that leaves sub/a.c alone, and
// returns the states of the base's and the head's findings and the pairs.
func pairedStates(t *testing.T, policy Policy, changes []git.Change, reports ...*unitReport) (states []State, pairs []string) {
	t.Helper()
	read := func(diff.Name) ([]byte, error) { return []byte("int f(int *p) { return *p; }\n"), nil }
	c := newComparison("", changes, diff.New(changes, read))
	c.Rules["tool/maybe-null"] = Rule{WhenCertain: "tool/null"}
	c.SetReports(reports, nil)
	p, err := c.pair(t.Context(), &policy)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range slices.Concat(p.defects[SideBase], p.defects[SideHead]) {
		states = append(states, d.State)
	}
	return states, slices.Collect(c.Pairs())
}

func saying(rule string, severity Severity) *sideReport {
	return &sideReport{Findings: []Finding{{Analyzer: "tool", Rule: rule, Severity: severity, Path: "sub/a.c", Line: 1, Column: 25, Message: rule}}}
}

func TestPairThatGetsWorseIsNew(t *testing.T) {
	const note, warning, failure = SeverityNote, SeverityWarning, SeverityError
	for name, test := range map[string]struct {
		base, head *sideReport
		failOn     Severity
		worse      string
	}{
		"unchanged":              {saying("null", warning), saying("null", warning), "", ""},
		"rises to the default":   {saying("null", note), saying("null", warning), "", ", but its severity has risen to fail-on"},
		"rises to fail-on":       {saying("null", warning), saying("null", failure), failure, ", but its severity has risen to fail-on"},
		"rises below fail-on":    {saying("null", note), saying("null", warning), failure, ""},
		"rises above fail-on":    {saying("null", warning), saying("null", failure), warning, ""},
		"rule becomes certain":   {saying("maybe-null", warning), saying("null", warning), "", ", but it was possible and is now certain"},
		"rule becomes uncertain": {saying("null", warning), saying("maybe-null", warning), "", ""},
	} {
		report := &unitReport{Analyzer: "tool", Affected: true, Base: test.base, Head: test.head}
		states, pairs := pairedStates(t, Policy{FailOn: FailOn(test.failOn)}, nil, report)
		want := []State{StateExisting, StateExisting}
		if test.worse != "" {
			want[1] = StateNew
		}
		line := "sub/a.c:1:25 tool/" + test.head.Findings[0].Rule + " was sub/a.c:1:25: same place and surroundings" + test.worse
		if !slices.Equal(states, want) || !slices.Equal(pairs, []string{line}) {
			t.Errorf("%s: got %v and %q, want %v and %q", name, states, pairs, want, line)
		}
	}
}

func TestCodeThatIsReadForTheFirstTimeIsOld(t *testing.T) {
	for name, test := range map[string]struct {
		input     git.Change
		otherGoes bool
		want      State
	}{
		"module added above it":  {git.Change{New: "sub/go.mod"}, false, StateExisting},
		"module added elsewhere": {git.Change{New: "other/go.mod"}, false, StateNew},
		"module edited":          {git.Change{Old: "sub/go.mod", New: "sub/go.mod"}, false, StateNew},
		"source added":           {git.Change{New: "sub/b.c"}, false, StateNew},
		"its own script added":   {git.Change{New: "sub/run"}, false, StateNew},
		"unit renamed":           {git.Change{New: "sub/go.mod"}, true, StateNew},
	} {
		reports := []*unitReport{{Analyzer: "tool", Unit: "new", Affected: true, Head: saying("null", SeverityError), ChangedInputs: []string{test.input.New}}}
		reports[0].Head.Held = []string{"sub/a.c", "sub/run"}
		if test.otherGoes {
			reports = append(reports, &unitReport{Analyzer: "tool", Unit: "old", Affected: true, Base: &sideReport{}})
		}
		if states, _ := pairedStates(t, Policy{}, []git.Change{test.input}, reports...); !slices.Equal(states, []State{test.want}) {
			t.Errorf("%s: got %v, want %s", name, states, test.want)
		}
	}
}

func TestSettledFindingThatMovedIsNotFixed(t *testing.T) {
	before := saying("null", SeverityError)
	before.Findings[0].Column--
	states, _ := pairedStates(t, Policy{}, nil,
		&unitReport{Analyzer: "tool", Unit: "unaffected", Head: saying("null", SeverityError)},
		&unitReport{Analyzer: "tool", Unit: "affected", Affected: true, Base: before, Head: saying("null", SeverityError)})
	if want := []State{StateExisting, StateExisting}; !slices.Equal(states, want) {
		t.Errorf("got %v, want %v", states, want)
	}
}
