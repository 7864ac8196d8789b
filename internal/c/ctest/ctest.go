// Package ctest holds what the tests of the C analyzers share.
package ctest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/compdb"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// WriteDatabase lays build/ out as an out-of-tree build would: ignored by git,
// with absolute paths. command is a compiler and its flags.
func WriteDatabase(t testing.TB, repo *testkit.Repo, command string, sources ...string) {
	t.Helper()
	build := filepath.Join(repo.Dir, "build")
	var entries []compdb.Entry
	for _, source := range sources {
		file := filepath.Join(repo.Dir, source)
		arguments := append(compdb.Split(command), "-I"+filepath.Join(repo.Dir, "include"), "-I.", "-o", "out.o", "-c", file)
		entries = append(entries, compdb.Entry{Directory: build, File: file, Arguments: arguments})
	}
	data, err := json.Marshal(entries)
	if err != nil {
		t.Fatal(err)
	}
	repo.Write(testkit.Files{"build/compile_commands.json": string(data), ".git/info/exclude": "build/\n"})
}

// Check runs the gate on the repository's change against main, with an empty cache.
func Check(t testing.TB, repo *testkit.Repo, analyzers ...*diffgate.Analyzer) *diffgate.Result {
	t.Helper()
	result, err := diffgate.Check(t.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", Analyzers: analyzers, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// WantNew fails the test unless all units were analysed and the new findings,
// as "path:line rule", are those wanted.
func WantNew(t testing.TB, result *diffgate.Result, want ...string) {
	t.Helper()
	var got []string
	for _, f := range result.Findings {
		if f.State == diffgate.StateNew {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Rule))
		}
	}
	if !slices.Equal(got, want) || len(result.Problems) > 0 {
		t.Errorf("new findings = %q, want %q\nproblems: %+v", got, want, result.Problems)
	}
}

// WantBlocked fails the test unless the change could not be judged, for a
// reason that holds text. It returns that problem.
func WantBlocked(t testing.TB, result *diffgate.Result, text string) diffgate.Problem {
	t.Helper()
	for _, problem := range result.Problems {
		if problem.Blocking && strings.Contains(problem.Message, text) && result.Verdict == diffgate.VerdictError {
			return problem
		}
	}
	t.Fatalf("verdict %s with problems %+v, want an error that says %q", result.Verdict, result.Problems, text)
	return diffgate.Problem{}
}
