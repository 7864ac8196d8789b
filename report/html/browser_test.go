package html_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/webtest"
)

// save writes a report to a file and returns its address.
func save(t testing.TB, r *diffgate.Result) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(render(t, r)), 0o644); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

const (
	bounds    = "Array 'slots[8]' accessed at index 15"
	unchecked = "The error of os.WriteFile is not checked"
	leak      = "Memory leak: scratch"
	scope     = "The scope of 'last' can be reduced"
)

// withCauses gives the first finding a proven cause in a deleted file and in a
// long hunk that the result has cut, and the second a guess.
func withCauses() *diffgate.Result {
	r, huge := webtest.Sample(), diffgate.Excerpt{Path: "huge.h"}
	for line := 1; line <= 60; line++ {
		huge.Rows = append(huge.Rows, diffgate.Row{New: line, Text: fmt.Sprint("line ", line)})
	}
	huge.Rows = append(huge.Rows, diffgate.Row{New: 200, Text: "line 200", Gap: true})
	r.Excerpts = append([]diffgate.Excerpt{{Path: "gone.h", Rows: []diffgate.Row{{Old: 1, Text: "#define SLOTS 16"}}}, huge}, r.Excerpts...)
	r.Findings[0].Cause = &diffgate.Cause{Path: "gone.h", Proven: true, Also: &[]diffgate.Place{{Path: "huge.h", Line: 50}}}
	r.Findings[1].Cause = &diffgate.Cause{Path: "include/ring.h", Line: 4}
	return r
}

