package webtest

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
)

// Commit returns a commit's id that shows n.
func Commit(n int) string { return strings.Repeat(fmt.Sprintf("%08x", n), 5) }

// excerpt makes one from lines that start with " ", "+" or "-".
func excerpt(path string, line int, diff string) diffgate.Excerpt {
	e := diffgate.Excerpt{Path: path}
	base, head := line, line
	for text := range strings.SplitSeq(strings.Trim(diff, "\n"), "\n") {
		var row diffgate.Row
		if !strings.HasPrefix(text, "+") {
			row.Old, base = base, base+1
		}
		if !strings.HasPrefix(text, "-") {
			row.New, head = head, head+1
		}
		row.Text = text[min(1, len(text)):]
		e.Rows = append(e.Rows, row)
	}
	return e
}

// Sample returns a failed result with one of everything that a report shows.
func Sample() *diffgate.Result {
	return &diffgate.Result{
		Version: 1, Verdict: diffgate.VerdictFail, FailOn: "warning", Repository: "https://github.com/acme/ring",
		Base:      diffgate.Revision{Commit: Commit(0xba5e), Ref: "origin/main", Reason: "the pull request's base"},
		Head:      diffgate.Revision{Commit: Commit(0x4ead), Ref: "smaller-ring", Source: diffgate.SourceCommit},
		Analyzers: []string{"cppcheck", "go"}, Variants: []string{"debug", "release"},
		Units: diffgate.UnitCounts{Total: 28, Affected: 3},
		Findings: []diffgate.Finding{{
			Analyzer: "cppcheck", Rule: "arrayIndexOutOfBounds", Severity: "error", State: "new", Fingerprint: "a1",
			Path: "src/ring.c", Line: 14, Column: 9, Function: "ring_reset", Message: "Array 'slots[8]' accessed at index 15",
			Cause: &diffgate.Cause{Path: "include/ring.h", Line: 4, Kind: diffgate.CauseDependency, Proven: true}, Variants: []string{"debug", "release"},
			Trace: []diffgate.Step{
				{Path: "include/ring.h", Line: 4, Message: "The array has 8 slots"},
				{Path: "src/ring.c", Line: 12, Message: "Assignment 'last=15'"},
				{Path: "src/ring.c", Line: 14, Message: "Index out of bounds"},
			},
		}, {
			Analyzer: "go", Rule: "errcheck", Severity: "warning", State: "new", Fingerprint: "b2",
			Path: "tool/save.go", Line: 8, Column: 2, EndColumn: 14, Message: "The error of os.WriteFile is not checked",
			Cause: &diffgate.Cause{Path: "tool/save.go", Line: 8, Kind: diffgate.CauseLine, Proven: true}, Linter: "errcheck",
			Fixes: []diffgate.Fix{{Message: "Discard the error", Edits: []diffgate.Edit{{Path: "tool/save.go", Line: 8, Column: 2, EndLine: 8, EndColumn: 2, Text: "_ = "}}}},
		}, {
			Analyzer: "cppcheck", Rule: "memleak", Severity: "error", State: "fixed", Fingerprint: "c3",
			Path: "src/ring.c", Line: 16, Message: "Memory leak: scratch", Variants: []string{"debug"},
		}, {
			Analyzer: "cppcheck", Rule: "variableScope", Severity: "note", State: "existing", Fingerprint: "d4",
			Path: "src/ring.c", Line: 12, Column: 6, Message: "The scope of 'last' can be reduced",
			Previous: &diffgate.Previous{Path: "ring.c", Line: 12, Fingerprint: "d0"},
		}},
		Problems: []diffgate.Problem{{
			Analyzer: "cppcheck", Side: diffgate.SideHead, Units: []string{"src/legacy.c"}, Path: "src/legacy.c", Line: 88,
			Message: "syntax error", Command: "cppcheck src/legacy.c", Remedy: "Add it to exclude in .diffgate.yml", Preexisting: true,
		}},
		Unanalyzed: []string{"src/ring_win32.c"},
		Coverage: &diffgate.Coverage{Changed: 6, Analyzed: 4, Gaps: []diffgate.Gap{
			{Path: "src/win.c", Line: 2, EndLine: 3, Reason: "_WIN32 is not defined", Remedy: "Add a variant that defines it"},
		}},
		Notices: []string{"This change edits .diffgate.yml."},
		Rules: []diffgate.Rule{{
			Analyzer: "go", ID: "errcheck", Summary: "A returned error is ignored.", URL: "https://example.com/errcheck",
			Help:     "A failure then goes unnoticed.\n\nHandle it, or assign it to the blank identifier.",
			Language: "go", Bad: "f.Close()", Good: "if err := f.Close(); err != nil {\n\treturn err\n}", Tags: []string{"correctness"},
		}},
		Excerpts: []diffgate.Excerpt{excerpt("include/ring.h", 1, `
 #include <stddef.h>

 struct ring {
-	int slots[16];
+	int slots[8]; /* one cache line */
 	size_t head, tail;
 };`), excerpt("src/ring.c", 9, `
 /* Empties the ring. */
 void ring_reset(struct ring *r)
 {
 	int last = 15;
 	char *scratch = strdup("reset");
 	r->slots[last] = 0;
 	r->head = r->tail = 0;
+	free(scratch);
 }`), excerpt("src/win.c", 1, `
 #ifdef _WIN32
+	Sleep(1);
+	return 0;
 #endif`), excerpt("tool/save.go", 6, `
 // save writes the state.
-func save(data []byte) error {
-	return os.WriteFile("state", data, 0o600)
+func save(data []byte) {
+	os.WriteFile("state", data, 0o600)
 }`)},
	}
}

