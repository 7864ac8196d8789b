package html_test

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/html"
	"github.com/diffgate/diffgate/report/internal/webtest"
)

func render(t testing.TB, r *diffgate.Result) string {
	t.Helper()
	var page strings.Builder
	if err := html.Write(&page, r); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestWhatThePageSays(t *testing.T) {
	const blob = `href="https://github.com/acme/ring/blob/`
	head, base := webtest.Sample().Head.Commit, webtest.Sample().Base.Commit
	for name, c := range map[string]struct {
		edit         func(*diffgate.Result)
		want, absent string
	}{
		"line on the forge":         {func(*diffgate.Result) {}, blob + head + `/src/ring.c#L14"`, ""},
		"fixed line in the base":    {func(*diffgate.Result) {}, blob + base + `/src/ring.c#L16"`, ""},
		"uncommitted lines":         {func(r *diffgate.Result) { r.Head.Dirty = true }, "uncommitted changes", blob + head},
		"credentials in a remote":   {func(r *diffgate.Result) { r.Repository = "https://me:hunter2@github.com/acme/ring" }, blob, "hunter2"},
		"no verdict":                {func(r *diffgate.Result) { r.Verdict, r.Findings = "error", nil }, "Could not judge", "Nothing was found"},
		"below the threshold":       {func(r *diffgate.Result) { r.FailOn = "error" }, "Does not fail the gate", ""},
		"a note in the headline":    {func(r *diffgate.Result) { r.Findings[1].Severity = "note" }, "Failed: 1 new finding<", "2 new findings"},
		"a pass with gaps":          {func(r *diffgate.Result) { r.Verdict = "pass" }, "Passed, but 2 of 6 changed lines were not analysed", ""},
		"a result without coverage": {func(r *diffgate.Result) { r.Coverage = nil }, "No analyzer reached", "changed line"},
		"a gap at a finding":        {func(r *diffgate.Result) { r.Coverage.Gaps[0] = diffgate.Gap{Path: "tool/save.go", Line: 8, EndLine: 8} }, "row added unread hit", ""},
		"a guess":                   {func(r *diffgate.Result) { r.Findings[0].Cause.Proven = false }, "(a guess)", "Caused by"},
		"triage":                    {func(r *diffgate.Result) { r.Findings[0].Triage = &diffgate.Triage{Status: "accepted"} }, "1 new finding is triaged", "2 new findings"},
		"base named by its id":      {func(r *diffgate.Result) { r.Base.Ref = base }, ">0000ba5e<", ">" + base},
		"code in a rule's help":     {func(r *diffgate.Result) { r.Rules[0].Help = "Use\nthis:\n\n\tf()" }, "<p>Use\nthis:</p><pre>\tf()</pre>", ""},
		"no excerpts":               {func(r *diffgate.Result) { r.Excerpts = nil }, "The array has 8 slots", `class="row`},
		"deleted cause":             {func(r *diffgate.Result) { r.Findings[0].Cause = &diffgate.Cause{Path: "gone.h"} }, "</strong> gone.h ", ""},
		"repeated fingerprint":      {func(r *diffgate.Result) { r.Findings[1].Fingerprint = "a1" }, `id="f-a1_2"`, ""},
		"reordering character":      {func(r *diffgate.Result) { r.Excerpts[1].Rows[4].Text = "a\u202eb" }, "U+202E", "\u202e"},
		"very long line":            {func(r *diffgate.Result) { r.Excerpts[1].Rows[4].Text = strings.Repeat("é", 9999) }, "é<b", strings.Repeat("é", 300)},
	} {
		t.Run(name, func(t *testing.T) {
			r := webtest.Sample()
			c.edit(r)
			page := render(t, r)
			if !strings.Contains(page, c.want) {
				t.Errorf("the page lacks %q", c.want)
			}
			if c.absent != "" && strings.Contains(page, c.absent) {
				t.Errorf("the page has %q", c.absent)
			}
		})
	}
}

func TestSavedResultGivesTheSamePage(t *testing.T) {
	var saved bytes.Buffer
	if err := webtest.Sample().WriteJSON(&saved); err != nil {
		t.Fatal(err)
	}
	read, err := diffgate.ReadResult(&saved)
	if err != nil {
		t.Fatal(err)
	}
	if render(t, read) != render(t, webtest.Sample()) {
		t.Error("the pages differ")
	}
}

func TestSizeFollowsTheFindings(t *testing.T) {
	few, many := webtest.Large(1), webtest.Large(200)
	many.Findings = many.Findings[:1]
	if a, b := len(render(t, few)), len(render(t, many)); a != b {
		t.Errorf("code that no finding shows took the page from %d to %d bytes", a, b)
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	if err := html.Write(w, webtest.Sample()); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

var scripts = regexp.MustCompile(`(?i)<script|<img`)

func FuzzWrite(f *testing.F) {
	f.Add(webtest.Markup, 14, 3, 9)
	f.Add("é\xff/* \"", 14, 2, 1)
	f.Add("", -1, 900, -5)
	f.Fuzz(func(t *testing.T, text string, line, column, end int) {
		r := webtest.Sample()
		finding := &r.Findings[0]
		finding.Message, finding.Fingerprint, finding.Trace[1].Message, r.Repository, r.Head.Commit = text, text, text, text, text
		finding.Line, finding.Column, finding.EndColumn, finding.Trace[1].Line, finding.Cause.Line = line, column, end, end, column
		r.Excerpts[1].Rows[5].Text = text
		if n := len(scripts.FindAllString(render(t, r), -1)); n != 1 {
			t.Errorf("the page has %d scripts and images, want its own script", n)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	r, size := webtest.Large(10_000), 0
	for b.Loop() {
		size = len(render(b, r))
	}
	b.ReportMetric(float64(size)/(1<<20), "MiB")
}
