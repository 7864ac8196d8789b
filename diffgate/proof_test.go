package diffgate_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func causeOf(result *diffgate.Result) string {
	cause := result.Findings[0].Cause
	return fmt.Sprint(cause.Proven, cause.Places())
}

func TestProvenCauses(t *testing.T) {
	const far = "a\nb\nc\nd\n"
	readyMade := toy()
	readyMade.ReadyMade = true
	for _, test := range []struct {
		name       string
		base, head files
		options    diffgate.Options
		want       string
	}{
		{name: "not the nearest hunk", base: files{"a.src": "use h.h\nrisky(1)\n", "h.h": far}, head: files{"a.src": "use h.h\nrisky(1)\nnear\n", "h.h": far + "strict\n"}, want: "true [h.h:5]"},
		{name: "each of two is enough", base: files{"a.src": "use h.h\nrisky(1)\n", "h.h": far}, head: files{"a.src": "use h.h\nrisky(1)\nstrict\n", "h.h": "x\n" + far + "strict\n"}, want: "true [a.src:3 h.h:6]"},
		{name: "CRLF", base: files{"a.src": "a\r\nb\r\nrisky(1)\r\n"}, head: files{"a.src": "strict\r\na\r\nb\r\nrisky(1)\r\nnear"}, want: "true [a.src:1]"},
		{name: "a renamed file", base: files{"a.src": far + far + "risky(1)\n"}, head: files{"a.src": "", "b.src": "strict\n" + far + far + "risky(1)\nnear\n"}, want: "true [b.src:1]"},
		{name: "a new unit", base: files{"a.src": "use h.h\n", "h.h": "risky(1)\n"}, head: files{"b.src": "use h.h\nstrict\n", "h.h": "risky(1)\nnear\n"}, want: "true [b.src:1]"},
		{name: "switched off", base: files{"a.src": "risky(1)\n"}, head: files{"a.src": "risky(1)\nstrict\n"}, options: diffgate.Options{ProofTime: -1}, want: "false [a.src:2]"},
		{name: "no time", base: files{"a.src": "risky(1)\n"}, head: files{"a.src": "risky(1)\nstrict\n"}, options: diffgate.Options{ProofTime: 1}, want: "false [a.src:2]"},
		{name: "a passing change", base: files{"a.src": "risky(1)\n"}, head: files{"a.src": "risky(1)\nstrict\n"}, options: diffgate.Options{Policy: diffgate.Policy{FailOn: "error"}}, want: "false [a.src:2]"},
		{name: "a ready-made report", base: files{"a.src": "risky(1)\n"}, head: files{"a.src": "risky(1)\nstrict\n"}, options: diffgate.Options{Analyzers: []*diffgate.Analyzer{readyMade}}, want: "false [a.src:2]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			repo := testkit.NewChange(t, test.base, test.head)
			test.options.Mergeable = true
			result := check(t, repo, test.options)
			merged, err := diffgate.Merge(t.Context(), []*diffgate.Result{result}, "")
			must(t, err)
			if causeOf(result) != test.want || causeOf(merged) != test.want {
				t.Errorf("got %s, and %s once merged; want %s", causeOf(result), causeOf(merged), test.want)
			}
		})
	}
}

func TestTheVerdictComesBeforeTheProof(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.src": "risky(1)\n"}, files{"a.src": "risky(1)\nstrict\n"})
	var early string
	result := check(t, repo, diffgate.Options{Judged: func(r *diffgate.Result) { early = summary(r) + " " + causeOf(r) }})
	if early != "fail, new a.src:1 false [a.src:2]" || causeOf(result) != "true [a.src:2]" || result.Units.Analyzed != 2 {
		t.Errorf("first %q, then %s with %+v", early, causeOf(result), result.Units)
	}
}

// fixer is the toy with fixes: for bad(A|B), first the line A, else the line B.
// An underscore in them stands for nothing, so that they can hold any word.
func fixer() *diffgate.Analyzer {
	a := toy()
	a.Analyze = func(ctx context.Context, pass *diffgate.Pass, units []*diffgate.Unit) error {
		return pass.Each(ctx, units, func(unit *diffgate.Unit) diffgate.Outcome {
			outcome := analyzeToy(ctx, pass, unit)
			for i, f := range outcome.Findings {
				data, _ := pass.Tree.Read(f.Path)
				line := strings.TrimSpace(strings.Split(string(data), "\n")[f.Line-1])
				_, choices, _ := strings.Cut(strings.TrimSuffix(line, ")"), "(")
				for choice := range strings.SplitSeq(choices, "|") {
					edit := diffgate.Edit{Path: f.Path, Line: f.Line, Column: 1, EndLine: f.Line + 1, EndColumn: 1, Text: strings.ReplaceAll(choice, "_", "") + "\n"}
					outcome.Findings[i].Fixes = append(outcome.Findings[i].Fixes, diffgate.Fix{Message: choice, Edits: []diffgate.Edit{edit}})
				}
			}
			return outcome
		})
	}
	return a
}

func TestOnlyVerifiedFixesAreOffered(t *testing.T) {
	repo := testkit.NewChange(t, files{"a.src": "bad(old)\nrisky(x)\n", "b.src": "b\n"}, files{
		"a.src": "bad(old)\nrisky(x)\nbad(good)\nbad(bro_ken)\nbad(str_ict|second)\n",
		"b.src": "b\nbad(b_ad())\nbad(fine)\n",
	})
	var got []string
	for _, f := range check(t, repo, diffgate.Options{Analyzers: []*diffgate.Analyzer{fixer()}}).Findings {
		for _, fix := range f.Fixes {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.Line, fix.Message))
		}
	}
	if want := "a.src:3 good, a.src:5 second, b.src:3 fine"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestFindFixes(t *testing.T) {
	const old = "\uFEFFcaf\xe9\r\nbad(old)\r\nkept\r\n"
	repo := testkit.NewChange(t, files{"a.src": old}, files{"a.src": old + "bad(one)\r\nbad(two)\r\nbad(bro_ken)\r\n"})
	file := filepath.Join(repo.Dir, "a.src")
	must(t, os.Chmod(file, 0o750))
	find := func(all bool) *diffgate.Repair {
		repair, err := diffgate.FindFixes(t.Context(), diffgate.Options{Dir: repo.Dir, Base: "main", All: all, Analyzers: []*diffgate.Analyzer{fixer()}})
		must(t, err)
		return repair
	}
	state := func() string {
		data, _ := os.ReadFile(file)
		info, _ := os.Stat(file)
		entries, _ := os.ReadDir(repo.Dir)
		return fmt.Sprintf("%q %v %d", data, info.Mode(), len(entries))
	}

	// The two fixes touch, so they take two rounds.
	stale, repair := find(true), find(false)
	must(t, repair.Write())
	want(t, repair.Rest, "fail, new a.src:6")
	fixed := fmt.Sprintf("%q -rwxr-x--- 2", old+"one\r\ntwo\r\nbad(bro_ken)\r\n")
	if state() != fixed || len(repair.Fixed) != 2 {
		t.Errorf("got %s after %d fixes, want %s", state(), len(repair.Fixed), fixed)
	}
	if err := stale.Write(); err == nil || !strings.Contains(err.Error(), "not the file that was analysed") || state() != fixed {
		t.Errorf("a stale repair gave %v and left %s", err, state())
	}
	if again := find(false); len(again.Files) != 0 {
		t.Errorf("a second run would change %+v", again.Files)
	}
	if backlog := find(true); len(backlog.Fixed) != 1 || backlog.Fixed[0].Line != 2 {
		t.Errorf("with All, got %+v", backlog.Fixed)
	}
}