func TestInBrowser(t *testing.T) {
	b, sample, large := webtest.NewBrowser(t), save(t, webtest.Sample()), save(t, webtest.Large(130))
	last := "#f-" + webtest.Large(130).Findings[129].Fingerprint

	// The verdict, and each finding in its diff with its cause.
	b.Open(sample)
	b.Expect("h1", "Failed: 2 new findings")
	b.Expect(".tally dd", "2", "1", "1")
	b.Expect(".problem h3", "cppcheck could not analyse 1 unit", "src/win.c: _WIN32 is not defined", "No analyzer reached 1 changed file")
	b.Expect("#f-a1 .panels figcaption", "src/ring.c:14", "Caused by include/ring.h:4")
	b.Expect("#f-a1 .panels del", "int slots[16];")
	b.Expect("#f-b2 .hit mark", "os.WriteFile")
	b.Expect("#f-b2 .fix del", `os.WriteFile("state", data, 0o600)`)
	b.Expect("#f-b2 .fix ins", `_ = os.WriteFile("state", data, 0o600)`)
	b.Expect(".caveat", "2 of 6 changed lines were not analysed")
	b.Expect(".unread ins", "Sleep(1);", "return 0;")
	b.Expect(".why", "Not analysed: _WIN32 is not defined")
	b.Click("#f-b2 .about summary")
	b.Expect("#f-b2 .about strong", "A returned error is ignored.")
	b.Click("#f-b2 .suppress summary")
	b.Expect("#f-b2 .suppress pre", "// diffgate:ignore errcheck REASON")
	b.Audit("report")

	// Each filter.
	for _, c := range []struct {
		field, keys string
		want        []string
	}{
		{"state", "fixed", []string{leak}},
		{"severity", "error", []string{bounds, leak}},
		{"analyzer", "go", []string{unchecked}},
		{"rule", "cppcheck/v", []string{scope}},
		{"variant", "release", []string{bounds}},
		{"linter", "errcheck", []string{unchecked}},
		{"path", "TOOL/", []string{unchecked}},
		{"path", "./tool", []string{unchecked}},
		{"path", "./save", nil},
		{"q", "ring_reset array", []string{bounds}},
		{"q", "nothing like it", nil},
	} {
		b.Click("[type=reset]")
		b.Type("#filters [name="+c.field+"]", c.keys)
		b.Expect(".message", c.want...)
		b.Expect("#shown", fmt.Sprint(len(c.want), " of 4 match"))
	}
	b.Open(sample + "?severity=error&state=new")
	b.Expect(".message", bounds)

	// A link wins over a filter.
	b.Open(sample + "?state=new#fixed-c3")
	b.Expect("#fixed-c3 .hit code", "}")

	// A filter that is set later wins over the link, also after a reload.
	address := func(want string) {
		t.Helper()
		if got := webtest.Eval[string](b, "location.search + location.hash"); got != want {
			t.Errorf("the address ends in %q, want %q", got, want)
		}
	}
	b.Open(sample + "#f-a1")
	b.Type("[name=severity]", "note")
	b.Reload()
	b.Expect(".message", scope)
	address("?severity=note")

	// Keys, links and Back keep the address and the selection in step.
	b.Open(sample + "#f-a1")
	b.Click("#f-b2 .links a")
	b.Expect(".selected .message", unchecked)
	b.Press("j")
	b.Expect(".selected .message", leak)
	address("#fixed-c3")
	webtest.Eval[any](b, "history.back(), 0")
	b.Expect(".selected .message", bounds)
	b.Press("j")
	address("#f-b2")

	// A link to a finding that is not there says so, also in a report of none.
	clean := webtest.Sample()
	clean.Findings = nil
	for _, page := range []string{sample, save(t, clean)} {
		b.Open(page + "#f-unknown")
		if told := b.Texts("#missing"); len(told) != 1 || !strings.Contains(told[0], "not in this report") {
			t.Errorf("the page says %q", told)
		}
	}
	b.Open(sample + "#f-c3")
	b.Expect(".selected .state", "fixed")

	// A long hunk is whole or says where it is not, and a deleted file shows its code.
	b.Open(save(t, withCauses()))
	b.Expect("#f-a1 .panels figcaption", "src/ring.c:14", "Caused by gone.h (deleted)", "Also caused by huge.h:50")
	b.Expect("#f-a1 .panels del", "#define SLOTS 16")
	b.Expect("#f-a1 .panels .gap", "lines left out")
	if added := b.Texts("#f-a1 .panels figure:last-child ins"); len(added) != 61 || added[60] != "line 200" {
		t.Errorf("the hunk shows %q", added)
	}
	b.Expect("#f-b2 .body > .panels figcaption", "tool/save.go:8", "Perhaps from include/ring.h:4 (a guess)")

	// A trace, by keys and by links.
	b.Open(sample)
	b.Press("jn")
	b.Expect(".step:focus p", "The array has 8 slots")
	b.Click(".step:focus [rel=next]")
	b.Expect(".step:focus p", "Assignment 'last=15'")
	b.Press("nnp")
	b.Expect(".step:focus p", "Assignment 'last=15'")
	b.Press("jjk")
	b.Expect(":focus > .message", unchecked)
	b.Press("o")
	b.Expect("#f-b2 .hit")
	b.Press("/\bleak") // the driver types a key even if the page has taken it
	b.Expect(".message", leak)

	// The theme overrides the system's, and lasts.
	const background = `getComputedStyle(document.body).backgroundColor`
	light := webtest.Eval[string](b, background)
	b.Click("#theme")
	b.Open(sample)
	if dark := webtest.Eval[string](b, background); dark == light {
		t.Errorf("the background is %s in both themes", dark)
	}

	// Findings past the first hundred.
	b.Open(large)
	b.Expect("#more", "Show more (30 left)")
	b.Expect(last + " .message")
	b.Click("#more")
	b.Click(last + " summary")
	b.Expect(last+" mark", "lookup")
	b.Open(large + "#f-" + webtest.Large(1).Findings[0].Fingerprint)
	webtest.Eval[any](b, `document.querySelectorAll(".finding")[50].scrollIntoView(), 0`)
	b.Press("jj")
	b.Expect(".selected .message", "Possible null pointer dereference: key51.")
	b.Open(large + "?q=key129.")
	b.Expect(".message", "Possible null pointer dereference: key129.")
	b.Open(large + last)
	b.Expect(last+" mark", "lookup")

	// Markup stays text, also in a finding that the script fills in.
	b.Open(save(t, webtest.WithMarkup()))
	b.Click("#more")
	b.Press("jn")
	b.Expect(".finding:last-child .step p", webtest.Markup)
	b.Click(".finding:last-child .about summary")
	b.Expect(".finding:last-child .about strong", webtest.Markup)
	if n := webtest.Eval[int](b, fmt.Sprintf("document.querySelectorAll(%q).length", webtest.Injected)); n > 0 {
		t.Errorf("a result's text became %d elements", n)
	}

	// Without scripts all can be read, and nothing dead is offered.
	b.DisableScripts()
	b.Open(large)
	b.Expect("#filters, #theme, #more")
	b.Click(last + " summary")
	b.Expect(last+" mark", "lookup")
}

// BenchmarkOpen measures from the start of loading a report of 10,000
// findings to the first frame after its script has run.
func BenchmarkOpen(b *testing.B) {
	browser, address := webtest.NewBrowser(b), save(b, webtest.Large(10_000))
	var total float64
	for b.Loop() {
		browser.Open(address)
		total += webtest.Eval[float64](browser, `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`)
		browser.Expect("#shown", "10,000")
	}
	b.ReportMetric(total/float64(b.N), "ms-to-open")
}
