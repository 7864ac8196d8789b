package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/diffgate/diffgate/report/internal/webtest"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

// forbidOthers makes each schema refuse the properties that it does not name.
func forbidOthers(node any) {
	object, _ := node.(map[string]any)
	for _, child := range object {
		forbidOthers(child)
	}
	if object["properties"] != nil && object["additionalProperties"] == nil {
		object["additionalProperties"] = false
	}
}

func TestAPIIsAsDescribed(t *testing.T) { onBoth(t, testAPIIsAsDescribed) }

func testAPIIsAsDescribed(t *testing.T, f *fixture) {
	var description map[string]any
	must(0, yaml.Unmarshal([]byte(f.do("GET /api/v1/openapi.yaml", "", "").body), &description))
	forbidOthers(description)
	schemas := jsonschema.NewCompiler()
	must(0, schemas.AddResource("mem:///api", description))

	described := map[string]bool{}
	for path, operations := range description["paths"].(map[string]any) {
		for method := range operations.(map[string]any) {
			described[strings.ToUpper(method)+" "+path] = method != "parameters"
		}
	}
	for request, route := range addresses(f.seed()) {
		if !described[route.pattern] {
			if strings.Contains(request, "/api/") {
				t.Errorf("%s is not described", route.pattern)
			}
			continue
		}
		described[route.pattern] = false
		var a answer
		switch {
		case strings.HasPrefix(request, "DELETE"): // tested with what it deletes
			continue
		case route.access == triager:
			a = f.do(request+"?fingerprint=c3", f.token(store.Triage, ""), accept)
		default:
			a = f.do(request, f.write, encode(webtest.Sample()))
		}
		if a.Header.Get("Content-Type") != jsonType {
			continue
		}
		method, path, _ := strings.Cut(route.pattern, " ")
		schema := must(schemas.Compile(fmt.Sprintf("mem:///api#/paths/%s/%s/responses/%d/content/application~1json/schema",
			strings.ReplaceAll(path, "/", "~1"), strings.ToLower(method), a.StatusCode)))
		if err := schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(a.body)))); err != nil {
			t.Errorf("%s: %v", request, err)
		}
	}
	for pattern, left := range described {
		if left {
			t.Errorf("%s is described and does not exist", pattern)
		}
	}
}

func TestListsComeInParts(t *testing.T) { onBoth(t, testListsComeInParts) }

func testListsComeInParts(t *testing.T, f *fixture) {
	run := f.seed()
	f.upload("next", 0, webtest.Sample())
	f.upload("next", 8, webtest.Sample())
	for path, length := range map[string]int{
		"/runs?": 7, "/runs?branch=main": 3, "/runs?pull_request=7": 2, "/branches?": 2, "/backlog?": 3, "/findings?": 2,
		"/findings?severity=note": 1, "/findings?q=WRITEFILE": 1, "/findings?path=%25": 0, "/rules?": 2, "/files?": 2,
		"/findings?file=ring.c": 0, "/findings?file=src/ring.c": 1, "/findings?path=./src": 1, "/findings?triage=accepted": 1, "/triage?": 1, "/triage/log?": 1,
		"/pulls?": 2, "/pulls/7/findings?": 2, "/runs/" + run + "/findings?": 2, "/runs/" + run + "/findings?rule=cppcheck/memleak": 1,
	} {
		list := func(address string) (items []any) {
			for address != "" {
				part := get[map[string]any](f, address)
				address, _ = part["next"].(string)
				delete(part, "next")
				for _, list := range part {
					items = append(items, list.([]any)...)
				}
			}
			return items
		}
		if whole, parts := list(ringAPI+path), list(ringAPI+path+"&limit=1"); len(whole) != length || fmt.Sprint(whole) != fmt.Sprint(parts) {
			t.Errorf("%s, which should have %d items:\nwhole %v\nparts %v", path, length, whole, parts)
		}
	}
	for path, status := range map[string]int{
		"/runs?limit=0": 400, "/runs?limit=1001": 400, "/runs?cursor=x": 400, "/runs/" + run + "/findings?state=odd": 400,
		"/backlog?branch=none": 404, "/findings?branch=next": 404, "/pulls/x/findings": 404, "/nothing": 404,
	} {
		if a := f.do("GET "+ringAPI+path, f.read, ""); a.StatusCode != status || !strings.HasPrefix(a.body, `{"error":`) {
			t.Errorf("%s: %s %s", path, a.Status, a.body)
		}
	}
}

func TestRunWithoutVerdictResolvesNothing(t *testing.T) {
	onBoth(t, testRunWithoutVerdictResolvesNothing)
}

func testRunWithoutVerdictResolvesNothing(t *testing.T, f *fixture) {
	f.upload("topic", 7, webtest.Sample())
	broken := webtest.Sample()
	broken.Verdict, broken.Findings = "error", nil
	f.upload("topic", 7, broken)
	raised := get[struct{ Findings []store.Raised }](f, ringAPI+"/pulls/7/findings").Findings
	if len(raised) != 2 || !raised[0].Open || !raised[1].Open {
		t.Errorf("got %+v", raised)
	}
}

func TestDeleting(t *testing.T) {
	f := newFixture(t)
	run, token := f.seed(), f.token(store.Delete, "")
	for _, step := range []struct {
		path         string
		status, runs int
	}{{"/runs/" + run, 204, 4}, {"/runs/" + run, 404, 4}, {"/branches", 400, 4}, {"/branches?branch=main", 204, 2}} {
		a := f.do("DELETE "+ringAPI+step.path, token, "")
		if runs := get[runList](f, ringAPI+"/runs").Runs; a.StatusCode != step.status || len(runs) != step.runs {
			t.Errorf("%s: %s, and %d runs are left", step.path, a.Status, len(runs))
		}
	}
}

func TestHealthAndMetrics(t *testing.T) {
	f := newFixture(t)
	f.upload("main", 0, webtest.Sample())
	metrics := f.do("GET /metrics", "", "").body
	for _, want := range []string{
		"diffgate_stored_findings_total 4\n",
		`diffgate_requests_total{route="POST /api/v1/repos/{owner}/{name}/runs",status="201"} 1`,
		`diffgate_request_duration_seconds_bucket{route="POST /api/v1/repos/{owner}/{name}/runs",le="+Inf"} 1`,
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	healthy := f.do("GET /healthz", "", "")
	must(0, f.options.Store.Close())
	if broken := f.do("GET /healthz", "", ""); healthy.StatusCode != http.StatusOK || broken.StatusCode != http.StatusInternalServerError {
		t.Errorf("with a database %s, without %s", healthy.Status, broken.Status)
	}
}
