package diffgate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/git"
	"github.com/diffgate/diffgate/internal/judge/diff"
)

// judged returns what is shown of one file's findings. The rule "late/leak"
// yields to "first/leak", and both report where a path ends.
func judged(t *testing.T, before, after string, base, head []Finding) string {
	t.Helper()
	changes := []git.Change{{Old: "a.c", New: "a.c"}}
	c := newComparison("", changes, diff.New(changes, func(at diff.Name) ([]byte, error) {
		return []byte(map[bool]string{true: before, false: after}[at.IsBase]), nil
	}))
	c.Rules["first/leak"], c.Rules["late/leak"] = Rule{PathEnd: true}, Rule{PathEnd: true, YieldsTo: []string{"first/leak"}}
	c.SetReports([]*unitReport{{Affected: true, Base: &sideReport{Findings: base}, Head: &sideReport{Findings: head}}}, nil)
	var result Result
	if err := (&evidence{Comparisons: []*comparison{c}}).Judge(t.Context(), &result); err != nil {
		t.Fatal(err)
	}
	var shown []string
	for _, f := range result.Findings {
		shown = append(shown, fmt.Sprintf("%s %s:%d%v", map[bool]State{false: f.State, true: "suppressed"}[f.Suppressed], f.Analyzer, f.Line, f.Also))
	}
	return strings.Join(shown, ", ")
}

func leak(analyzer string, line int, subject string) Finding {
	return Finding{Analyzer: analyzer, Rule: "leak", Path: "a.c", Line: line, Subject: subject}
}

func TestOneDefectIsOneFinding(t *testing.T) {
	const (
		text     = "int f(void) {\np = get();\nuse(p);\nreturn 0;\n}\n"
		silenced = "int f(void) {\np = get();\nuse(p);\nreturn 0; // diffgate:ignore first/leak on purpose\n}\n"
		newExit  = "int f(void) {\np = get();\nuse(p);\nif (bad) return 1;\nreturn 0;\n}\n"
	)
	type findings = []Finding
	for _, test := range []struct {
		name, before, after string
		base, head          findings
		want                string
	}{
		{"on one line", "", text, nil, findings{leak("first", 4, ""), leak("late", 4, "")}, "new first:4[late/leak]"},
		{"on two lines", "", text, nil, findings{leak("first", 4, "p"), leak("late", 3, "p")}, "new first:4[late/leak]"},
		{"of two things", "", text, nil, findings{leak("first", 4, "p"), leak("late", 3, "q")}, "new late:3[], new first:4[]"},
		{"one tool knew it", text, text + "\n", findings{leak("late", 4, "")}, findings{leak("first", 4, ""), leak("late", 4, "")}, "existing first:4[late/leak]"},
		{"an old leak excuses no new exit", text, newExit, findings{leak("late", 3, "p")}, findings{leak("late", 3, "p"), leak("first", 4, "p")}, "new first:4[], existing late:3[]"},
		{"suppressed under one name", "", silenced, nil, findings{leak("first", 4, "p"), leak("late", 3, "p")}, ""},
		{"a suppression is no repair", text, silenced, findings{leak("first", 4, "p")}, findings{leak("first", 4, "p")}, "suppressed first:4[]"},
	} {
		if got := judged(t, test.before, test.after, test.base, test.head); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
