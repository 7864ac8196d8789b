package rules

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
)

func TestLaterChecksWin(t *testing.T) {
	checks := []string{"all", "-S*", "-SA1*", "SA1019"}
	for name, want := range map[string]bool{"S1000": false, "ST1000": true, "SA1000": false, "SA1019": true, "SA4006": true} {
		if got := isChecked(checks, name); got != want {
			t.Errorf("%s is checked: %v, want %v", name, got, want)
		}
	}
}

func TestChoiceSwitchesRules(t *testing.T) {
	set, err := New(Choice{Enable: []string{"st*"}, Disable: []string{"ST1003", "printf"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"ST1005": true, "ST1003": false, "printf": false, "assign": true, "shadow": false} {
		if got := set.isOn(set.find(name)); got != want {
			t.Errorf("%s is on: %v, want %v", name, got, want)
		}
	}
}

func TestBadChoicesAreNamed(t *testing.T) {
	twin := &analysis.Analyzer{Name: "printf", Doc: "a twin", Run: func(*analysis.Pass) (any, error) { return nil, nil }}
	for want, test := range map[string]struct {
		choice Choice
		extra  []*analysis.Analyzer
	}{
		`no rule matches "prinft"`:    {choice: Choice{Disable: []string{"prinft"}}},
		`"absent" is not among`:       {choice: Choice{Settings: map[string]golangci.Settings{"absent": nil}}},
		"two passes are named printf": {extra: []*analysis.Analyzer{twin}},
	} {
		if _, err := New(test.choice, test.extra); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func TestParseNolint(t *testing.T) {
	for comment, want := range map[string][]string{
		"//nolint":                         {"all"},
		"//nolint:errcheck,Gosec // known": {"errcheck", "gosec"},
		"// nolint:errcheck it is a log":   {"errcheck"},
		"//nolintlint":                     nil,
		"// no lint":                       nil,
	} {
		if got := new(Config).parseNolint(comment); !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", comment, got, want)
		}
	}
}
