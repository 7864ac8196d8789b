package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/forge/githubtest"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// A hub is a repository as GitHub hosts it, with a stand-in for its API.
type hub struct {
	*githubtest.Server
	t      *testing.T
	origin *testkit.Repo
	store  string // the Actions cache and the artifacts
	before string // a command that runs ahead of the Action
	runs   int
}

// An event is what starts a job.
type event struct{ name, ref, sha, payload string }

func newHub(t *testing.T, files testkit.Files) *hub {
	testkit.Need(t, "cppcheck")
	h := &hub{Server: githubtest.New(t), t: t, origin: testkit.NewRepo(t), store: t.TempDir()}
	h.origin.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	h.origin.Commit(files)
	h.origin.Git("branch", "topic")
	return h
}

func (h *hub) commit(branch string, files testkit.Files) string {
	h.origin.Git("checkout", "-q", branch)
	return h.origin.Commit(files)
}

// pullRequest pushes to the branch topic and makes its test merge.
func (h *hub) pullRequest(files testkit.Files) event {
	h.Head, h.Files = h.commit("topic", files), nil
	for name := range strings.SplitSeq(h.origin.Git("diff", "--name-only", "main...topic"), "\n") {
		diff := h.origin.Git("diff", "main...topic", "--", "./"+name)
		h.Files = append(h.Files, githubtest.File{Name: name, Patch: diff[strings.Index(diff, "@@"):]})
	}
	h.origin.Git("checkout", "-q", "--detach", "main")
	h.origin.Git("merge", "-q", "--no-ff", "-m", "merge", "topic")
	h.origin.Git("update-ref", "refs/pull/7/merge", "HEAD")
	return event{"pull_request", "refs/pull/7/merge", h.origin.Git("rev-parse", "HEAD"), fmt.Sprintf(
		`"number": 7, "pull_request": {"number": 7, "base": {"ref": "main", "sha": %q}, "head": {"ref": "topic", "sha": %q, "repo": {"full_name": %q}}}`,
		h.origin.Git("merge-base", "main", "topic"), h.Head, h.HeadRepo)}
}

func (h *hub) push(branch, before string) event {
	after := h.origin.Git("rev-parse", branch)
	return event{"push", "refs/heads/" + branch, after, fmt.Sprintf(`"ref": "refs/heads/%s", "before": %q, "after": %q`, branch, before, after)}
}

// checkout does what actions/checkout does by default, and writes the payload.
func (h *hub) checkout(e event) (dir, payloadPath string) {
	h.origin.Git("checkout", "-q", "main") // the default branch
	clone := testkit.NewRepo(h.t)
	clone.Git("remote", "add", "origin", "file://"+h.origin.Dir)
	clone.Git("fetch", "-q", "--depth=1", "origin", e.sha+":refs/remotes/"+strings.Replace(strings.TrimPrefix(e.ref, "refs/"), "heads/", "origin/", 1))
	clone.Git("checkout", "-q", "--detach", e.sha)
	payloadPath = filepath.Join(h.t.TempDir(), "event.json")
	payload := fmt.Sprintf(`{%s, "repository": {"full_name": %q, "default_branch": "main"}}`, e.payload, githubtest.Repository)
	if err := os.WriteFile(payloadPath, []byte(payload), 0o644); err != nil {
		h.t.Fatal(err)
	}
	return clone.Dir, payloadPath
}

// job returns a function that runs diffgate in one job, without the Action.
func (h *hub) job(e event, env ...string) (diffgate func(args ...string) run, temp string) {
	dir, payload := h.checkout(e)
	temp = h.t.TempDir()
	env = append([]string{
		"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + e.name, "GITHUB_EVENT_PATH=" + payload, "GITHUB_REF=" + e.ref, "GITHUB_SHA=" + e.sha,
		"GITHUB_REPOSITORY=" + githubtest.Repository, "GITHUB_API_URL=" + h.URL, "GITHUB_TOKEN=" + githubtest.Token, "XDG_CACHE_HOME=" + temp, "RUNNER_TEMP=" + temp,
		"GITHUB_OUTPUT=" + filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY=" + filepath.Join(temp, "summary"),
	}, env...)
	return func(args ...string) run {
		defer h.Sync()
		h.Sync()
		return execute(h.t, dir, env, append([]string{binary}, args...)...)
	}, temp
}

