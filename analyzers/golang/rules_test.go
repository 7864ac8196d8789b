package golang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
)

// wantMarked expects a new finding on each line of a.go that ends in "// want RULE".
func wantMarked(t *testing.T, options Options, text string) {
	t.Helper()
	var want []string
	for i, line := range strings.Split(text, "\n") {
		if _, rule, ok := strings.Cut(line, "// want "); ok {
			want = append(want, fmt.Sprintf("a.go:%d %s", i+1, rule))
		}
	}
	g := newGate(t, files{}, files{"a.go": text})
	g.options = options
	g.wantNew(want...)
}

func TestErrcheckExclusions(t *testing.T) {
	wantMarked(t, Options{Unchecked: []string{"(*example.com/shop.Tx).Log*"}}, `package a

import (
	"fmt"
	"os"
)

type Tx struct{ Err error }

func (t *Tx) Rollback() error { return t.Err }
func (t *Tx) Commit() error   { return t.Err }
func (t *Tx) LogLine() error  { return t.Err }

func Use(f *os.File, tx *Tx, t interface{ Cleanup(func()) }, errs chan error) {
	fmt.Println()
	fmt.Fprintln(f)
	f.Close()
	tx.LogLine()
	defer os.Remove("a")
	defer tx.Rollback()
	defer func() { os.RemoveAll("a") }()
	t.Cleanup(func() { os.Remove("a") })
	os.Remove("a") // want errcheck
	tx.Rollback() // want errcheck
	defer tx.Commit() // want errcheck
	go tx.Commit() // want errcheck
	<-errs
}
`)
}

func TestSuppressions(t *testing.T) {
	wantMarked(t, Options{}, `package a

//lint:file-ignore SA4003 the whole file

var Do func() error

var n int

func Lines(u uint) bool {
	Do() //nolint
	Do() //nolint:gosec, errcheck // a reason
	Do() //nolint:gosec // want errcheck
	Do() //nolinter // want errcheck
	n = n //nolint:govet
	//lint:ignore SA4018 covers vet's name for the same defect
	n = n
	//lint:ignore sa40* a pattern
	n = n
	//lint:ignore SA4018
	n = n // want assign
	return u < 0
}

// Block is covered as a whole.
//
//nolint:errcheck
func Block() {
	Do()
}

func After() {
	Do() // want errcheck
}

//lint:ignore U1000 kept for later
func kept() {}

func alsoKept() {} //nolint:unused

func dropped() {} // want U1000
`)
}

func TestChoiceOfRules(t *testing.T) {
	const text = "package a\n\nfunc Is(b bool, u uint) bool {\n\tif b == true {\n\t\treturn u < 0\n\t}\n\treturn b\n}\n"
	g := newGate(t, files{"a.go": text}, files{"sub/a.go": text})
	g.wantNew("sub/a.go:5 SA4003")

	g.options = Options{Enable: []string{"S*"}, Disable: []string{"SA4*"}}
	if result := g.wantNew("sub/a.go:4 S1002"); result.Verdict != diffgate.VerdictPass {
		t.Errorf("advice gave the verdict %s", result.Verdict)
	}

	// The head's files serve both sides, so a.go's old code does not become new.
	g.options, g.all = Options{}, true
	g.Write(files{"staticcheck.conf": "\ufeffchecks = [\"inherit\", \"S1002\"]\r\n", "sub/staticcheck.conf": `checks = ["inherit", "-SA4*"]`})
	result := g.wantNew("sub/a.go:4 S1002")
	if got := inState(result, diffgate.StateExisting); !slices.Equal(got, []string{"a.go:4 S1002", "a.go:5 SA4003"}) {
		t.Errorf("existing: %v", got)
	}
}

func TestRulesAreDescribed(t *testing.T) {
	all, err := New(Options{}).Rules(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]diffgate.Rule{}
	for _, rule := range all {
		byName["go/"+rule.ID] = rule
	}
	for _, rule := range all {
		if rule.Summary == "" || strings.Contains(rule.Summary, "\n") || !rule.Optional && rule.Severity != diffgate.SeverityWarning {
			t.Errorf("%+v", rule)
		}
		for _, other := range rule.YieldsTo {
			if byName[other].ID == "" {
				t.Errorf("%s yields to %s, which is no rule", rule.ID, other)
			}
		}
	}
	for name, optional := range map[string]bool{"printf": false, "nilness": false, "SA1019": false, "U1000": false, "ST1005": true, "shadow": true} {
		if rule, ok := byName["go/"+name]; !ok || rule.Optional != optional {
			t.Errorf("%s: %+v", name, rule)
		}
	}
}
