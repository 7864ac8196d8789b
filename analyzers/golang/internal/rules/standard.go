package rules

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/gordonklaus/ineffassign/pkg/ineffassign"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inline"
	"golang.org/x/tools/go/analysis/passes/printf"
	"golang.org/x/tools/go/analysis/passes/shadow"
	"golang.org/x/tools/go/analysis/passes/unusedresult"
	"honnef.co/go/tools/config"
	"honnef.co/go/tools/unused"

	"github.com/diffgate/diffgate/analyzers/golang/internal/linters"
)

// golangci-lint's standard linters are rules of the gate's own catalog. A chooser
// picks those of one linter by its settings, and names the settings that it lacks.
type chooser func(b *builder, linter string) (rules []*Rule, lacking []string, err error)

func (b *builder) standardLinter(name string) chooser {
	switch {
	case name == "staticcheck", b.File.V1 && (name == "gosimple" || name == "stylecheck"):
		return chooseStaticcheck
	case name == "govet":
		return chooseGovet
	case name == "errcheck":
		return chooseErrcheck
	case name == "ineffassign":
		return chooseIneffassign
	case name == "unused":
		return chooseUnused
	}
	return nil
}

// wrapped wraps the passes whose settings are package variables,
// which another module's configuration may change, and one that needs mending.
func wrapped(pass *analysis.Analyzer) *analysis.Analyzer {
	switch pass {
	case shadow.Analyzer, unusedresult.Analyzer, ineffassign.Analyzer:
		return linters.WithGlobalFlags(pass, struct{}{})
	case inline.Analyzer:
		return newInline()
	case unused.Analyzer.Analyzer:
		return newUnused(defaultUnusedOptions)
	}
	return pass
}

func chooseErrcheck(b *builder, linter string) ([]*Rule, []string, error) {
	var s errcheckSettings
	lacking, err := b.File.Settings[linter].Decode(&s)
	err = cmp.Or(err, s.compile())
	return []*Rule{withSettings(enabledAs(linter, b.set.find("errcheck")), newErrcheck(s, b.set.choice.Unchecked))}, lacking, err
}

func chooseIneffassign(b *builder, linter string) ([]*Rule, []string, error) {
	var s struct{ CheckEscapingErrors bool }
	lacking, err := b.File.Settings[linter].Decode(&s)
	return []*Rule{withSettings(enabledAs(linter, b.set.find("ineffassign")), linters.WithGlobalFlags(ineffassign.Analyzer, s))}, lacking, err
}

var (
	defaultUnusedOptions = unused.DefaultOptions
	unusedOptions        linters.Global
)

func newUnused(options unused.Options) *analysis.Analyzer {
	return unusedOptions.Guard(unused.Analyzer.Analyzer, fmt.Sprint(options), func() error {
		unused.DefaultOptions = options
		return nil
	})
}

func chooseUnused(b *builder, linter string) ([]*Rule, []string, error) {
	options := defaultUnusedOptions
	lacking, err := b.File.Settings[linter].Decode(&options)
	options.ExportedIsUsed = true // a package cannot tell
	return []*Rule{withSettings(enabledAs(linter, b.set.find("U1000")), newUnused(options))}, lacking, err
}

// tooNew lists checks that golangci-lint 2.12 does not have. They run only if
// named, so that code which it accepts does not start to fail.
var tooNew = []string{"scannererr", "sqlrowserr", "SA9010"}

type staticcheckSettings struct{ Checks, Initialisms, DotImportWhitelist, HTTPStatusCodeWhitelist []string }

