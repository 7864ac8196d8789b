package diffgate_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// stored returns a result as another machine would read it.
func stored(t *testing.T, result *diffgate.Result) *diffgate.Result {
	t.Helper()
	var file bytes.Buffer
	must(t, result.WriteJSON(&file))
	read, err := diffgate.ReadResult(&file)
	must(t, err)
	return read
}

func shards(t *testing.T, repo *testkit.Repo, count int, options diffgate.Options) (parts []*diffgate.Result) {
	t.Helper()
	for i := range count {
		options.Shard = diffgate.Shard{Index: count - i, Count: count}
		parts = append(parts, stored(t, check(t, repo, options)))
		repo.Write(files{"part" + options.Shard.String(): "an output left in the checkout"})
	}
	return parts
}

func TestMergedShardsEqualOneRun(t *testing.T) {
	const moving = "f() {\none\nbad(1)\ntwo\n}\n"
	repo := testkit.NewChange(t,
		files{"a.src": "ok\n" + moving, "b.src": "ok\n", "c.src": "use h.h\nrisky(2)\n", "h.h": "lax\n", "d.src": "bad(gone)\n", "e.src": "use old.h\n", "old.h": "bad(3)\n"},
		files{"a.src": "ok\n", "b.src": "ok\n" + moving, "h.h": "strict\n", "d.src": "", "f.src": "use old.h\n", "loose.h": "x\n"})
	for _, all := range []bool{false, true} {
		whole := stored(t, check(t, repo, diffgate.Options{All: all}))
		want(t, whole, "fail, new c.src:2, fixed d.src:1")
		for _, count := range []int{1, 6} {
			merged, err := diffgate.Merge(t.Context(), shards(t, repo, count, diffgate.Options{All: all}), "")
			must(t, err)
			merged.Units.Analyzed = whole.Units.Analyzed // two shards may ask one unaffected unit
			if diff := cmp.Diff(whole, stored(t, merged)); diff != "" {
				t.Errorf("%d shards, all %t: %s", count, all, diff)
			}
		}
	}
}

func TestMergeRefusesWhatIsNotOneWholeChange(t *testing.T) {
	repo := testkit.NewChange(t, files{"x": "x"}, files{"a.src": "bad(1)\n", "b.src": "ok\n"})
	parts, thirds, whole := shards(t, repo, 2, diffgate.Options{}), shards(t, repo, 3, diffgate.Options{}), check(t, repo, diffgate.Options{})
	lax := shards(t, repo, 2, diffgate.Options{Policy: diffgate.Policy{Exclude: []string{"y"}}})
	repo.Write(files{"a.src": "ok\n"})
	edited := shards(t, repo, 2, diffgate.Options{})
	damaged := *parts[1]
	damaged.Part = bytes.Replace(damaged.Part, []byte("H4sI"), []byte("H4sA"), 1)
	if parts[0].Verdict != "" {
		t.Errorf("a shard gave the verdict %q", parts[0].Verdict)
	}
	for expected, given := range map[string][]*diffgate.Result{
		"shard 1/2 is missing":   {parts[0]},
		"shard 2/2 is missing":   {parts[1]},
		"shard 2/2 is repeated":  {parts[0], parts[0], parts[1]},
		"do not belong together": {parts[1], thirds[1]},
		"another change":         {parts[0], edited[1]},
		"other settings":         {parts[0], lax[1]},
		"not a part":             {whole},
		"damaged":                {parts[0], &damaged},
	} {
		if _, err := diffgate.Merge(t.Context(), given, ""); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, want %s", err, expected)
		}
	}
}

func TestVariantsShareAFinding(t *testing.T) {
	repo := testkit.NewChange(t, files{"x": "x"}, files{"a.src": "bad(1)\n"})
	var both []*diffgate.Analyzer
	var parts []*diffgate.Result
	for _, name := range []string{"cuda", "neuron"} {
		analyzer := toy()
		analyzer.Variant, both = name, append(both, analyzer)
		parts = append(parts, stored(t, check(t, repo, diffgate.Options{Analyzers: []*diffgate.Analyzer{analyzer}, Mergeable: true})))
	}
	merged, err := diffgate.Merge(t.Context(), parts, diffgate.FailNever)
	must(t, err)
	want(t, merged, "pass, new a.src:1")
	together := check(t, repo, diffgate.Options{Analyzers: both})
	if diff := cmp.Diff(together.Findings, merged.Findings); diff != "" || len(merged.Findings[0].Variants) != 2 {
		t.Errorf("%+v: %s", merged.Findings, diff)
	}
}

func TestReadResultRefusesWhatItCannotTrust(t *testing.T) {
	for text, expected := range map[string]string{
		``:                                     "empty",
		`{"version": 1, "verdict": "pass"`:     "not a diffgate result",
		`{"version": 1, "verdict": "pass"} {}`: "more text",
		`{"version": 2, "findings": 3}`:        "upgrade diffgate",
		`{"version": "2.1.0"}`:                 "not a diffgate result",
		`{"version": 1}`:                       "verdict",
		`{"version": 1, "verdict": "pass", "findings": [{"rule": "r", "path": "p", "severity": "note", "state": "old"}]}`: `state "old"`,
	} {
		if _, err := diffgate.ReadResult(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, want %s", text, err, expected)
		}
	}
}
