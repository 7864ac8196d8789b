package cli_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// choices are the forms that each piece of a small Go and C repository can
// take. Most cause or cure findings in other pieces. The Go imports nothing
// outside, which keeps an uncached run quick.
var choices = map[string][]string{
	"store/store.go": {
		"package store\n\nfunc Flush() {}\n\nfunc Find() *int { return new(int) }\n",
		"package store\n\nfunc Flush() error { return nil }\n\nfunc Find() *int { return new(int) }\n",
		"package store\n\n// Flush flushes.\n//\n// Deprecated: no.\nfunc Flush() {}\n\nfunc Find() *int { n := 1; n = 2; return &n }\n",
	},
	"mid/mid.go": {
		"package mid\n\nimport \"m/store\"\n\nvar Flush = store.Flush\n",
		"package mid\n\nfunc Flush() {}\n",
	},
	"cart/cart.go": {
		"package cart\n\nimport \"m/mid\"\n\nfunc Pay() { mid.Flush(); round() }\n",
		"package cart\n\nimport \"m/store\"\n\nfunc Pay() { store.Flush() }\n",
	},
	"cart/round.go":     {"package cart\n\nfunc round() {}\n"},
	"cart/cart_test.go": {"", "package cart\n\nfunc init() { round() }\n"},
	"size.h":            {"#define SIZE 4\n", "#define SIZE 2\n", "#define SIZE 3\n"},
	"share.h":           {"static inline int share(int n) { return n / 0; }\n", "static inline int share(int n) { return n / PARTS; }\n"},
	"a.c": {
		"#include \"size.h\"\nint a(void) { int s[SIZE] = {0}; return s[2]; }\n",
		"#define PARTS 0\n#include \"share.h\"\nint a(void) { return share(1); }\n",
	},
	"b.c": {"", "#define PARTS 0\n#include \"share.h\"\nint b(void) { return share(2); }\n", "#include \"size.h\"\nint b(void) { int s[SIZE] = {0}; return s[3]; }\n"},
}

// A wanderer is a function with a defect, which lives in one of several files.
var wanderers = []struct {
	text  string
	homes []string
}{
	{"\nfunc Same(n int) int {\n\tn = n\n\treturn n\n}\n", []string{"store/store.go", "mid/mid.go", "cart/round.go"}},
	{"\nint last(void)\n{\n\tint r[2] = {0};\n\treturn r[2];\n}\n", []string{"a.c", "b.c"}},
}

func TestShortcutsNeverChangeTheAnswer(t *testing.T) {
	testkit.Need(t, "cppcheck")
	random := rand.New(rand.NewPCG(7, 7))
	repo, pieces := testkit.NewRepo(t), files{}
	t.Chdir(repo.Dir)
	names := slices.Sorted(maps.Keys(choices))
	homes := make([]int, len(wanderers))
	commit := func(edits int) {
		for _, i := range random.Perm(len(names))[:edits] {
			pieces[names[i]] = choices[names[i]][random.IntN(len(choices[names[i]]))]
		}
		tree := files{"go.mod": "module m\n\ngo 1.24\n"}
		maps.Copy(tree, pieces)
		moving := random.IntN(len(wanderers))
		homes[moving] = random.IntN(len(wanderers[moving].homes))
		for i, w := range wanderers {
			tree[w.homes[homes[i]]] += w.text
		}
		repo.Git("rm", "-rq", "--ignore-unmatch", ".")
		for name, text := range tree {
			if text != "" {
				repo.Write(files{name: text})
			}
		}
		repo.Commit(nil)
	}
	commit(len(names))
	cache, parts, seen := t.TempDir(), t.TempDir(), 0
	for step := range 12 {
		commit(2 + random.IntN(5))
		check := []string{"check", "--base", "HEAD~1", "--format", "json"}
		want := changes(gate(t, append(check, "--all", "--no-cache", "--jobs", "1")...).result(t))
		merge := []string{"merge", "--format", "json"}
		for _, shard := range []string{"1/2", "2/2"} {
			merge = append(merge, filepath.Join(parts, shard))
			gate(t, append(check, "--shard", shard, "--json", merge[len(merge)-1], "--cache-dir", filepath.Join(parts, "cache", shard))...).expect(t, 0)
		}
		for way, args := range map[string][]string{"warm": append(check, "--cache-dir", cache), "sharded": merge} {
			if diff := cmp.Diff(want, changes(gate(t, args...).result(t))); diff != "" {
				t.Fatalf("step %d, %s: %s\n%s", step, way, diff, repo.Git("show"))
			}
		}
		if all := strings.Join(want, "\n"); strings.Contains(all, "Same") || strings.Contains(all, "in last") || want[0] == "error" {
			t.Fatalf("step %d: a moved function was blamed, or the run failed:\n%s\n%s", step, all, repo.Git("show"))
		}
		seen += len(want) - 1
	}
	if seen < 8 {
		t.Errorf("the edits caused only %d findings, too few to show anything", seen)
	}
}

// changes returns the verdict, then all that is known of each new and fixed finding.
func changes(result *diffgate.Result) []string {
	lines := []string{string(result.Verdict)}
	for _, f := range result.Findings {
		if f.State != diffgate.StateExisting {
			lines = append(lines, fmt.Sprint(f.State, " ", f.Position(), " in ", f.Function, " ", f.Rule, " ", f.Message, " ", f.Fingerprint, " ", f.Cause))
		}
	}
	return lines
}