// movedOn is a pull request that shrinks the ring, after main has put two
// lines above the ring's user and gained a leak of its own.
func movedOn(t *testing.T) (*hub, event) {
	h := newHub(t, testkit.Files{"ring.h": ring, "use.c": ringUser})
	h.commit("main", testkit.Files{"use.c": "/* Reads the ring. */\n\n" + ringUser, "leak.c": leak})
	return h, h.pullRequest(testkit.Files{"ring.h": smallRing})
}

func TestJobWithoutTokenCallsNoAPI(t *testing.T) {
	h, pull := movedOn(t)
	diffgate, temp := h.job(pull, "GITHUB_TOKEN=")
	out := diffgate("check", "--format=json").want(1, "::error file=use.c,line=2,").wantCount(1, "::error")
	var result struct{ Findings []struct{ Line int } }
	if err := json.Unmarshal([]byte(out.stdout), &result); err != nil || result.Findings[0].Line != 4 {
		t.Errorf("stdout is not the result with the merge's line (%v):\n%s", err, out.stdout)
	}
	if summary := read(t, temp, "summary"); !strings.Contains(summary, "use.c:2") || !strings.Contains(summary, "caused by") {
		t.Errorf("the summary is:\n%s", summary)
	}
	if output := read(t, temp, "output"); output != "analyzed-lines=1\nchanged-lines=1\nfixed=0\ngaps=0\nnew=1\nnotices=\ntriaged=0\nverdict=fail\nwarnings=true\nwarnings-in-diff=true\n" {
		t.Errorf("the outputs are:\n%s", output)
	}
	diffgate("check", "--format=github").want(1).wantCount(1, "::error file=use.c,line=2,").wantCount(0, "::stop-commands")
	if len(h.Requests) > 0 {
		t.Errorf("got the requests %v", h.Requests)
	}
}

func TestAFindingIsAnnotatedOnce(t *testing.T) {
	h, pull := movedOn(t)
	diffgate, _ := h.job(pull)
	diffgate("check").want(1).wantCount(0, "::error")
	h.wantAnnotated("use.c:2")
	diffgate("check", "--format=github").want(1).wantCount(1, "::error")
	h.wantAnnotated()
}

func TestFixIsSuggestedOnTheLinesOfThePullRequest(t *testing.T) {
	const source = "package shop\n\nfunc One() int { return 1 }\n\nfunc Same(n int) int {\n\treturn n\n}\n"
	h := newHub(t, testkit.Files{"go.mod": "module example.com/shop\n\ngo 1.24\n", "a.go": source})
	h.commit("main", testkit.Files{"a.go": "// Package shop\n// sells.\n" + source})
	diffgate, _ := h.job(h.pullRequest(testkit.Files{"a.go": strings.Replace(source, "return n", "n = n\n\treturn n", 1)}), goEnv(t)...)
	diffgate("check").want(1, "a.go:8")
	if len(h.ReviewComments) != 1 {
		t.Fatalf("got the requests %s", h.Requests)
	}
	if c := h.ReviewComments[0]; c.Line != 6 || c.StartLine != 0 || !strings.HasSuffix(c.Body, "```suggestion\n```\n") {
		t.Errorf("got on line %d:\n%s", c.Line, c.Body)
	}
}

func TestFailureToPublishKeepsTheVerdict(t *testing.T) {
	h, pull := movedOn(t)
	diffgate, _ := h.job(pull, "GITHUB_TOKEN=expired-secret")
	diffgate("check").want(1).wantCount(1, "::warning").wantCount(0, "expired-secret")
	diffgate("check", "--fail-on=never").want(0, "::error file=use.c", "::warning")
}

func TestOvertakenRunWritesNoComments(t *testing.T) {
	h, first := movedOn(t)
	h.pullRequest(testkit.Files{"ring.h": ring, "notes.txt": "undone\n"})
	diffgate, _ := h.job(first)
	diffgate("check").want(1)
	if len(h.CheckRuns) != 1 || len(h.Comments)+len(h.ReviewComments) != 0 {
		t.Errorf("got %d check runs and %d comments", len(h.CheckRuns), len(h.Comments)+len(h.ReviewComments))
	}
}

