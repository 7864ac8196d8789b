package ci_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/analyzers/ci/internal/pipeline"
	"github.com/diffgate/diffgate/analyzers/ci/internal/recipe"
	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
	"github.com/diffgate/diffgate/analyzers/ci/internal/text"
	"github.com/diffgate/diffgate/internal/text/decode"
)

func seed(f *testing.F, suffixes ...string) {
	for _, files := range archives(f) {
		for name, contents := range files {
			for _, suffix := range suffixes {
				if strings.HasSuffix(name, suffix) {
					f.Add(contents)
				}
			}
		}
	}
}

func checkPlaces(t *testing.T, script shell.Script, contents string) {
	sourced := map[string]string{}
	for _, path := range shell.SourcedPaths(contents) {
		sourced[path] = contents
	}
	script.Compared = true
	result, _ := shell.Check(script, sourced)
	for _, f := range result.Findings {
		if f.Offset < 0 || f.Offset > len(contents) {
			t.Errorf("%s is at %d, outside the file", f.Rule, f.Offset)
		}
	}
}

func FuzzScript(f *testing.F) {
	seed(f, ".sh")
	f.Fuzz(checkScript)
}

func FuzzPipeline(f *testing.F) {
	seed(f, ".yml", ".yaml")
	f.Fuzz(checkPipeline)
}

func FuzzRecipe(f *testing.F) {
	seed(f, "Makefile", ".mk", "Dockerfile")
	f.Fuzz(checkRecipe)
}

// TestDamagedFiles drops and swaps words, which leaves more files that parse
// than the fuzzer's changes to bytes do.
func TestDamagedFiles(t *testing.T) {
	files, _ := allArchives(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for range 20 {
			words := strings.Split(files[name], " ")
			for range 3 {
				words[random.IntN(len(words))] = []string{"", words[random.IntN(len(words))]}[random.IntN(2)]
			}
			if strings.HasSuffix(name, "ml") {
				checkPipeline(t, strings.Join(words, " "))
			} else if strings.HasSuffix(name, "file") {
				checkRecipe(t, strings.Join(words, " "))
			} else {
				checkScript(t, strings.Join(words, " "))
			}
		}
	}
}

func checkScript(t *testing.T, contents string) {
	contents = decode.Text([]byte(contents))
	checkPlaces(t, shell.Script{Text: text.Whole(contents), Inner: true}, contents)
}

func checkRecipe(t *testing.T, contents string) {
	contents = decode.Text([]byte(contents))
	makefile := recipe.ParseMakefile(contents)
	for _, script := range append(makefile.Scripts(makefile.Make), recipe.Dockerfile(contents)...) {
		checkPlaces(t, script, contents)
	}
}

func checkPipeline(t *testing.T, contents string) {
	contents = decode.Text([]byte(contents))
	d, err := pipeline.Parse(contents)
	if err != nil {
		return
	}
	for _, scripts := range [][]shell.Script{d.Workflow(), d.Action(), d.Buildkite(), d.GitLab(), d.CloudBuild(), d.CircleCI()} {
		for _, script := range scripts {
			checkPlaces(t, script, contents)
		}
	}
	for _, f := range d.LostResults() {
		if f.Offset > len(contents) {
			t.Errorf("%s is at %d, outside the file", f.Rule, f.Offset)
		}
	}
	d.ControlSteps()
	// Without escapes and Unicode's line breaks, each letter is found where it was.
	if strings.ContainsAny(contents, "\\\r\u0085\u2028\u2029\uFEFF") {
		return
	}
	for _, node := range d.Strings() {
		scalar := d.Scalar(node)
		for i, c := range []byte(scalar.Value) {
			if at := scalar.Origin(i); c >= 'a' && c <= 'z' && (at >= len(contents) || contents[at] != c) {
				t.Fatalf("byte %d of %q is placed at %d", i, scalar.Value, at)
			}
		}
	}
}
