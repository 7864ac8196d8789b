package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/report/internal/webtest"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

func TestTheGateHonoursTriage(t *testing.T) { onBoth(t, testTheGateHonoursTriage) }

func testTheGateHonoursTriage(t *testing.T, f *fixture) {
	run, token := f.upload("topic", 7, webtest.Sample()).ID, f.token(store.Triage, "Ada")
	expect := func(what, token string, verdict diffgate.Verdict, notice string) *diffgate.Result {
		t.Helper()
		result := webtest.Sample()
		service.Honour(t.Context(), f.URL, token, "", result)
		if result.Verdict != verdict || !strings.Contains(result.Notices[len(result.Notices)-1], notice) {
			t.Errorf("%s: %s, %q", what, result.Verdict, result.Notices)
		}
		return result
	}
	f.do("POST "+ringAPI+"/runs/"+run+"/triage?fingerprint=a1", token, accept)
	expect("one of two", f.read, diffgate.VerdictFail, "1 new finding was triaged")
	f.do("POST "+ringAPI+"/runs/"+run+"/triage?rule=go/errcheck&state=new", token, accept)
	passed := expect("both", f.write, diffgate.VerdictPass, "2 new findings were triaged")
	if got := passed.Findings[0].Triage; got.By != "Ada (token 4)" || got.Reason != "It is meant" {
		t.Errorf("the finding has %+v", got)
	}
	expect("without access", f.other, diffgate.VerdictFail, "every finding counts")

	f.upload("topic", 7, passed)
	f.do("DELETE "+ringAPI+"/triage/1", token, "")
	expect("after undoing one", f.read, diffgate.VerdictFail, "1 new finding was triaged")
	if page := f.do("GET "+f.upload("topic", 7, passed).URL, f.read, "").body; strings.Count(page, "Triaged as") != 1 {
		t.Error("the report of a run shows a decision that was undone, or lacks one that stands")
	}
}

func TestRefusedTriageDecidesNothing(t *testing.T) {
	f := newFixture(t)
	run, token := "/runs/"+f.upload("main", 0, webtest.Sample()).ID+"/triage", f.token(store.Triage, "")
	for name, c := range map[string]struct{ query, body, want string }{
		"no filter":       {"", accept, "name the findings"},
		"misspelt filter": {"?fingreprint=a1", accept, "no filter"},
		"empty filter":    {"?fingerprint=", accept, "is empty"},
		"fixed finding":   {"?fingerprint=c3", accept, "no open finding"},
		"no reason":       {"?state=open", `{"status": "accepted", "reason": " "}`, "needs a reason"},
		"long reason":     {"?state=open", `{"status": "accepted", "reason": "` + strings.Repeat("é", 1001) + `"}`, "1,000 characters"},
		"unknown status":  {"?state=open", `{"status": "wontfix", "reason": "r"}`, "not false-positive or accepted"},
		"filter in body":  {"?state=open", `{"status": "accepted", "reason": "r", "rule": "x"}`, "unknown field"},
	} {
		if a := f.do("POST "+ringAPI+run+c.query, token, c.body); a.StatusCode/100 != 4 || !strings.Contains(a.body, c.want) {
			t.Errorf("%s: %s %s", name, a.Status, a.body)
		}
	}
	const form = "Content-Type: application/x-www-form-urlencoded"
	cookie := f.do("POST /signin", "", "token="+token, form).Cookies()[0]
	for _, header := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: https://example.com"} {
		a := f.do("POST "+ringPage+run, "", "status=accepted&reason=r", form, "Cookie: "+cookie.Name+"="+cookie.Value, header)
		if a.StatusCode != http.StatusForbidden {
			t.Errorf("a form with %s: %s", header, a.Status)
		}
	}
	if log := get[struct{ Log []store.LogEntry }](f, ringAPI+"/triage/log").Log; len(log) > 0 {
		t.Errorf("the log has %+v", log)
	}
}
