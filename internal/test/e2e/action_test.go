package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/githubtest"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

const workflow = `on: %s
jobs:
  gate:
    runs-on: ubuntu-latest
    strategy: {fail-fast: false, max-parallel: 1, matrix: {leg: [%s]}}
    steps:
      - uses: actions/checkout@v6
      - id: gate
        uses: diffgate/diffgate@main
        with: {%s}
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: echo "$OUTPUTS" >"$STORE/outputs.json"
`

// act runs the real action.yml, once for each of the legs.
func (h *hub) act(e event, legs, inputs string) run {
	t := h.t
	t.Helper()
	dir, payload := h.checkout(e)
	home := t.TempDir()
	file := filepath.Join(home, "workflow.yml")
	if err := os.WriteFile(file, fmt.Appendf(nil, workflow, e.name, legs, inputs), 0o644); err != nil {
		t.Fatal(err)
	}
	h.runs++
	server := strings.TrimSuffix(h.URL, "/api/v3")
	args := []string{
		testkit.Need(t, "act"), e.name, "--workflows", file, "--eventpath", payload, "--platform", "ubuntu-latest=-self-hosted",
		"--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-", "--github-instance", strings.TrimPrefix(server, "http://"),
		"--secret", "GITHUB_TOKEN=" + githubtest.Token, "--local-repository", "diffgate/diffgate@main=" + release(t).Dir,
	}
	for _, name := range []string{"cache@v5", "upload-artifact@v7", "setup-go@v6"} {
		standIn, _ := filepath.Abs("testdata/actions/" + strings.Split(name, "@")[0])
		args = append(args, "--local-repository", "actions/"+name+"="+standIn)
	}
	for _, variable := range []string{
		"STORE=" + h.store, "GITHUB_API_URL=" + h.URL, "GITHUB_SERVER_URL=" + server, "GITHUB_REPOSITORY=" + githubtest.Repository,
		"GITHUB_REF=" + e.ref, fmt.Sprint("GITHUB_RUN_ID=", h.runs),
	} {
		args = append(args, "--env", variable)
	}
	defer h.Sync()
	h.Sync()
	return execute(t, dir, append(goEnv(t), "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home, "ACT_DISABLE_VERSION_CHECK=1"), args...)
}

// wantOutputs checks some outputs of the last leg, and returns all of them.
func (h *hub) wantOutputs(want map[string]string) map[string]string {
	h.t.Helper()
	var all map[string]string
	if err := json.Unmarshal([]byte(read(h.t, h.store, "outputs.json")), &all); err != nil {
		h.t.Fatal(err)
	}
	got := maps.Clone(all)
	maps.DeleteFunc(got, func(name, _ string) bool { _, wanted := want[name]; return !wanted })
	if diff := cmp.Diff(want, got); diff != "" {
		h.t.Errorf("outputs (-want +got):\n%s", diff)
	}
	return all
}

func (h *hub) stored(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(h.store, pattern))
	return paths
}

func TestActionOnACleanChange(t *testing.T) {
	h := newHub(t, testkit.Files{"notes.txt": "one\n", "ring.h": ring, "use.c": ringUser})
	start := h.origin.Git("rev-parse", "main")
	h.commit("main", testkit.Files{"leak.c": leak})
	h.act(h.push("main", start), "1", "").want(1, "Build diffgate", "::error file=leak.c")

	// The failed push has saved the binary, and results for units that it did not touch.
	h.act(h.pullRequest(testkit.Files{"use.c": ringUser + "int first(void) { return ring[0]; }\n"}), "1", "").
		want(0, "passed, no new findings").wantCount(0, "Build diffgate").wantCount(0, "::error")
	outputs := h.wantOutputs(map[string]string{"verdict": "pass", "new": "0", "fixed": "0", "warnings": "false", "warnings-in-diff": "false", "sarif": ""})
	result, err := diffgate.ReadResult(strings.NewReader(read(t, h.store, "artifacts", outputs["artifact"], "result.json")))
	if err != nil || result.Units.Cached != 1 || result.Units.Analyzed != 1 {
		t.Errorf("got %v, %v; want the base from the cache and the head analysed", result, err)
	}
	if len(h.Comments) != 0 || h.CheckRuns[1].Conclusion != "success" {
		t.Errorf("got %d comments and the conclusion %s", len(h.Comments), h.CheckRuns[1].Conclusion)
	}
}

func TestActionOnANewFinding(t *testing.T) {
	h, pull := movedOn(t)
	h.act(pull, "1", "upload-sarif: true").want(1, "::error file=use.c,line=2,", "failed, 1 new finding").wantCount(1, "::error")
	outputs := h.wantOutputs(map[string]string{"verdict": "fail", "new": "1", "warnings": "true", "warnings-in-diff": "true"})
	if outputs["html"] != filepath.Join(outputs["result-html-dir"], "index.html") || outputs["sarif"] == "" ||
		!strings.Contains(read(t, h.store, "artifacts", outputs["artifact"], "html", "index.html"), "use.c") {
		t.Errorf("the outputs are %v", outputs)
	}
	if len(h.CheckRuns) != 1 || len(h.Comments) != 1 || len(h.ReviewComments) != 1 || len(h.Uploads) != 1 {
		t.Fatalf("got the requests %s", h.Requests)
	}
	check, comment := h.CheckRuns[0], h.ReviewComments[0]
	if check.HeadSHA != h.Head || check.Output.Annotations[0].StartLine != 2 || comment.Path != "ring.h" || h.Uploads[0].Commit != pull.sha {
		t.Errorf("got the check run %+v and the comment %+v", check, comment)
	}

	h.act(h.pullRequest(testkit.Files{"ring.h": "extern int ring[9];\n", "more.c": leak}), "1", "fail-on: never").want(0, "::error file=more.c")
	if len(h.Comments) != 1 || len(h.ReviewComments) != 2 || !strings.Contains(comment.Body, "**Fixed**") {
		t.Errorf("got %d summaries and %d review comments, the first:\n%s", len(h.Comments), len(h.ReviewComments), comment.Body)
	}
}

func TestActionOnAFork(t *testing.T) {
	h := newHub(t, testkit.Files{"ring.h": ring, "use.c": ringUser})
	h.ReadOnly, h.HeadRepo = true, "visitor/shop"
	h.commit("main", testkit.Files{"use.c": "\n\n" + ringUser})
	h.act(h.pullRequest(testkit.Files{"ring.h": smallRing}), "1", `build-command: "test -z \"$DIFFGATE_INPUTS$DIFFGATE_GITHUB_TOKEN\" || exit # a: b\ncc -c use.c"`).
		want(1, "::error file=use.c,line=2,").
		wantCount(1, "::notice").wantCount(0, "::warning")

	// The second workflow can write, and trusts nothing in the artifact.
	h.ReadOnly = false
	file := h.stored("artifacts/*/pull-request.json")[0]
	forged := strings.Replace(read(t, file), `"version": 1,`, `"version": 1, "repository": "https://evil.example/x",`, 1)
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(forged, "out of bounds", "@everyone")), 0o644); err != nil {
		t.Fatal(err)
	}
	finished := event{"workflow_run", "refs/heads/main", h.origin.Git("rev-parse", "main"), fmt.Sprintf(
		`"workflow_run": {"id": 1, "event": "pull_request", "head_sha": %q, "head_branch": "topic", "head_repository": {"full_name": %q}}`, h.Head, h.HeadRepo)}
	inputs := "comment-from: " + filepath.Join(h.store, "artifacts")
	h.act(finished, "1", inputs).want(0)
	if len(h.CheckRuns) != 0 || len(h.Comments) != 1 || len(h.ReviewComments) != 1 {
		t.Fatalf("got the requests %s", h.Requests)
	}
	if body := h.Comments[0].Body; strings.Contains(body, "evil") || !strings.Contains(body, "`@everyone") || !strings.Contains(body, "use.c#L2") {
		t.Errorf("the comment is:\n%s", body)
	}

	writes := h.Writes()
	h.pullRequest(testkit.Files{"notes.txt": "later\n"})
	h.act(finished, "1", inputs).want(0, "moved on")
	if h.Writes() != writes {
		t.Error("an overtaken run was posted")
	}
}

