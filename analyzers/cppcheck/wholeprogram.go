package cppcheck

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
)

// wholeProgramUnit returns the unit that depends on all the others.
func wholeProgramUnit(parts []*diffgate.Unit) *diffgate.Unit {
	unit := &diffgate.Unit{ID: "(whole program)"}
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
	var args, inputs []string
	for _, source := range r.side.Sources {
		compiler, err := r.side.Compiler(ctx, source)
		if !r.side.HasDatabase() || err != nil {
			inputs = append(inputs, source.Operand())
			for _, dir := range source.SearchDirs() {
				if !slices.Contains(args, "-I"+dir) {
					args = append(args, "-I"+dir)
				}
			}
			continue
		}
		// Preprocessed, each source keeps its own macros in the one run.
		file, res := r.preprocessed(ctx, source, compiler)
		if res.Failure != nil && res.Failure.Kind == diffgate.FailureKilled {
			return res.Outcome
		}
		if file != "" {
			defer os.Remove(file)
			inputs = append(inputs, file)
		}
	}
	if len(inputs) == 0 {
		return diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureParser, Message: "cppcheck can read none of the sources"}}
	}
	list := filepath.Join(r.scratch, "sources.txt")
	if err := os.WriteFile(list, []byte(strings.Join(inputs, "\n")), 0o600); err != nil {
		return diffgate.Outcome{Failure: &diffgate.Failure{Kind: diffgate.FailureBroken, Message: err.Error()}}
	}
	whole := *r
	whole.timeout *= time.Duration(len(inputs))
	res := whole.run(ctx, args, "--file-list="+list)
	if res.gaveUp() && res.analysed {
		res.Failure = nil
	} else if res.Failure != nil {
		res.Failure.Command = ""
	}
	res.Findings = slices.DeleteFunc(res.Findings, func(f diffgate.Finding) bool { return !needsWholeProgram(f) })
	return res.Outcome
}
