package linters

import (
	"cmp"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
	"github.com/diffgate/diffgate/internal/cache"
)

// Most upstream passes take their settings as flags. A settings type then needs
// no code: each field sets the flag of the like name, or the one in its tag.

// byFlags builds a linter whose constructor gives each pass settings of its own.
func byFlags[S any](defaults S, newPass func() *analysis.Analyzer) builder {
	return configured(defaults, func(settings S, _ *Env) (*analysis.Analyzer, error) { return withFlags(newPass(), settings) })
}

// byGlobalFlags builds a linter whose flags set package variables.
func byGlobalFlags[S any](defaults S, newPass func() *analysis.Analyzer) builder {
	newPass = sync.OnceValue(newPass) // a second call would reset them
	return configured(defaults, func(settings S, _ *Env) (*analysis.Analyzer, error) { return WithGlobalFlags(newPass(), settings), nil })
}

func withFlags(pass *analysis.Analyzer, settings any) (*analysis.Analyzer, error) {
	for _, v := range flagValues("", reflect.ValueOf(settings)) {
		if err := setFlag(pass, v); err != nil {
			return nil, err
		}
	}
	return pass, nil
}

type flagValue struct{ name, value string }

// flagValues leaves out empty strings and lists, so that their flags keep their defaults.
func flagValues(prefix string, settings reflect.Value) (values []flagValue) {
	for field, value := range settings.Fields() {
		name, text := prefix+cmp.Or(field.Tag.Get("flag"), field.Name), fmt.Sprint(value)
		if list, ok := value.Interface().([]string); ok {
			text = strings.Join(list, ",")
		}
		if value.Kind() == reflect.Struct {
			values = append(values, flagValues(name+".", value)...)
		} else if text != "" {
			values = append(values, flagValue{name, text})
		}
	}
	return values
}

func findFlag(pass *analysis.Analyzer, name string) (found *flag.Flag) {
	pass.Flags.VisitAll(func(f *flag.Flag) {
		if golangci.SameKey(f.Name, name) {
			found = f
		}
	})
	if found == nil {
		panic(fmt.Sprintf("the pass %s has no flag %s", pass.Name, name)) // a settings type is out of step with its module
	}
	return found
}

func setFlag(pass *analysis.Analyzer, v flagValue) error {
	f := findFlag(pass, v.name)
	if err := f.Value.Set(v.value); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

// globalFlags is the state of one pass's flags.
type globalFlags struct {
	Global
	original map[string]string // of those that were ever set
}

var flagsOf cache.Flights[*analysis.Analyzer, *globalFlags]

// WithGlobalFlags returns a pass that runs with its flags set from a settings
// type, whatever other settings are in use. For it to be safe, every use of the
// pass must go through here.
func WithGlobalFlags(pass *analysis.Analyzer, settings any) *analysis.Analyzer {
	state, _ := flagsOf.Do(pass, func() (*globalFlags, error) { return &globalFlags{original: map[string]string{}}, nil })
	values := flagValues("", reflect.ValueOf(settings))
	return state.Guard(pass, fmt.Sprint(values), func() error {
		for _, v := range values {
			if _, ok := state.original[v.name]; !ok {
				state.original[v.name] = findFlag(pass, v.name).Value.String()
			}
		}
		for name, value := range state.original {
			if i := slices.IndexFunc(values, func(v flagValue) bool { return v.name == name }); i >= 0 {
				value = values[i].value
			}
			_ = setFlag(pass, flagValue{name, ""}) // empties a flag that appends; others may refuse
			if err := setFlag(pass, flagValue{name, value}); err != nil {
				return err
			}
		}
		return nil
	})
}
