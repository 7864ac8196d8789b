// Package cppcheck runs cppcheck on C and C++, with or without a compile database.
//
// cppcheck's own preprocessor cannot read some valid code, does not know the
// system's macros, and does not tell which branches it took. So it is given a
// text in which #if and #include are resolved already, by the build's compiler
// or else by package cpp, and the lines that count as analysed are those in
// that text. Where it gives up, there are further ways in (ways.go).
//
// cppcheck exits 0 when it gives up on a file, and at times says nothing at
// all. So each run also reads a small header with sure defects: a run that does
// not report those has not analysed its file.
package cppcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cpp"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
)

// Options are the settings under c.cppcheck.
type Options struct {
	// Args are added to cppcheck's command line, such as --addon=misra.
	// Files that they name are read from the head, for both sides.
	Args []string `yaml:"args,omitempty"`

	// WholeProgram adds the checks that follow calls between files. They read
	// every source whenever one is affected.
	WholeProgram bool `yaml:"whole-program,omitempty"`

	// Program is the name or path of cppcheck.
	Program string `yaml:"program,omitempty"`
}

type analyzer struct {
	project *cproject.Project
	options Options
	args    arguments
}

// New returns the analyzer "cppcheck".
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	options.Program = cmp.Or(options.Program, "cppcheck")
	a := &analyzer{project: project, options: options, args: parseArguments(options.Args)}
	return &diffgate.Analyzer{
		Name:      defect.Cppcheck,
		Units:     a.units,
		Tool:      a.tool,
		Analyze:   a.analyze,
		Covers:    func(name string) bool { return cproject.Covers(name) && !a.args.ignores(name) },
		WhyUnread: project.WhyUnread,
		IsConfig:  a.args.names,
		Describe:  a.describe,
		Rules:     a.rules,
	}
}

// A job is the Data of a source's unit.
type job struct {
	*cproject.Source
	explores bool // cppcheck also tries the #ifdef configurations that it finds itself
	isEdited bool // the change edits its functions, so cppcheck must follow every branch
}

// maxExplored is the size of a source with its headers up to which cppcheck
// explores its configurations. It reads all of it again for each.
const maxExplored = 96 << 10

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) (units []*diffgate.Unit, err error) {
	side, err := a.project.SideWith(ctx, pass, a.options.Args)
	if err != nil {
		return nil, err
	}
	settings, err := a.args.key(pass.Tree)
	if err != nil {
		return nil, err
	}
	sourceOf := map[*diffgate.Unit]*cproject.Source{}
	add := func(sources []*cproject.Source) {
		for _, source := range sources {
			if a.args.ignores(source.Path) {
				continue
			}
			j := &job{Source: source, isEdited: side.HasEditedFunctions(source)}
			j.explores = !source.Speculative && (a.args.explores || !side.HasDatabase() && side.SizeAtHead(source) <= maxExplored)
			unit := side.Unit(source, fmt.Sprint(settings, side.HasDatabase(), j.explores, j.isEdited), reader(side))
			unit.Data, sourceOf[unit], units = j, source, append(units, unit)
		}
	}
	if add(side.Sources); a.options.WholeProgram && len(units) > 0 {
		units = append(units, wholeProgramUnit(units))
	}
	add(side.Headers)
	add(side.Configurations(ctx))
	side.Spare(ctx, defect.Cppcheck, sourceOf, func(unit *diffgate.Unit) string {
		j := unit.Data.(*job)
		return a.outline(ctx, side, j).With(side.HasDatabase(), j.explores, j.isEdited, j.Removed)
	})
	return units, nil
}

// reader tells which lines cppcheck is given.
func reader(side *cproject.Side) cproject.Reader {
	return func(ctx context.Context, source *cproject.Source) (cpp.Reading, error) {
		if !side.IsCompiled(ctx, source) {
			return side.Followed(ctx, source)
		}
		return cproject.ReadingOf(side.CompilerView(ctx, source, ownMacro(source)...))
	}
}

// ownMacro defines __CPPCHECK__ for a source that asks for it. Any other shares
// its view with the compiler's.
func ownMacro(source *cproject.Source) []string {
	if slices.Contains(source.Reserved(), "__CPPCHECK__") {
		return []string{"-D__CPPCHECK__=1"}
	}
	return nil
}

func (a *analyzer) tool(ctx context.Context, pass *diffgate.Pass) (string, error) {
	program, err := cproject.FindTool(a.options.Program)
	if err != nil {
		return "", err
	}
	version, err := a.project.Version(ctx, program)
	if err != nil {
		return "", err
	}
	side, err := a.project.Side(ctx, pass)
	if err != nil {
		return "", err
	}
	// cppcheck can do without the compiler, but then sees other code.
	if compilers, _ := side.Compilers(ctx); compilers != "" {
		version += " with " + compilers
	}
	return version, nil
}

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	r, err := a.newRunner(ctx, pass)
	if err != nil {
		return err
	}
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		j, ok := unit.Data.(*job)
		if !ok {
			return r.wholeProgram(ctx)
		}
		if j.Removed != "" {
			return failed(&diffgate.Failure{
				Kind:    diffgate.FailureBroken,
				Message: "the change removes " + j.Removed + ", which is still included",
				Remedy:  "remove the #include or restore the header; if the build now generates it, set c.configure or c.build",
			}).Outcome
		}
		if failure := r.side.CompileError(ctx, j.Source); failure != nil {
			return failed(failure).Outcome
		}
		// The outline has the flags' macros that are in use, but any of them bears on exploring.
		macros := slices.DeleteFunc(r.side.Defines(ctx, j.Source), func(define string) bool { return !j.explores && !strings.HasPrefix(define, "_") })
		settings := fmt.Sprint(r.identity, r.dialect(ctx, j), j.explores, macros)
		return r.side.Recall(j.Source, settings, a.outline(ctx, r.side, j), func() diffgate.Outcome { return r.source(ctx, j) })
	})
}

// outline returns the finer key of a source, or nil.
func (a *analyzer) outline(ctx context.Context, side *cproject.Side, j *job) *cproject.Outline {
	isCompiled := side.IsCompiled(ctx, j.Source)
	switch {
	case len(a.args.addons) > 0 || j.explores && isCompiled:
		return nil // an addon reads comments and layout
	case j.explores:
		return side.FollowedOutline(j.Source, nil)
	case isCompiled:
		if view, err := side.CompilerView(ctx, j.Source, ownMacro(j.Source)...); err == nil {
			return side.Outline(j.Source, view, cpp.Code)
		}
	default:
		if reading, err := side.Followed(ctx, j.Source); err == nil {
			return side.FollowedOutline(j.Source, reading)
		}
	}
	return nil
}
