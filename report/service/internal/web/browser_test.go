package web

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/report/internal/webtest"
)

func TestPagesInBrowser(t *testing.T) {
	b, f := webtest.NewBrowser(t), newFixture(t)
	run := f.seed()
	const leak, unchecked, scope = "Memory leak: scratch", "The error of os.WriteFile is not checked", "The scope of 'last' can be reduced"

	// A link to a finding leads through signing in, and on to that finding.
	b.Open(f.URL + ringPage + "/runs/" + run + "#f-c3")
	b.Expect("h1", "Sign in")
	b.Type("[name=token]", "wrong")
	b.Follow(".primary")
	b.Expect("[role=alert]", "That token is unknown or revoked.")
	if errors := b.TakeErrors(); !strings.Contains(errors, "403") || strings.Contains(errors, "\n") {
		t.Errorf("the console should have only the refusal: %s", errors)
	}
	b.Audit("signin")
	b.Type("[name=token]", f.read)
	b.Follow(".primary")
	b.Expect("[open] > summary > .message", leak)
	if cookie := webtest.Eval[string](b, "document.cookie"); cookie != "" {
		t.Errorf("a script can read the cookie %s", cookie)
	}
	b.Type("[name=severity]", "note")
	b.Expect(".message", scope)
	b.Click("[type=reset]")

	b.Follow("#f-c3 .links a")
	b.Expect(".timeline h3", "Introduced by 00000001", "Moved by 00000002", "Fixed by 00000003")
	b.Audit("life")

	b.Follow(".brand")
	b.Expect("td:first-child", "acme/ring")
	b.Audit("repos")

	b.Follow("td a")
	b.Expect("h1", "2 open findings on main")
	b.Expect(".legend li", "error 0", "warning 1", "note 1", "cppcheck/memleak 0", "cppcheck/variableScope 1", "go/errcheck 1")
	// What is drawn at each commit, from the bottom up.
	drawn := webtest.Eval[[]string](b, `[0, 1, 2].map(x => [1.5, 0.5].map(y => [...document.querySelectorAll(".chart:first-child .layer")]
		.filter(layer => layer.isPointInFill(new DOMPoint(x + 0.5, y))).map(layer => layer.classList[1])).join(" "))`)
	if want := []string{"error note", "error note", "warning note"}; !slices.Equal(drawn, want) {
		t.Errorf("the chart shows %q, want %q", drawn, want)
	}
	b.Expect(".entries div > a", unchecked, scope)
	b.Audit("branch")
	b.Follow(".ranking li a")
	b.Expect(".entries div > a", scope)
	b.Type("[name=q]", "no such words")
	b.Follow(".filters button")
	b.Expect(".empty", "No open finding matches.")

	b.Follow(".tabs a:nth-child(3)")
	b.Expect("td:first-child", "00000005", "00000004", "00000003", "00000002", "00000001")
	b.Audit("runs")
	b.Follow(".tabs a:nth-child(2)")
	b.Audit("pulls")
	b.Follow("td a")
	b.Expect(".entries .state", "open", "gone")
	b.Audit("pull")
	b.Follow(".entries a")
	b.Press("nn")
	b.Expect(".step:focus p", "Assignment 'last=15'")

	// Markup stays text on every page.
	result := webtest.WithMarkup()
	result.Verdict, result.Findings = "fail", result.Findings[:2]
	f.upload(webtest.Markup, 8, result)
	report := f.upload(webtest.Markup, 0, result).URL
	must(0, f.options.Store.SetRepo(t.Context(), "acme/ring", "", webtest.Markup))
	check := func() {
		t.Helper()
		if !webtest.Eval[bool](b, fmt.Sprintf(`document.body.innerText.includes(%q) && !document.querySelector(%q)`, webtest.Markup, webtest.Injected)) {
			t.Errorf("%s does not show the markup as text", webtest.Eval[string](b, "location.href"))
		}
	}
	for _, address := range []string{"/", ringPage, ringPage + "/runs", ringPage + "/pulls", ringPage + "/pulls/8", strings.TrimPrefix(report, f.URL)} {
		b.Open(f.URL + address)
		check()
	}
	b.Follow(".links a")
	b.Expect(".status", "Open")
	check()

	b.Follow(".masthead form button")
	b.Open(report)
	b.Expect("h1", "Sign in")
}
