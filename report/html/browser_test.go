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

func TestInBrowser(t *testing.T) {
	b, sample, large := webtest.NewBrowser(t), save(t, webtest.Sample()), save(t, webtest.Large(130))
	last := "#f-" + webtest.Large(130).Findings[129].Fingerprint

	// The verdict, and each finding in its diff with its cause.
	b.Open(sample)
	b.Expect("h1", "Failed: 2 new findings")
	b.Expect(".tally dd", "2", "1", "1")
	b.Expect(".problem h3", "cppcheck could not analyse 1 unit", "No analyzer reached 1 changed file")
	b.Expect("#f-a1 .panels figcaption", "src/ring.c:14", "Caused by include/ring.h:4")
	b.Expect("#f-a1 .panels del", "int slots[16];")
	b.Expect("#f-b2 .hit mark", "os.WriteFile")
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
		{"path", "TOOL/", []string{unchecked}},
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