func chooseStaticcheck(b *builder, linter string) (rules []*Rule, lacking []string, err error) {
	s := staticcheckSettings{Checks: []string{"all", "-ST1000", "-ST1003", "-ST1016", "-ST1020", "-ST1021", "-ST1022"}}
	group := "all"
	if b.File.V1 { // which has a linter for each group, and none for QF
		s.Checks, group = []string{"all"}, map[string]string{"staticcheck": "SA*", "gosimple": "S*", "stylecheck": "ST*"}[linter]
	}
	lacking, err = b.File.Settings[linter].Decode(&s)
	b.staticcheck = b.staticcheck.Merge(config.Config{
		Initialisms: s.Initialisms, DotImportWhitelist: s.DotImportWhitelist, HTTPStatusCodeWhitelist: s.HTTPStatusCodeWhitelist,
	})
	for _, rule := range b.set.All {
		if rule.linter() == "staticcheck" && matches(group, rule.Name) && isChecked(s.Checks, rule.Name) &&
			(!slices.Contains(tooNew, rule.Name) || slices.Contains(s.Checks, rule.Name)) {
			rules = append(rules, enabledAs(linter, rule))
		}
	}
	return rules, lacking, err
}

type govetSettings struct {
	Enable, Disable       []string
	EnableAll, DisableAll bool
	CheckShadowing        bool // in version 1
	Settings              struct {
		Printf       struct{ Funcs []string }
		Shadow       struct{ Strict bool }
		Unusedresult struct{ Funcs, Stringmethods []string }
	}
}

func chooseGovet(b *builder, linter string) (rules []*Rule, lacking []string, err error) {
	var s govetSettings
	lacking, err = b.File.Settings[linter].Decode(&s)
	for _, name := range s.Enable {
		if b.set.find(name) == nil && name != "findcall" { // that is a sample, which finds nothing
			lacking = append(lacking, "enable."+name)
		}
	}
	for _, rule := range b.set.All {
		if rule.linter() != "govet" || !s.enables(rule) {
			continue
		}
		rule = enabledAs(linter, rule)
		switch {
		case rule.upstream == shadow.Analyzer:
			rule = withSettings(rule, linters.WithGlobalFlags(shadow.Analyzer, s.Settings.Shadow))
		case rule.upstream == unusedresult.Analyzer:
			rule = withSettings(rule, linters.WithGlobalFlags(unusedresult.Analyzer, s.Settings.Unusedresult))
		case rule.upstream == printf.Analyzer && len(s.Settings.Printf.Funcs) > 0:
			rule = withSettings(rule, printfWith(s.Settings.Printf.Funcs))
			rule.needs.Settings = fmt.Sprint(s.Settings.Printf.Funcs)
		}
		rules = append(rules, rule)
	}
	return rules, lacking, err
}

func (s *govetSettings) enables(rule *Rule) bool {
	named, disabled := slices.Contains(s.Enable, rule.Name), slices.Contains(s.Disable, rule.Name)
	switch {
	case slices.Contains(tooNew, rule.Name):
		return named
	case s.EnableAll:
		return !disabled
	case named, s.CheckShadowing && rule.Name == "shadow":
		return true
	}
	return !disabled && !s.DisableAll && (!rule.optional && rule.Name != "nilness" || rule.Name == "inline")
}

// printfWith takes more functions for printers. The pass's flag for that would
// hold for the whole process, so they are passed off as facts instead.
func printfWith(funcs []string) *analysis.Analyzer {
	return linters.Around(printf.Analyzer, func(pass *analysis.Pass) (any, error) {
		importFact := pass.ImportObjectFact
		pass.ImportObjectFact = func(object types.Object, fact analysis.Fact) bool {
			fn, ok := object.(*types.Func)
			if !ok || !slices.ContainsFunc(funcs, func(name string) bool { return name == fn.FullName() || strings.EqualFold(name, fn.Name()) }) {
				return importFact(object, fact)
			}
			kind := printf.KindPrint
			if strings.HasSuffix(fn.Name(), "f") {
				kind = printf.KindPrintf
			}
			reflect.ValueOf(fact).Elem().FieldByName("Kind").Set(reflect.ValueOf(kind))
			return true
		}
		return printf.Analyzer.Run(pass)
	})
}
