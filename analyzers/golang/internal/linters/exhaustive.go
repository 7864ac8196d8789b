package linters

import (
	"go/token"
	"go/types"
	"reflect"

	"github.com/nishanths/exhaustive"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
)

type exhaustiveSettings struct {
	Check                                           []string
	IgnoreEnumMembers, IgnoreEnumTypes              string
	DefaultSignifiesExhaustive, DefaultCaseRequired bool
	ExplicitExhaustiveSwitch, ExplicitExhaustiveMap bool
	PackageScopeOnly, CheckGenerated                bool
}

var exhaustiveLinter = &Linter{
	Name: "exhaustive", Summary: "report switches that miss a member of an enumeration", URL: "https://github.com/nishanths/exhaustive",
	subject: `type ([^\s:]+)`,
	needs:   driver.Needs{Trimmable: true, CommentsWith: "exhaustive:"},
	build: configured(exhaustiveSettings{CheckGenerated: true}, func(s exhaustiveSettings, _ *Env) (*analysis.Analyzer, error) {
		pass := WithGlobalFlags(exhaustive.Analyzer, s)
		return Around(pass, func(inner *analysis.Pass) (any, error) {
			export := inner.ExportObjectFact
			inner.ExportObjectFact = func(object types.Object, fact analysis.Fact) {
				numberMembers(fact)
				export(object, fact)
			}
			return pass.Run(inner)
		}), nil
	}),
}

// numberMembers replaces the positions in a fact, which only order the members.
// Otherwise any edit above an enumeration would have its importers analysed again.
func numberMembers(fact analysis.Fact) {
	members := reflect.ValueOf(fact).Elem().FieldByName("Members")
	positions := members.FieldByName("NameToPos").Interface().(map[string]token.Pos)
	for i, name := range members.FieldByName("Names").Interface().([]string) {
		positions[name] = token.Pos(i + 1)
	}
}
