// Package linters holds the linters and formatters that a .golangci.yml can
// enable besides the standard five, under golangci-lint's names, with its
// settings and in its wording.
//
// To add one, write a file with its settings type and its [Linter], and list it
// in table.go. Three things need care:
//
//   - Both sides of a change, and modules with different settings, are analysed
//     at once. A pass that keeps settings in package variables goes through a [Global].
//   - The disk holds another side. A pass that opens files says so in its Needs.
//   - Linters are set up on every run, also when the cache has all answers.
//     Costly work waits for the first package.
package linters

import (
	"fmt"
	"go/version"
	"path"
	"regexp"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/analysis"

	"github.com/diffgate/diffgate/analyzers/golang/internal/driver"
	"github.com/diffgate/diffgate/analyzers/golang/internal/golangci"
)

// A Linter describes one linter or formatter.
type Linter struct {
	Name, Summary, URL string

	// HasChecks says that each message starts with the name of a check and a
	// colon. Checks, which may be nil, lists them.
	HasChecks bool
	Checks    func() []Check

	Measures, Unanimous bool     // as in a diffgate.Rule
	YieldsTo            []string // rules that report some of the same defects

	needs   driver.Needs
	sinceGo string // the first version of Go to which it applies
	subject string // an expression whose group finds in a message what it is about
	build   builder

	fixesIgnoreImports bool
}

// A Check is one of a linter's many rules.
type Check struct {
	Name, Summary, Bad, Good string
	Measures                 bool
}

// An Env is the place for which a linter is set up. Its folders are the repository's.
type Env struct {
	Module, ModuleDir string
	Go                string // the version, such as 1.24
	Base              string // from where the settings' paths count
	ConfigDir         string

	// Only names the checks that are wanted, where not all are.
	Only []string

	// Read returns a file of the repository that a setting names.
	Read func(path string) ([]byte, error)

	lacking []string
}

// lacks notes a setting that has no effect here.
func (e *Env) lacks(setting string) { e.lacking = append(e.lacking, setting) }

func (e *Env) atLeast(goVersion string) bool { return version.Compare("go"+e.Go, "go"+goVersion) >= 0 }

// absolute stands in for the place of a checkout, which patterns are written
// against but results must not depend on. Its name is guessed from the module's.
func (e *Env) absolute(name string) string {
	prefix, _, _ := module.SplitPathVersion(e.Module)
	return path.Join("/checkout", path.Base(strings.TrimSuffix(prefix, "/"+e.ModuleDir)), name)
}

// expand fills in the placeholders of a path in the settings.
func (e *Env) expand(setting string) string {
	return strings.NewReplacer("${base-path}", e.absolute(e.Base), "${config-path}", e.absolute(e.ConfigDir)).Replace(setting)
}

// An Instance is a linter with its settings.
type Instance struct {
	*Linter
	Passes  []*analysis.Analyzer // none if it does not apply
	Needs   driver.Needs
	Lacking []string // settings that have no effect

	subject *regexp.Regexp
}

// New sets the linter up.
func (l *Linter) New(settings golangci.Settings, env Env) (*Instance, error) {
	passes, err := l.build.passes(settings, &env)
	if err != nil {
		return nil, fmt.Errorf("the settings of %s: %w", l.Name, err)
	}
	instance := &Instance{Linter: l, Needs: l.needs, Lacking: env.lacking}
	instance.Needs.Settings = fmt.Sprint(settings)
	if l.sinceGo == "" || env.atLeast(l.sinceGo) {
		instance.Passes = passes
	}
	for i, pass := range instance.Passes {
		if l.fixesIgnoreImports {
			instance.Passes[i] = mendingImports(pass)
		}
	}
	if l.subject != "" {
		instance.subject = regexp.MustCompile(l.subject)
	}
	return instance, nil
}

// Subject returns what a message is about, or "".
func (i *Instance) Subject(message string) string {
	if i.subject != nil {
		if match := i.subject.FindStringSubmatch(message); match != nil {
			return match[1]
		}
	}
	return ""
}

// Settings lists the keys of the linter's settings.
func (l *Linter) Settings() []string { return golangci.Keys(l.build.defaults) }

// A builder makes a linter's passes from its settings.
type builder struct {
	defaults any // a value of the settings type
	passes   func(golangci.Settings, *Env) ([]*analysis.Analyzer, error)
}

// several builds a linter whose checks are passes of their own.
func several[S any](defaults S, build func(S, *Env) ([]*analysis.Analyzer, error)) builder {
	return builder{defaults, func(raw golangci.Settings, env *Env) ([]*analysis.Analyzer, error) {
		settings := defaults
		unknown, err := raw.Decode(&settings)
		if err != nil {
			return nil, err
		}
		env.lacking = unknown
		return build(settings, env)
	}}
}

// configured builds a linter of one pass.
func configured[S any](defaults S, build func(S, *Env) (*analysis.Analyzer, error)) builder {
	return several(defaults, func(settings S, env *Env) ([]*analysis.Analyzer, error) {
		pass, err := build(settings, env)
		return []*analysis.Analyzer{pass}, err
	})
}

// fixed builds a linter that has no settings.
func fixed(newPass func() *analysis.Analyzer) builder {
	return configured(struct{}{}, func(struct{}, *Env) (*analysis.Analyzer, error) { return newPass(), nil })
}

// just adapts a pass that its package exports as a variable.
func just(pass *analysis.Analyzer) func() *analysis.Analyzer {
	return func() *analysis.Analyzer { return pass }
}

// asCheck returns a pass whose messages start with a check's name.
func asCheck(name string, pass *analysis.Analyzer) *analysis.Analyzer {
	return Around(pass, func(inner *analysis.Pass) (any, error) {
		report := inner.Report
		inner.Report = func(d analysis.Diagnostic) {
			d.Message = name + ": " + d.Message
			report(d)
		}
		return pass.Run(inner)
	})
}

// checksOf describes passes as checks.
func checksOf(passes []*analysis.Analyzer) (checks []Check) {
	for _, pass := range passes {
		summary, _, _ := strings.Cut(strings.TrimSpace(pass.Doc), "\n\n")
		checks = append(checks, Check{Name: pass.Name, Summary: strings.Join(strings.Fields(summary), " ")})
	}
	return checks
}
