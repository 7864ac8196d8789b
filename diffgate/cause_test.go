package diffgate_test

import (
	"context"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestTheImportedRequirementIsTheCause(t *testing.T) {
	requirements := func(version string) string {
		return "require example.com/log " + version + "\n\n\nrequire example.com/store " + version + "\n"
	}
	repo := testkit.NewChange(t,
		files{"go.mod": requirements("v1.0.0"), "a.go": "package a\nimport \"example.com/store/db\"\nfunc f() {\ndb.Flush()\n}\n"},
		files{"go.mod": requirements("v1.1.0")})
	deprecations := &diffgate.Analyzer{
		Name: "deprecations",
		Units: func(_ context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
			module, _ := pass.Tree.Lookup("go.mod")
			return []*diffgate.Unit{{ID: "a", Key: module.ID, Files: []string{"a.go", "go.mod"}}}, nil
		},
		Analyze: func(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
			return pass.Each(ctx, units, func(*diffgate.Unit) (outcome diffgate.Outcome) {
				if pass.Side == diffgate.SideHead {
					outcome.Findings = []diffgate.Finding{{Rule: "deprecated", Path: "a.go", Line: 4, Message: "Flush is deprecated"}}
				}
				return outcome
			})
		},
	}
	result := check(t, repo, diffgate.Options{Analyzers: []*diffgate.Analyzer{deprecations}})
	if cause := result.Findings[0].Cause.String(); cause != "go.mod:4" {
		t.Errorf("the cause is %s, want go.mod:4", cause)
	}
}