func TestActionInAMatrixOfVariants(t *testing.T) {
	h := newHub(t, testkit.Files{
		".diffgate.yml": "variants:\n  small: {c: {cppcheck: {args: [-DSMALL]}}}\n  large: {c: {cppcheck: {args: [-USMALL]}}}\n",
		"ring.h":        ring, "use.c": ringUser,
	})
	pull := h.pullRequest(testkit.Files{"ring.h": "#ifdef SMALL\n" + smallRing + "#else\n" + ring + "#endif\n"})
	h.act(pull, "small, large", `variant: "${{ matrix.leg }}", upload-sarif: true`).want(1).wantCount(1, "::error")
	var checks []string
	for i, check := range h.CheckRuns {
		variant := strings.Trim(strings.TrimPrefix(check.Name, "diffgate "), "()")
		checks = append(checks, fmt.Sprint(variant, " ", check.Conclusion, " ", strings.Contains(string(h.Uploads[i].SARIF), `"diffgate/`+variant+`/"`)))
	}
	slices.Sort(checks)
	if diff := cmp.Diff([]string{"large success true", "small failure true"}, checks); diff != "" {
		t.Errorf("check runs, and whether an upload has their category (-want +got):\n%s", diff)
	}
	if artifacts, caches := h.stored("artifacts/*"), h.stored("cache/diffgate-results-*"); len(artifacts) != 2 || len(caches) != 2 {
		t.Errorf("got the artifacts %v and the caches %v", artifacts, caches)
	}
}

func TestActionInShards(t *testing.T) {
	h, pull := movedOn(t)
	h.act(pull, "1, 2", `shard: "${{ matrix.leg }}/2"`).want(0).wantCount(0, "::error")
	if len(h.Requests) > 0 {
		t.Errorf("a shard made the requests %s", h.Requests)
	}
	inputs := "artifact: false, merge: " + filepath.Join(h.store, "artifacts")
	h.act(pull, "1", inputs).want(1, "::error file=use.c,line=2,")
	if err := os.RemoveAll(h.stored("artifacts/*")[0]); err != nil {
		t.Fatal(err)
	}
	h.act(pull, "1", inputs).want(1, "exit status 2")
	h.wantOutputs(map[string]string{"verdict": "error"})
}

func TestActionRefusesPullRequestTarget(t *testing.T) {
	h, pull := movedOn(t)
	pull.name = "pull_request_target"
	h.act(pull, "1", `base: main, build-command: 'touch "$STORE/built"'`).want(1, "pull_request_target", "secrets")
	if built := h.stored("built"); len(built) > 0 || len(h.Requests) > 0 {
		t.Errorf("got %v and the requests %s", built, h.Requests)
	}
}