func TestSourceCannotBecomeACommand(t *testing.T) {
	h := newHub(t, testkit.Files{"ring.h": ring})
	diffgate, _ := h.job(h.pullRequest(testkit.Files{
		"::set-output name=a::b.c": strings.Replace(leak, "}", "} // ##[set-output name=a;]b", 1),
	}))
	for _, format := range []string{"text", "json", "markdown", "sarif", "github", "checkstyle", "gitlab"} {
		out := diffgate("check", "--format", format).want(1, "set-output")
		for _, stream := range []string{out.stdout, out.stderr} {
			resume := ""
			for line := range strings.Lines(stream) {
				line = strings.TrimSpace(line)
				if token, stops := strings.CutPrefix(line, "::stop-commands::"); stops && resume == "" {
					resume = "::" + token + "::"
				} else if line == resume {
					resume = ""
				} else if resume == "" && !strings.HasPrefix(line, "::error file=") && (strings.HasPrefix(line, "::set-") || strings.Contains(line, "##[")) {
					t.Errorf("as %s, this line is a command: %s", format, line)
				}
			}
			if resume != "" {
				t.Errorf("as %s, commands stay stopped", format)
			}
		}
	}
}

func TestEventsFromADepthOneCheckout(t *testing.T) {
	h := newHub(t, testkit.Files{"ring.h": ring, "use.c": ringUser, "leak.c": leak})
	start := h.origin.Git("rev-parse", "main")
	h.commit("topic", testkit.Files{"ring.h": smallRing})
	tip := h.commit("topic", testkit.Files{"notes.txt": "one\n"})
	h.commit("main", testkit.Files{"leak.c": noLeak})
	forced := h.push("topic", strings.Repeat("ab", 20))
	forced.payload += `, "forced": true`
	for name, e := range map[string]event{
		"push":        h.push("topic", start),
		"second push": h.push("topic", h.origin.Git("rev-parse", "topic~1")),
		"first push":  h.push("topic", strings.Repeat("0", 40)),
		"force push":  forced,
		"merge queue": {"merge_group", "refs/heads/gh-readonly-queue/main/pr-7", tip, fmt.Sprintf(`"merge_group": {"base_sha": %q, "head_sha": %q}`, start, tip)},
	} {
		diffgate, _ := h.job(e, "DIFFGATE_PUBLISH=annotations")
		if out := diffgate("check"); out.status != 1 || out.count("::error") != 1 || out.count("::error file=use.c") != 1 {
			t.Errorf("%s: exit status %d:\n%s%s", name, out.status, out.stdout, out.stderr)
		}
	}
	for _, name := range []string{"pull_request_target", "workflow_run"} {
		diffgate, _ := h.job(event{name, "refs/heads/main", tip, `"number": 7`})
		diffgate("check").want(2, name)
	}
}

func TestUpload(t *testing.T) {
	h, pull := movedOn(t)
	diffgate, temp := h.job(pull, "DIFFGATE_PUBLISH=none")
	partial, whole, log := filepath.Join(temp, "partial.json"), filepath.Join(temp, "whole.json"), filepath.Join(temp, "whole.sarif")
	diffgate("check", "--json", partial).want(1).wantCount(0, "::error")
	diffgate("check", "--json", whole, "--sarif", log).want(1)
	diffgate("upload", partial).want(2, "--all")
	if len(h.Requests) > 0 {
		t.Fatalf("got the requests %v", h.Requests)
	}

	diffgate("upload", whole).want(0)
	diffgate("upload", log).want(0)
	for _, upload := range h.Uploads {
		if upload.Commit != pull.sha || upload.Ref != pull.ref || strings.Count(string(upload.SARIF), "primaryLocationLineHash") != 2 {
			t.Errorf("got for %s on %s:\n%s", upload.Commit, upload.Ref, upload.SARIF)
		}
	}
	diffgate("upload", "--ref", "refs/heads/gh-readonly-queue/main/pr-7", whole).want(0, "merge queue")
	diffgate("upload", "--pull-request=7", partial).want(0)
	if len(h.Uploads) != 2 || len(h.ReviewComments) != 1 || !strings.Contains(h.ReviewComments[0].Body, "use.c:2") {
		t.Errorf("got %d uploads and the review comments %v", len(h.Uploads), h.ReviewComments)
	}

	pull.name = "workflow_run"
	diffgate, _ = h.job(pull)
	diffgate("upload", whole).want(2, "untrusted")
}