// Large returns a result with n new findings, 50 to a file, each with its code.
func Large(n int) *diffgate.Result {
	r := &diffgate.Result{Version: 1, Verdict: diffgate.VerdictFail, Repository: "https://github.com/acme/ring", Head: diffgate.Revision{Commit: Commit(1)}}
	const perFile, spacing = 50, 9
	for i := range n {
		path, line := fmt.Sprintf("src/part%04d/file.c", i/perFile), i%perFile*spacing+5
		if i%perFile == 0 {
			r.Excerpts = append(r.Excerpts, diffgate.Excerpt{Path: path})
		}
		rows := &r.Excerpts[len(r.Excerpts)-1].Rows
		for l := line - 4; l <= line+4; l++ {
			*rows = append(*rows, diffgate.Row{Old: l, New: l, Text: fmt.Sprintf("\tif (lookup(table, key%d, %d) == NULL) /* absent */", i, l)})
		}
		r.Findings = append(r.Findings, diffgate.Finding{
			Analyzer: "cppcheck", Rule: fmt.Sprintf("rule%d", i%23), State: diffgate.StateNew, Fingerprint: fmt.Sprintf("%032x", uint64(i+1)*0x9e3779b97f4a7c15),
			Severity: []diffgate.Severity{"error", "warning", "warning", "note"}[i%4],
			Path:     path, Line: line, Column: 6, Message: fmt.Sprintf("Possible null pointer dereference: key%d.", i),
		})
	}
	return r
}

// Script returns the complete result of an nth commit that adds a script, whose
// lines are parted by ";". Each line with a pipe has a new finding, and their
// fingerprints pass between look-alikes as the gate's do.
func Script(n int, path, script string) *diffgate.Result {
	r := &diffgate.Result{
		Version: 1, Verdict: diffgate.VerdictFail, FailOn: "warning", Complete: true, Analyzers: []string{"ci"},
		Head:     diffgate.Revision{Commit: Commit(n), Time: time.Unix(1e9+int64(n), 0)},
		Excerpts: []diffgate.Excerpt{excerpt(path, 1, "+"+strings.ReplaceAll(script, ";", "\n+"))},
	}
	seen := map[string]int{}
	for i, line := range strings.Split(script, ";") {
		if seen[line]++; strings.Contains(line, "|") {
			r.Findings = append(r.Findings, diffgate.Finding{
				Analyzer: "ci", Rule: "lost-exit-status", Severity: "warning", State: "new", Path: path, Line: i + 1,
				Message: "The pipe hides a failure", Fingerprint: fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, path, line, seen[line]))),
			})
		}
	}
	return r
}

// Markup is text that must stay text. It would add an element of class "injected".
const Markup = `"'></noscript></title></textarea></pre><img class="injected" src=x onerror=console.error(1)><script class="injected">console.error(2)</script>`

// WithMarkup returns a result that has Markup in every text, and a script for
// every address. It has enough findings for the last to be deferred.
func WithMarkup() *diffgate.Result {
	const m, script = Markup, "javascript:console.error(3)//https://example.com"
	r := &diffgate.Result{
		Version: 1, Verdict: diffgate.VerdictError, FailOn: m, Complete: true, Repository: script,
		Base: diffgate.Revision{Commit: m, Ref: m, Reason: m}, Head: diffgate.Revision{Commit: m, Ref: m, Source: m},
		Analyzers: []string{m}, Variants: []string{m}, Unanalyzed: []string{m}, Notices: []string{m},
		Problems: []diffgate.Problem{{Analyzer: m, Variant: m, Side: m, Units: []string{m}, Path: m, Message: m, Command: m, Remedy: m, Blocking: true}},
		Rules:    []diffgate.Rule{{Analyzer: m, ID: m, Summary: m, Help: m, URL: script, Tags: []string{m}, Bad: m, Good: m, Language: "c"}},
		Coverage: &diffgate.Coverage{Changed: 2, Gaps: []diffgate.Gap{{Path: m + ".c", Line: 1, EndLine: 2, Reason: m, Remedy: m}}},
		Excerpts: []diffgate.Excerpt{{Path: m + ".c", Rows: []diffgate.Row{{New: 1, Text: m}, {New: 2, Text: m}}}},
	}
	for i := range 101 {
		r.Findings = append(r.Findings, diffgate.Finding{
			Analyzer: m, Rule: m, Severity: "error", State: "new", Fingerprint: fmt.Sprint(i, m), Path: m + ".c", Line: 1, Column: 3,
			Message: m, Function: m, Variants: []string{m}, Also: []string{m}, Trace: []diffgate.Step{{Path: m + ".c", Line: 2, Message: m}},
			Cause: &diffgate.Cause{Path: m + ".c", Line: 2}, Previous: &diffgate.Previous{Path: m, Fingerprint: m},
			Linter: m, Triage: &diffgate.Triage{Status: m, Reason: m, By: m},
			Fixes: []diffgate.Fix{{Message: m, Edits: []diffgate.Edit{{Path: m + ".c", Line: 1, Column: 1, EndLine: 1, EndColumn: 2, Text: m}}}},
		})
	}
	return r
}

// Injected finds whatever the markup and addresses of [WithMarkup] have become besides text.
const Injected = `.injected, [onerror], [href^="javascript"]`
