package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/githubtest"
	"github.com/diffgate/diffgate/internal/test/testkit"
	"github.com/diffgate/diffgate/report/service"
)

// serve runs the report service in this process, and returns its address and a
// token of each scope.
func serve(t *testing.T) (address string, tokens map[string]string) {
	data := t.TempDir()
	tokens = map[string]string{}
	for _, scope := range []string{"write", "cache", "triage"} {
		var token strings.Builder
		if service.Main(t.Context(), []string{"token", "create", "--data", data, "--repo", githubtest.Repository, "--scope", scope}, &token, t.Output()) != 0 {
			t.Fatalf("no token of the scope %s", scope)
		}
		tokens[scope] = strings.TrimSpace(token.String())
	}
	ctx, stop := context.WithCancel(t.Context())
	log, logWriter := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		defer logWriter.Close()
		service.Main(ctx, []string{"serve", "--data", data, "--listen", "127.0.0.1:0"}, logWriter, logWriter)
	})
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	listening := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		address = listening.FindString(lines.Text())
	}
	running.Go(func() { _, _ = io.Copy(io.Discard, log) })
	return address, tokens
}

func TestActionWithTheService(t *testing.T) {
	server, tokens := serve(t)
	inputs := fmt.Sprintf("analyzers: cppcheck, cache: false, server: %q, server-token: %q, cache-url: %q, cache-token: %q",
		server, tokens["write"], server+"/cache/"+githubtest.Repository, tokens["cache"])
	h := newHub(t, testkit.Files{"ring.h": ring, "use.c": ringUser})
	start := h.origin.Git("rev-parse", "main")
	h.commit("main", testkit.Files{"notes.txt": "one\n"})
	h.act(h.push("main", start), "1", inputs).want(0)

	// The default branch has filled the cache, and the pull request cannot: each run analyses its head.
	pull := h.pullRequest(testkit.Files{"ring.h": smallRing})
	check := func(inputs string, status int, outputs map[string]string) run {
		t.Helper()
		out := h.act(pull, "1", inputs).want(status)
		result, err := diffgate.ReadResult(strings.NewReader(read(t, h.store, "artifacts", h.wantOutputs(outputs)["artifact"], "result.json")))
		if err != nil || result.Units.Cached == 0 || result.Units.Analyzed == 0 {
			t.Errorf("got %v, %v; want the base from the cache and the head analysed", result, err)
		}
		return out
	}
	page := regexp.MustCompile(`/runs/\w+`).FindString(check(inputs, 1, map[string]string{"verdict": "fail", "triaged": "0"}).stdout)

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server+"/api/v1/repos/"+githubtest.Repository+page+"/triage?state=new",
		strings.NewReader(`{"status": "accepted", "reason": "the ring wraps"}`))
	request.Header.Set("Authorization", "Bearer "+tokens["triage"])
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("got %v, %v", response, err)
	}
	defer response.Body.Close()
	check(inputs, 0, map[string]string{"verdict": "pass", "new": "1", "triaged": "1"})
	if body := h.ReviewComments[0].Body; !strings.Contains(body, "the ring wraps") {
		t.Errorf("the comment is:\n%s", body)
	}
	check(inputs+", triage: false", 1, map[string]string{"verdict": "fail", "triaged": "0"})
}
