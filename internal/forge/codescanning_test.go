package forge

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/sarif"
)

func completeResult() *diffgate.Result {
	result := reportOf(finding("a.c", 1), finding("b.c", 2)).Result
	result.Complete, result.Findings[1].State = true, diffgate.StateExisting
	return result
}

func analysesOf(t *testing.T, result *diffgate.Result) ([]Analysis, error) {
	t.Helper()
	var log bytes.Buffer
	if err := sarif.Write(&log, result); err != nil {
		t.Fatal(err)
	}
	return Analyses(log.Bytes())
}

func TestUploadSendsEachVariantWhole(t *testing.T) {
	f, result := newFixture(t), completeResult()
	result.Variants, result.Findings[0].Variants = []string{"debug", "release"}, []string{"debug"}
	analyses, err := analysesOf(t, result)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		category string
		results  int
	}{{"diffgate/debug/", 2}, {"diffgate/release/", 1}} {
		if err := f.client.Upload(t.Context(), analyses[i], analyses[i].Commit, "refs/heads/main"); err != nil {
			t.Fatal(err)
		}
		sent := string(f.Uploads[i].SARIF)
		if !strings.Contains(sent, `"id":"`+want.category+`"`) || strings.Count(sent, `"ruleId"`) != want.results || f.Uploads[i].Commit != headCommit {
			t.Errorf("upload %d is not %+v:\n%s", i, want, sent)
		}
	}
}

func TestUploadReportsWhatBecameOfIt(t *testing.T) {
	analyses, err := analysesOf(t, completeResult())
	if err != nil {
		t.Fatal(err)
	}
	for want, arrange := range map[string]func(*fixture){
		"rejected the upload: invalid URI": func(f *fixture) { f.SARIFErrors = []string{"invalid URI"} },
		"security-events: write":           func(f *fixture) { f.ReadOnly = true },
		"security settings":                func(f *fixture) { f.refuse(1, 403, "Code Security must be enabled for this repository") },
		"names no upload":                  func(f *fixture) { f.refuse(1, 200, "") },
		ErrStillProcessing.Error(): func(f *fixture) {
			f.Fault = func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if r.Method == http.MethodGet {
					fmt.Fprint(w, `{"processing_status": "pending"}`)
				} else {
					next.ServeHTTP(w, r)
				}
			}
		},
	} {
		f := newFixture(t)
		arrange(f)
		if err := f.client.Upload(t.Context(), analyses[0], headCommit, "refs/heads/main"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnalysesThatWouldCloseAlertsAreRefused(t *testing.T) {
	partial, broken := completeResult(), completeResult()
	partial.Complete, broken.Verdict = false, diffgate.VerdictError
	_, partialErr := analysesOf(t, partial)
	_, brokenErr := analysesOf(t, broken)
	_, foreignErr := Analyses([]byte(`{"runs": [{"tool": {"driver": {"name": "other"}}}]}`))
	_, hugeErr := Analyses([]byte(`{"runs": [{"tool": {"driver": {"name": "diffgate"}}, "automationDetails": {"id": "diffgate/"},
		"properties": {"complete": true}, "results": [{}` + strings.Repeat(",{}", maxResults) + `]}]}`))
	for _, test := range []struct {
		err  error
		want string
	}{{partialErr, "--all"}, {brokenErr, "--all"}, {foreignErr, "not diffgate's"}, {hugeErr, "25001 findings"}} {
		if !strings.Contains(fmt.Sprint(test.err), test.want) {
			t.Errorf("got %v, want %q", test.err, test.want)
		}
	}
}

func TestTracesGoFirstWhenAnAnalysisIsTooLarge(t *testing.T) {
	result := completeResult()
	for line := range 500 {
		result.Findings[0].Trace = append(result.Findings[0].Trace, diffgate.Step{Path: "a.c", Line: line + 1, Message: digest(fmt.Sprint(line))})
	}
	var text bytes.Buffer
	if err := sarif.Write(&text, result); err != nil {
		t.Fatal(err)
	}
	log, err := gosarif.FromBytes(text.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if a, err := pack(*log, log.Runs[0], 2000); err != nil || !a.NoTraces || a.Results != 2 || len(a.packed) > 2000 {
		t.Errorf("got %d results in %d bytes, and %v", a.Results, len(a.packed), err)
	}
	if _, err := pack(*log, log.Runs[0], 100); !strings.Contains(fmt.Sprint(err), "takes 100") {
		t.Errorf("got %v, want a refusal", err)
	}
}
