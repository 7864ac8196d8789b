package cppcheck

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
)

// wholeProgramUnit returns the unit that depends on all the others.
func wholeProgramUnit(parts []*diffgate.Unit) *diffgate.Unit {
	unit := &diffgate.Unit{ID: "(whole program)"}
	// It runs few checks, so it closes no gap.
	unit.Skips = func(_ context.Context, name string) []diffgate.Gap {
		return []diffgate.Gap{{Path: name, Line: 1, EndLine: math.MaxInt32, Reason: "only the checks of the whole program read it"}}
	}
	key := cache.NewKey("cppcheck whole program")
	files := map[string]bool{}
	for _, part := range parts {
		key.Add(part.Key)
		unit.Cost += part.Cost
		for _, name := range part.Files {
			if !files[name] {
				files[name] = true
				unit.Files = append(unit.Files, name)
			}
		}
	}
	unit.Key = key.String()
	return unit
}

// needsWholeProgram reports whether a finding's rule looks at all the sources.
func needsWholeProgram(f diffgate.Finding) bool {
	return strings.HasPrefix(f.Rule, "ctu") || f.Rule == "unusedFunction" || f.Rule == "staticFunction"
}

// wholeProgram runs cppcheck on all sources at once. One that it cannot read is
// left out, since that source's own unit says so.
func (r *runner) wholeProgram(ctx context.Context) diffgate.Outcome {
	dir, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		return failed(cproject.NoSpace(err)).Outcome
	}
	defer os.RemoveAll(dir)
	var inputs []string
	for _, source := range r.side.Sources {
		if r.args.ignores(source.Path) || source.ID != source.Path {
			continue
		}
		// Resolved, each source keeps its own macros in the one run.
		text, res := r.enter(ctx, &job{Source: source})
		if res.Failure != nil && res.Failure.Kind == diffgate.FailureKilled {
			return res.Outcome
		}
		if res.Failure == nil {
			inputs, err = append(inputs, source.Operand()), errors.Join(err, writeFile(filepath.Join(dir, source.Path), text))
		}
	}
	if len(inputs) == 0 {
		return diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureParser, Message: "cppcheck can read none of the sources"}}
	}
	list := dir + ".txt"
	if err := cmp.Or(err, writeFile(list, strings.Join(inputs, "\n"))); err != nil {
		return failed(err).Outcome
	}
	whole := *r
	whole.timeout *= time.Duration(len(inputs))
	res := whole.run(ctx, dir, nil, "--file-list="+list)
	if res.gaveUp() && res.analysed {
		res.Failure = nil
	}
	res.Findings = slices.DeleteFunc(res.Findings, func(f diffgate.Finding) bool { return !needsWholeProgram(f) })
	return res.Outcome
}
