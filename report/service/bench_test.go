package service

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/webtest"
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
	result.Base.Commit, result.Head.Commit, result.Head.Time = webtest.Commit(n), webtest.Commit(n+1), time.Unix(1.6e9+int64(n)*3600, 0)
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

// BenchmarkService fills one repository of a real service over HTTP, checks
// that nothing is lost, and then asks for each kind of page.
func BenchmarkService(b *testing.B) {
	data := b.TempDir()
	p := serve(b, data, newToken(b, data), "--upload-rate", "0")
	ids, start := make([]string, benchRuns), time.Now()
	var uploaders errgroup.Group
	uploaders.SetLimit(benchUploaders)
	for n := range benchRuns {
		uploaders.Go(func() error {
			result, pullRequest := benchResult(n)
			receipt, err := p.upload(b.Context(), pullRequest, result)
			if err == nil {
				ids[n] = receipt.ID
			}
			return err
		})
	}
	must(0, uploaders.Wait())
	rate := benchRuns / time.Since(start).Seconds()
	stored := p.runs()
	for _, id := range ids {
		if len(stored) != benchRuns || p.storedFindings(id) != benchFindings {
			b.Fatalf("of %d runs %d are stored, and %s has %d findings", benchRuns, len(stored), id, p.storedFindings(id))
		}
	}

	const repo = "/repos/acme/ring"
	random, times := rand.New(rand.NewPCG(1, 2)), map[string][]time.Duration{}
	for b.Loop() {
		n := random.IntN(benchRuns/5) * 5
		result, _ := benchResult(n)
		for name, path := range map[string]string{
			"repos": "/", "branch": repo, "search": repo + "?q=key7", "badge": repo + "/badge.svg", "runs": repo + "/runs",
			"pulls": repo + "/pulls", "pull": fmt.Sprint(repo, "/pulls/", n/20+1), "report": repo + "/runs/" + ids[n],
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
	b.ReportMetric(rate, "uploads/s")
	_, metrics := p.get("/metrics")
	if peak := regexp.MustCompile(`(?m)^process_resident_memory_peak_bytes (\d+)`).FindStringSubmatch(metrics); peak != nil { // on Linux
		b.ReportMetric(must(strconv.ParseFloat(peak[1], 64))/(1<<20), "peak-MiB")
	}
}
