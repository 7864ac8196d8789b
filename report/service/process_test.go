package service

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/report/service/internal/pgtest"
)

const (
	asServer = "DIFFGATE_TEST_AS_SERVER"
	ringAPI  = "/api/v1/repos/acme/ring"
)

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		os.Exit(Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
	}
	os.Exit(pgtest.Main(m))
}

// must returns the value of a call that has to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// command runs one that has to succeed, and returns its output.
func command(t testing.TB, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := Main(t.Context(), args, &stdout, &stderr); status != 0 || stderr.Len() > 0 {
		t.Fatalf("%q: status %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

// dataFlag returns the flag that names a folder or a PostgreSQL database.
func dataFlag(data string) string {
	if strings.HasPrefix(data, "postgres://") {
		return "--database=" + data
	}
	return "--data=" + data
}

func newToken(t testing.TB, data string) string {
	return strings.TrimSuffix(command(t, "token", "create", dataFlag(data), "--repo", "acme/ring", "--scope", "write"), "\n")
}

// A process is the service in a process of its own.
type process struct {
	*exec.Cmd
	url, token string
	stopping   chan struct{} // closed when its log says so
}

func serve(t testing.TB, data, token string, flags ...string) *process {
	t.Helper()
	p := &process{token: token, stopping: make(chan struct{})}
	p.Cmd = exec.Command(os.Args[0], append([]string{"serve", dataFlag(data), "--listen", "127.0.0.1:0"}, flags...)...)
	p.Env = append(os.Environ(), asServer+"=1")
	log := bufio.NewScanner(must(p.StderrPipe()))
	must(0, p.Start())
	t.Cleanup(func() {
		_ = p.Process.Kill() // it may have ended
		_ = p.Wait()
	})
	var first struct{ URL string }
	if log.Scan(); json.Unmarshal(log.Bytes(), &first) != nil || first.URL == "" {
		t.Fatalf("the log starts with %q", log.Text())
	}
	p.url = first.URL
	go func() {
		for log.Scan() {
			if strings.Contains(log.Text(), `"msg":"stopping"`) {
				close(p.stopping)
			}
		}
		_ = log.Err() // Wait closes the pipe
	}()
	return p
}

func (p *process) upload(ctx context.Context, pullRequest int, result *diffgate.Result) (*service.Receipt, error) {
	return service.Upload(ctx, p.url, p.token, service.Run{Repo: "acme/ring", Branch: "main", PullRequest: pullRequest}, result)
}

// post uploads a result with no second try. The status is 0 if no whole answer came.
func (p *process) post(result *diffgate.Result) (status int, id string) {
	response, err := http.DefaultClient.Do(p.request("POST", ringAPI+"/runs?branch=main", bytes.NewReader(must(json.Marshal(result)))))
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	var receipt service.Receipt
	if json.NewDecoder(response.Body).Decode(&receipt) != nil {
		return 0, ""
	}
	return response.StatusCode, receipt.ID
}

func (p *process) request(method, path string, body io.Reader) *http.Request {
	r := must(http.NewRequest(method, p.url+strings.TrimPrefix(path, p.url), body))
	r.Header.Set("Authorization", "Bearer "+p.token)
	return r
}

func (p *process) get(path string) (status int, body string) {
	response := must(http.DefaultClient.Do(p.request("GET", path, nil)))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

type storedRun struct {
	ID, Commit           string
	New, Fixed, Existing int
}

// runs returns each stored run, by its id.
func (p *process) runs() map[string]storedRun {
	runs := map[string]storedRun{}
	for next := ringAPI + "/runs?limit=1000"; next != ""; {
		var part struct {
			Runs []storedRun
			Next string
		}
		_, body := p.get(next)
		must(0, json.Unmarshal([]byte(body), &part))
		for _, run := range part.Runs {
			runs[run.ID] = run
		}
		next = part.Next
	}
	return runs
}

// storedFindings counts a run's rows, apart from the counts that the run states.
func (p *process) storedFindings(id string) int {
	_, body := p.get(ringAPI + "/runs/" + id + "/findings?limit=1000")
	return strings.Count(body, `"fingerprint"`)
}
