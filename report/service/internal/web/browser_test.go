package web

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/report/internal/webtest"
	"github.com/diffgate/diffgate/report/service/internal/store"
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
	b.Type("[name=token]", f.other)
	b.Follow(".primary")
	b.Expect("[role=alert]", "You are signed in for acme/other, and this page needs a token of acme/ring.")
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
	b.Expect("td:first-child", "acme/other", "acme/ring")
	b.Audit("repos")

	b.Follow("tr:last-child td a")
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
	b.Expect("td:first-child a", "00000005", "00000004", "00000003", "00000002", "00000001")
	b.Audit("runs")
	b.Follow(".tabs a:nth-child(2)")
	b.Audit("pulls")
	leg := webtest.Sample()
	leg.Head.Commit, leg.Verdict, leg.Findings, leg.Variants = webtest.Commit(5), "pass", nil, []string{"windows"}
	f.upload("topic", 7, leg)
	b.Follow("td a")
	b.Expect("h1", "Pull request #7: failed")
	b.Expect(".caveat", "2 of 2 legs did not analyse every changed line")
	b.Expect("#legs .severity", "passed", "failed")
	b.Expect(".entries .state", "open", "gone")
	b.Audit("pull")
	b.Follow(".entries a")
	b.Press("nn")
	b.Expect(".step:focus p", "Assignment 'last=15'")

	// Triage: a reader is led to sign in, decides, and undoes it.
	b.Follow(".finding .links a")
	b.Expect("h1", "Triage 1 finding")
	b.Follow(".notice a")
	b.Type("[name=token]", f.token(store.Triage, "Bo"))
	b.Follow(".primary")
	b.Type("[name=reason]", webtest.Markup)
	b.Follow("[value=false-positive]")
	b.Expect(".reason .tag", "false positive")
	b.Audit("decide")
	b.Follow(".entries a")
	b.Expect(".decision strong", "Triaged as false positive")
	b.Open(f.URL + ringPage + "/triage")
	b.Expect(".reason .tag", "false positive", "accepted")
	b.Audit("decisions")
	b.Follow(".entries button")
	b.Follow(".aside")
	b.Expect(".reason .tag", "undone", "false positive", "accepted")
	b.Open(f.URL + ringPage + "?triage=none")
	b.Follow("#open .aside")
	b.Expect(".entries div > a", unchecked)

	// Deleting asks first.
	b.Open(f.URL + ringPage + "/runs/" + run + "/delete")
	b.Type("[name=token]", f.token(store.Delete, ""))
	b.Follow(".primary")
	b.Follow(".danger")
	b.Expect("td:first-child a", "00000005", "00000005", "00000004", "00000003", "00000001")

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
	for _, address := range []string{"/", ringPage, ringPage + "/runs", ringPage + "/pulls", ringPage + "/pulls/8", ringPage + "/triage/log", strings.TrimPrefix(report, f.URL)} {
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
