package ci_test

import (
	"os"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/analyzers/ci"
	"github.com/diffgate/diffgate/analyzers/exitzero"
	"github.com/diffgate/diffgate/analyzers/lostwrite"
	"github.com/diffgate/diffgate/analyzers/unwaited"
)

func TestManualShowsTheRules(t *testing.T) {
	manual, err := os.ReadFile("../../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	rules, err := ci.New(ci.Options{}).Rules(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := []string{exitzero.Bad, exitzero.Good, lostwrite.Bad, lostwrite.Good, unwaited.Bad, unwaited.Good}
	for _, rule := range rules {
		want = append(want, "`"+rule.ID+"`")
	}
	for _, text := range want {
		if !strings.Contains(string(manual), text) {
			t.Errorf("docs/ci.md lacks:\n%s", text)
		}
	}
}
