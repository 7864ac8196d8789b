package service

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/webtest"
	"github.com/diffgate/diffgate/report/service/internal/pgtest"
)

const (
	benchRuns      = 10_000
	benchFindings  = 100 // in each run
	benchUploaders = 20
)

// benchResult is the nth run. Every fifth is one of a pull request's four
// pushes. Half of the findings last through the whole history, which is the
// slow case for a finding's life; each commit replaces one of the others.
func benchResult(n int) (result *diffgate.Result, pullRequest int) {
	result = webtest.Large(benchFindings)
	result.Complete = true
	parent := n
	if n%5 == 0 {
		parent-- // the run before was a pull request's
	}
	result.Base.Commit, result.Head.Parent = webtest.Commit(parent), webtest.Commit(parent)
	result.Head.Commit, result.Head.Time = webtest.Commit(n+1), time.Unix(1.6e9+int64(n)*3600, 0)
	const passing = benchFindings / 2
	for i := range result.Findings {
		f := &result.Findings[i]
		f.State = diffgate.StateExisting
		if i < passing {
			f.Fingerprint = fmt.Sprintf("%s%x", f.Fingerprint[8:], (n+i)/passing)
			if (n+i)%passing == 0 {
				f.State = diffgate.StateNew
			}
		}
	}
	if n%5 == 4 {
		pullRequest = n/20 + 1
	}
	return result, pullRequest
}

var kept = flag.String("database", "", "measure this folder or PostgreSQL `URL`, which keeps its runs for the next time")

// BenchmarkService fills one repository of a real service over HTTP, checks
// that nothing is lost, and then asks for each kind of page.
func BenchmarkService(b *testing.B) {
	if *kept != "" {
		benchmarkService(b, *kept)
		return
	}
	b.Run("sqlite", func(b *testing.B) { benchmarkService(b, b.TempDir()) })
	b.Run("postgres", func(b *testing.B) { benchmarkService(b, pgtest.New(b)) })
}

// BenchmarkKills kills one of two instances 100 times during uploads.
func BenchmarkKills(b *testing.B) {
	b.ReportMetric(float64(uploadThroughKills(b, benchUploaders, 100)), "uploads")
}

// fill uploads the runs unless they are there, and returns their ids.
func fill(b *testing.B, p *process) (ids []string) {
	if len(p.runs()) < benchRuns {
		var uploaders errgroup.Group
		uploaders.SetLimit(benchUploaders)
		for n := range benchRuns {
			uploaders.Go(func() error {
				result, pullRequest := benchResult(n)
				_, err := p.upload(b.Context(), pullRequest, result)
				return err
			})
		}
		must(0, uploaders.Wait())
		for id := range p.runs() {
			if got := p.storedFindings(id); got != benchFindings {
				b.Fatalf("run %s has %d findings", id, got)
			}
		}
	}
	stored, byCommit := p.runs(), map[string]string{}
	for id, run := range stored {
		byCommit[run.Commit] = id
	}
	for n := range benchRuns {
		ids = append(ids, byCommit[webtest.Commit(n+1)])
	}
	if len(stored) != benchRuns || slices.Contains(ids, "") {
		b.Fatalf("of %d runs %d are stored", benchRuns, len(stored))
	}
	return ids
}

func benchmarkService(b *testing.B, data string) {
	p := serve(b, data, newToken(b, data), "--upload-rate", "0")
	ids := fill(b, p)

	// A quarter of the latest backlog is triaged.
	const repo = "/repos/acme/ring"
	decision := p.request("POST", ringAPI+"/runs/"+ids[benchRuns-2]+"/triage?severity=note", strings.NewReader(`{"status": "accepted", "reason": "Old"}`))
	decision.Header.Set("Authorization", "Bearer "+command(b, "token", "create", dataFlag(data), "--repo", "acme/ring", "--scope", "triage")[:len(p.token)])
	if response := must(http.DefaultClient.Do(decision)); response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		b.Fatalf("triage: %s", response.Status)
	}
	random, times := rand.New(rand.NewPCG(1, 2)), map[string][]time.Duration{}
	for b.Loop() {
		n := random.IntN(benchRuns/5) * 5
		result, _ := benchResult(n)
		for name, path := range map[string]string{
			"repos": "/", "branch": repo, "search": repo + "?q=key7", "badge": repo + "/badge.svg", "runs": repo + "/runs",
			"pulls": repo + "/pulls", "pull": fmt.Sprint(repo, "/pulls/", n/20+1), "report": repo + "/runs/" + ids[n],
			"triage": repo + "/runs/" + ids[n] + "/triage", "decisions": repo + "/triage", "log": repo + "/triage/log",
			"life": repo + "/runs/" + ids[n] + "/findings/" + result.Findings[random.IntN(benchFindings)].Fingerprint,
		} {
			start := time.Now()
			if status, body := p.get(path); status != http.StatusOK {
				b.Fatalf("%s: %d %s", path, status, body)
			}
			times[name] = append(times[name], time.Since(start))
		}
	}
	for name, sample := range times {
		slices.Sort(sample)
		b.ReportMetric(sample[len(sample)*95/100].Seconds()*1000, name+"-p95-ms")
	}
	_, metrics := p.get("/metrics")
	if peak := regexp.MustCompile(`(?m)^process_resident_memory_peak_bytes (\d+)`).FindStringSubmatch(metrics); peak != nil { // on Linux
		b.ReportMetric(must(strconv.ParseFloat(peak[1], 64))/(1<<20), "peak-MiB")
	}
}
