package diffgate_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

type files = testkit.Files

func TestMain(m *testing.M) {
	testkit.Isolate()
	m.Run()
}

// toy returns an analyzer of a tiny language, which reads its files from disk
// as a real tool does. Each *.src file is a unit; "use FILE" takes in another.
//
//	bad(...)    is a finding
//	risky(...)  is one if any file of the unit says "strict"
//	garbled     is a limit of the parser, and "broken" does not compile
func toy() *diffgate.Analyzer {
	return &diffgate.Analyzer{
		Name:   "toy",
		Covers: func(path string) bool { return strings.HasSuffix(path, ".src") || strings.HasSuffix(path, ".h") },
		Units: func(_ context.Context, pass *diffgate.Pass) (units []*diffgate.Unit, err error) {
			for _, file := range pass.Tree.Files() {
				if !strings.HasSuffix(file.Path, ".src") || !pass.Tree.HoldsUnits(file.Path) {
					continue
				}
				unit := &diffgate.Unit{ID: file.Path, Key: file.ID, Files: []string{file.Path}, Cost: file.Size}
				text, err := pass.Tree.Read(file.Path)
				if err != nil {
					return nil, err
				}
				for line := range strings.Lines(string(text)) {
					if name, ok := strings.CutPrefix(strings.TrimSpace(line), "use "); ok {
						used, _ := pass.Tree.Lookup(name)
						unit.Key, unit.Files = unit.Key+used.ID, append(unit.Files, cmp.Or(used.Path, name))
					}
				}
				units = append(units, unit)
			}
			return units, nil
		},
		Analyze: func(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
			return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome { return analyzeToy(ctx, pass, unit) })
		},
	}
}

func analyzeToy(ctx context.Context, pass *diffgate.Pass, unit *diffgate.Unit) (outcome diffgate.Outcome) {
	dir, err := pass.Tree.Dir(ctx, unit.Files...)
	texts := make([]string, len(unit.Files))
	for i := 0; err == nil && i < len(texts); i++ {
		var data []byte
		data, err = os.ReadFile(filepath.Join(dir, unit.Files[i]))
		texts[i] = string(data)
	}
	if err != nil {
		return diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureBroken, Message: pass.Tree.Scrub(err.Error())}}
	}
	isStrict := strings.Contains(strings.Join(texts, ""), "strict")
	for i, text := range texts {
		for n, line := range strings.Split(text, "\n") {
			for word, kind := range map[string]diffgate.FailureKind{"garbled": diffgate.FailureParser, "broken": diffgate.FailureBroken} {
				if strings.Contains(line, word) {
					return diffgate.Outcome{Failure: &diffgate.Failure{Kind: kind, Path: unit.Files[i], Line: n + 1, Message: line}}
				}
			}
			for _, rule := range []string{"bad", "risky"} {
				if at := strings.Index(line, rule+"("); at >= 0 && (rule == "bad" || isStrict) {
					outcome.Findings = append(outcome.Findings, diffgate.Finding{Rule: rule, Path: unit.Files[i], Line: n + 1, Column: at + 1, Message: "do not"})
				}
			}
		}
	}
	return outcome
}

// check judges a repository against main, with the toy unless told otherwise,
// and holds the gate to leaving the repository alone.
func check(t *testing.T, repo *testkit.Repo, options diffgate.Options) *diffgate.Result {
	t.Helper()
	options.Dir = cmp.Or(options.Dir, repo.Dir)
	if !options.Staged {
		options.Base = cmp.Or(options.Base, "main")
	}
	if options.Analyzers == nil {
		options.Analyzers = []*diffgate.Analyzer{toy()}
	}
	before := repo.State()
	result, err := diffgate.Check(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if after := repo.State(); !slices.Equal(before, after) {
		t.Errorf("the run wrote to the repository: %q", slices.DeleteFunc(after, func(s string) bool { return slices.Contains(before, s) }))
	}
	return result
}

// summary is the verdict, then each new and fixed finding.
func summary(result *diffgate.Result) string {
	text := string(result.Verdict)
	for _, f := range result.Findings {
		if f.State != diffgate.StateExisting {
			text += fmt.Sprintf(", %s %s:%d", f.State, f.Path, f.Line)
		}
	}
	return text
}

func want(t *testing.T, result *diffgate.Result, expected string) {
	t.Helper()
	if got := summary(result); got != expected {
		t.Errorf("got %q, want %q; problems: %+v", got, expected, result.Problems)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
