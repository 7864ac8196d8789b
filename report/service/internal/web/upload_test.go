package web

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/webtest"
)

const (
	postRun = "POST " + ringAPI + "/runs"
	minimal = `{"version": 1, "verdict": "pass", "findings": [{"rule": "r", "severity": "note", "path": "a.c", "state": "new"}]}`
)

type runList struct {
	Runs []linkedRun
	Next string
}

func pack(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return packed.String()
}

func TestEqualUploadsAreStoredOnce(t *testing.T) { onBoth(t, testEqualUploadsAreStoredOnce) }

func testEqualUploadsAreStoredOnce(t *testing.T, f *fixture) {
	first := f.upload("", 0, webtest.Sample())
	if again := f.upload("", 0, webtest.Sample()); !first.Created || again.Created || again.URL != first.URL {
		t.Errorf("the receipts are %+v and %+v", first, again)
	}
	saved := encode(webtest.Sample())
	for name, body := range map[string]string{
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(saved, "\n", "\r\n"),
		"UTF-16":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved)),
	} {
		if a := f.do(postRun, f.write, body); a.StatusCode != http.StatusOK {
			t.Errorf("%s: %s %s", name, a.Status, a.body)
		}
	}
	if runs := get[runList](f, ringAPI+"/runs").Runs; len(runs) != 1 || runs[0].Branch != "smaller-ring" || runs[0].URL != first.URL {
		t.Errorf("the runs are %+v", runs)
	}
	if got := get[diffgate.Result](f, ringAPI+"/runs/"+first.ID+"/result"); encode(&got) != saved {
		t.Error("the stored result differs from the uploaded one")
	}
}

func TestMinimalResult(t *testing.T) { onBoth(t, testMinimalResult) }

func testMinimalResult(t *testing.T, f *fixture) {
	var run linkedRun
	must(0, json.Unmarshal([]byte(f.do(postRun, f.write, minimal).body), &run))
	for address, want := range map[string]string{run.URL: "a.c", ringPage: "backlog of HEAD is not known", ringPage + "/badge.svg": "unknown", "/": "no complete run"} {
		if a := f.do("GET "+address, f.read, ""); !strings.Contains(a.body, want) {
			t.Errorf("%s: %s, without %q", address, a.Status, want)
		}
	}
}

func TestRefusedUploadsStoreNothing(t *testing.T) {
	f := newFixture(t)
	const gzipped = "gzip"
	long := strings.Repeat(" ", 1<<20) + minimal
	for name, c := range map[string]struct {
		query, body, encoding string
		status                int
		reason                string
	}{
		"empty":               {"", "", "", 400, "empty"},
		"cut short":           {"", minimal[:50], "", 400, "not a diffgate result"},
		"SARIF":               {"", `{"version": "2.1.0", "runs": []}`, "", 400, "not a diffgate result"},
		"newer format":        {"", `{"version": 2}`, "", 400, "upgrade diffgate-server"},
		"unknown severity":    {"", strings.Replace(minimal, "note", "dire", 1), "", 400, "severity"},
		"shard":               {"", `{"version": 1, "part": {}}`, "", 400, "diffgate merge"},
		"too deep":            {"", strings.Repeat("[", 99), "", 400, "nested"},
		"too many findings":   {"", `{"findings": [` + strings.Repeat("0,", maxTopEntries), "", 413, "250,000 findings"},
		"too large":           {"", long, "", 413, "1 MiB"},
		"too large unpacked":  {"", pack(long), gzipped, 413, "1 MiB"},
		"not gzip":            {"", minimal, gzipped, 400, "not gzip"},
		"gzip cut short":      {"", pack(minimal)[:60], gzipped, 400, "cut short"},
		"other encoding":      {"", minimal, "br", 415, "Content-Encoding"},
		"bad pull request":    {"?pull_request=-1", minimal, "", 400, "pull_request"},
		"newline in a branch": {"?branch=a%0Ab", minimal, "", 400, "branch"},
	} {
		a := f.do(postRun+c.query, f.write, c.body, "Content-Encoding: "+c.encoding, "Expect: 100-continue")
		if a.StatusCode != c.status || !strings.Contains(a.body, c.reason) {
			t.Errorf("%s: %s %s", name, a.Status, a.body)
		}
	}
	if runs, files := get[runList](f, ringAPI+"/runs").Runs, must(os.ReadDir(f.options.SpoolDir)); len(runs)+len(files) > 0 {
		t.Errorf("left behind: %v %v", runs, files)
	}
}

func TestRefusalWaitsForTheSender(t *testing.T) {
	f := newFixture(t)
	body := strings.NewReader(strings.Repeat("[", 1<<19))
	request, response := httptest.NewRequest(http.MethodPost, ringAPI+"/runs", body), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+f.write)
	f.Config.Handler.ServeHTTP(response, request)
	if response.Code != http.StatusBadRequest || body.Len() > 0 {
		t.Errorf("status %d with %d bytes unread, want 400 with none", response.Code, body.Len())
	}
}

func TestUploadRate(t *testing.T) {
	f := newFixture(t, func(o *Options) { o.UploadsPerMinute = 1 })
	f.do(postRun, f.read, minimal) // a refused token uses up nothing
	f.do(postRun+"?branch=first", f.write, minimal)
	if a := f.do(postRun, f.write, minimal); a.StatusCode != http.StatusTooManyRequests || a.Header.Get("Retry-After") != "60" {
		t.Errorf("the second upload: %s %v", a.Status, a.Header)
	}
	if runs := get[runList](f, ringAPI+"/runs").Runs; len(runs) != 1 || runs[0].Branch != "first" {
		t.Errorf("the runs are %+v", runs)
	}
	if a := f.do("POST /api/v1/repos/acme/other/runs", f.other, minimal); a.StatusCode != http.StatusCreated {
		t.Errorf("another repository's upload: %s", a.Status)
	}
}

// listCommas counts the commas in the lists of some JSON, by the real decoder.
func listCommas(decoder *json.Decoder) int {
	open, _ := must(decoder.Token()).(json.Delim)
	if open == 0 {
		return 0
	}
	commas := 0
	for i := 0; decoder.More(); i++ {
		if commas += listCommas(decoder); open == '[' && i > 0 {
			commas++
		}
	}
	must(decoder.Token())
	return commas
}

func FuzzShapeLimit(f *testing.F) {
	f.Add(`{"a,[": ["\\", "\",]", {"b": 1, "c": [1, 2]}]}`, uint8(11))
	f.Add(`]]}`, uint8(0))
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		var shape shapeLimit
		for _, piece := range []string{text[:min(int(cut), len(text))], text[min(int(cut), len(text)):]} {
			if _, err := shape.Write([]byte(piece)); err != nil {
				return
			}
		}
		if !json.Valid([]byte(text)) {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if want := listCommas(decoder); shape.entries != want || len(shape.open) > 0 {
			t.Errorf("%d commas and %q open, want %d and none", shape.entries, shape.open, want)
		}
	})
}
