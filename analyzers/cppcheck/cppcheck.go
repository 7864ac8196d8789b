// Package cppcheck runs cppcheck on C and C++, with or without a compile database.
//
// cppcheck exits 0 when it gives up on a file, and at times says nothing at
// all. So each run also reads a small header with sure defects: a run that does
// not report those has not analysed its file.
//
// Where cppcheck gives up on a file that has a compile command, it tries again
// on what the compiler makes of that file (preprocess.go).
package cppcheck

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/cproject"
)

// Options are the settings under c.cppcheck.
type Options struct {
	// Args are added to cppcheck's command line, such as --library=posix.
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
}

// New returns the analyzer "cppcheck".
func New(project *cproject.Project, options Options) *diffgate.Analyzer {
	if options.Program == "" {
		options.Program = "cppcheck"
	}
	a := &analyzer{project: project, options: options}
	return &diffgate.Analyzer{
		Name:     "cppcheck",
		Units:    a.units,
		Tool:     a.tool,
		Analyze:  a.analyze,
		Covers:   cproject.Covers,
		Describe: a.describe,
		Rules:    a.rules,
	}
}

func (a *analyzer) units(ctx context.Context, pass *diffgate.Pass) ([]*diffgate.Unit, error) {
	side, err := a.project.SideWith(ctx, pass, a.options.Args)
	if err != nil {
		return nil, err
	}
	settings, err := settingsKey(pass.Head, a.options.Args, side.HasDatabase())
	if err != nil {
		return nil, err
	}
	units := side.Units(settings)
	if a.options.WholeProgram && len(units) > 0 {
		units = append(units, wholeProgramUnit(units))
	}
	for _, header := range side.Headers {
		units = append(units, header.Unit(settings))
	}
	return units, nil
}

func (a *analyzer) tool(ctx context.Context, pass *diffgate.Pass) (string, error) {
	program, err := cproject.FindTool(a.options.Program)
	if err != nil {
		return "", err
	}
	version, err := cproject.ToolVersion(ctx, program)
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

// A runner analyses the sources of one side.
type runner struct {
	pass    *diffgate.Pass
	side    *cproject.Side
	layout  *cproject.Layout
	program string
	timeout time.Duration
	scratch string
	canary  string   // the header with sure defects
	args    []string // the user's, with the head's files
	shown   []string // the user's, as written
}

const canary = `static int diffgate_canary_a(int n) { return n / 0; }
static int diffgate_canary_b(void) { int *p = 0; return *p; }
static void diffgate_canary_c(void) { int a[1]; a[2] = 0; }
`

func (a *analyzer) analyze(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
	r := &runner{pass: pass, timeout: pass.Timeout, shown: a.options.Args}
	var err error
	if r.program, err = cproject.FindTool(a.options.Program); err != nil {
		return err
	}
	if r.side, err = a.project.SideWith(ctx, pass, a.options.Args); err != nil {
		return err
	}
	if r.layout, err = r.side.Layout(ctx); err != nil {
		return err
	}
	if r.scratch, err = pass.TempDir(); err != nil {
		return err
	}
	r.canary = filepath.Join(r.scratch, canaryName)
	if err := os.WriteFile(r.canary, []byte(canary), 0o600); err != nil {
		return fmt.Errorf("%w; free some space or point TMPDIR elsewhere", err)
	}
	if r.args, err = withHeadFiles(pass.Head, a.options.Args, r.scratch); err != nil {
		return err
	}
	return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
		source, ok := unit.Data.(*cproject.Source)
		if !ok {
			return r.wholeProgram(ctx)
		}
		outcome := r.source(ctx, source)
		outcome.Findings = slices.DeleteFunc(outcome.Findings, func(f diffgate.Finding) bool {
			// A ctu rule is right on one file too, where it follows a call inside it.
			return needsWholeProgram(f) && !strings.HasPrefix(f.Rule, "ctu")
		})
		return outcome
	})
}
