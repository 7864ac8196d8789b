package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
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
      - run: |
          %s
          true
      - id: gate
        uses: diffgate/diffgate@main
        with: {%s}
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: echo "$OUTPUTS" >"$STORE/outputs.json"
`

var pinnedAction = regexp.MustCompile(`uses: actions/([\w-]+)[\w/]*(@[0-9a-f]{40}) `)

// act runs the real action.yml, once for each of the legs.
func (h *hub) act(e event, legs, inputs string, env ...string) run {
	t := h.t
	t.Helper()
	dir, payload := h.checkout(e)
	home := t.TempDir()
	file := filepath.Join(home, "workflow.yml")
	if err := os.WriteFile(file, fmt.Appendf(nil, workflow, e.name, legs, h.before, inputs), 0o644); err != nil {
		t.Fatal(err)
	}
	h.runs++
	server := strings.TrimSuffix(h.URL, "/api/v3")
	args := []string{
		testkit.Need(t, "act"), e.name, "--workflows", file, "--eventpath", payload, "--platform", "ubuntu-latest=-self-hosted",
		"--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-", "--github-instance", strings.TrimPrefix(server, "http://"),
		"--secret", "GITHUB_TOKEN=" + githubtest.Token, "--local-repository", "diffgate/diffgate@main=" + release(t).Dir,
	}
	// Only actions that are pinned to a commit get a stand-in, as some organisations run no other.
	for _, use := range pinnedAction.FindAllStringSubmatch(read(t, root, "action.yml"), -1) {
		standIn, _ := filepath.Abs("testdata/actions/" + use[1])
		args = append(args, "--local-repository", "actions/"+use[1]+use[2]+"="+standIn)
	}
	for _, variable := range append(env,
		"STORE="+h.store, "GITHUB_API_URL="+h.URL, "GITHUB_SERVER_URL="+server, "GITHUB_REPOSITORY="+githubtest.Repository,
		"GITHUB_REF="+e.ref, fmt.Sprint("GITHUB_RUN_ID=", h.runs),
	) {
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

// wantAnnotated checks the places in the last check run, as "path:line".
func (h *hub) wantAnnotated(want ...string) {
	h.t.Helper()
	var got []string
	for _, a := range h.CheckRuns[len(h.CheckRuns)-1].Output.Annotations {
		got = append(got, fmt.Sprint(a.Path, ":", a.StartLine))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		h.t.Errorf("annotations (-want +got):\n%s", diff)
	}
}

func TestEveryActionIsPinned(t *testing.T) {
	files, _ := filepath.Glob(root + "/.github/workflows/*.yml")
	for _, file := range append(files, root+"/action.yml") {
		for line := range strings.Lines(read(t, file)) {
			if strings.Contains(line, "uses:") && !strings.Contains(line, "uses: ./") && !pinnedAction.MatchString(line) {
				t.Errorf("%s: %s", file, line)
			}
		}
	}
}

func TestActionOnACleanChange(t *testing.T) {
	h := newHub(t, testkit.Files{"notes.txt": "one\n", "ring.h": ring, "use.c": ringUser})
	start := h.origin.Git("rev-parse", "main")
	h.commit("main", testkit.Files{"leak.c": leak})
	h.act(h.push("main", start), "1", "analyzers: cppcheck", "CC=/nonexistent", "GOOS=plan9", "GOFLAGS=-toolexec=false").want(1, "Build diffgate")
	h.wantAnnotated("leak.c:4")

	// The failed push has saved the binary, and results for units that it did not touch.
	h.act(h.pullRequest(testkit.Files{"use.c": ringUser + "int first(void) { return ring[0]; }\n"}), "1", "analyzers: cppcheck").
		want(0, "passed, no new findings").wantCount(0, "Build diffgate").wantCount(0, "::error")
	outputs := h.wantOutputs(map[string]string{"verdict": "pass", "new": "0", "fixed": "0", "warnings": "false", "warnings-in-diff": "false", "sarif": "",
		"changed-lines": "1", "analyzed-lines": "1", "gaps": "0"})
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
	h.act(pull, "1", "upload-sarif: true").want(1, "failed, 1 new finding").wantCount(0, "::error") // the check run has it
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

	h.act(h.pullRequest(testkit.Files{"ring.h": "extern int ring[9];\n", "more.c": leak}), "1", "fail-on: never, publish: 'annotations, comment, review'").
		want(0, "::error file=more.c")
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
	h.act(pull, "small, large", `variant: "${{ matrix.leg }}", upload-sarif: true`).want(1)
	var checks []string
	for i, check := range h.CheckRuns {
		variant := strings.Trim(strings.TrimPrefix(check.Name, "diffgate "), "()")
		checks = append(checks, fmt.Sprint(variant, " ", check.Conclusion, " ", strings.Contains(string(h.Uploads[i].SARIF), `"diffgate/`+variant+`/"`)))
	}
	slices.Sort(checks)
	// The lines that only the other variant builds are a gap.
	if diff := cmp.Diff([]string{"large neutral true", "small failure true"}, checks); diff != "" {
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
	h.act(pull, "1", inputs).want(1)
	h.wantAnnotated("use.c:2")
	if err := os.RemoveAll(h.stored("artifacts/*")[0]); err != nil {
		t.Fatal(err)
	}
	h.act(pull, "1", strings.Replace(inputs, "false", "true", 1)).want(1, "exit status 2")
	outputs := h.wantOutputs(map[string]string{"verdict": "error"})
	if page := read(t, h.store, "artifacts", outputs["artifact"], "html", "index.html"); !strings.Contains(page, "shard") {
		t.Error("the report of a run that failed early does not say why")
	}
}

func TestActionRefusesPullRequestTarget(t *testing.T) {
	h, pull := movedOn(t)
	pull.name = "pull_request_target"
	h.act(pull, "1", `base: main, build-command: 'touch "$STORE/built"'`).want(1, "pull_request_target", "secrets")
	if built := h.stored("built"); len(built) > 0 || len(h.Requests) > 0 {
		t.Errorf("got %v and the requests %s", built, h.Requests)
	}
}

func TestActionOnAGap(t *testing.T) {
	h := newHub(t, testkit.Files{"ring.h": ring})
	pull := h.pullRequest(testkit.Files{"made.c": "/* Code generated by ringc. DO NOT EDIT. */\nint made(void) { return 1; }\n"})
	h.act(pull, "1", "").want(0, "::warning title=diffgate::1 of 1 changed line was not analysed")
	h.wantOutputs(map[string]string{"verdict": "pass", "changed-lines": "1", "analyzed-lines": "0", "gaps": "1"})
	h.wantAnnotated("made.c:2")
	h.act(pull, "1", "on-gap: any").want(1, "exit status 2")
}

func TestScheduledActionReportsTheBacklog(t *testing.T) {
	h := newHub(t, testkit.Files{"leak.c": leak})
	h.act(event{"schedule", "refs/heads/main", h.origin.Git("rev-parse", "main"), `"schedule": "0 3 * * *"`}, "1", "all: false").want(0, "leak.c:4")
	h.wantOutputs(map[string]string{"verdict": "pass", "new": "0", "warnings": "true"})
	if summary := h.CheckRuns[0].Output.Summary; !strings.Contains(summary, "no change to judge") || !strings.Contains(summary, "leak.c:4") {
		t.Errorf("the summary is:\n%s", summary)
	}
}

func TestActionWithCodeChecker(t *testing.T) {
	testkit.Need(t, "CodeChecker")
	const share = "int share(int total) {\n  int people = PEOPLE;\n  return total / people;\n}\n"
	h := newHub(t, testkit.Files{
		".github/codechecker.yaml": "analyzer:\n  - --analyzers\n  - clangsa\n  - --disable=deadcode.DeadStores\n",
		"share.c":                  "int share(int total) { return total; }\n",
	})
	pull := h.pullRequest(testkit.Files{"share.c": share + "void idle(int n) { n = 1; }\n"})
	h.before = `printf '[{"directory": "%s", "file": "share.c", "command": "cc -DPEOPLE=0 -c share.c"}]' "$PWD" >"$RUNNER_TEMP/commands.json"`
	h.act(pull, "1", `analyzers: codechecker, logfile: "${{ runner.temp }}/commands.json", codechecker-config: .github/codechecker.yaml`).
		want(1, "core.DivideZero").wantCount(0, "DeadStores")
	h.wantAnnotated("share.c:3")
}

// No container can run here. Git is told that the checkout is another user's, and
// the inputs hold paths that the step does not see, as they do in one.
func TestActionInAContainer(t *testing.T) {
	h := newHub(t, testkit.Files{"ring.h": ring, "use.c": ringUser})
	pull := h.pullRequest(testkit.Files{"ring.h": smallRing})
	workspace := t.TempDir()
	h.origin.Git("clone", "-q", "--branch=topic", ".", filepath.Join(workspace, "src"))
	diffgate, temp := h.job(pull, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1", "GITHUB_WORKSPACE="+workspace,
		`DIFFGATE_HOST_FOLDERS={"GITHUB_WORKSPACE": "/home/runner/work/shop"}`,
		`DIFFGATE_INPUTS={"working-directory": "/home/runner/work/shop/src", "base": "HEAD~1", "analyzers": "cppcheck",
		"build-command": "git -C /home/runner/work/shop/src describe --always && cc -c use.c"}`)
	diffgate("action", "run", temp).want(1, "use.c:2")
}
