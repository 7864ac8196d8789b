package service

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/diffgate/diffgate/report/internal/webtest"
)

// uploadUntilStopped keeps several uploads going. After ten are acknowledged
// it calls during, with the ids of those, and then returns all acknowledged ids.
func uploadUntilStopped(t *testing.T, p *process, during func(acknowledged []string)) (acknowledged []string) {
	ctx, stop := context.WithCancel(t.Context())
	var (
		uploaders sync.WaitGroup
		commits   atomic.Int32
		ids       = make(chan string, 1000)
	)
	for range 4 {
		uploaders.Go(func() {
			for ctx.Err() == nil {
				result := webtest.Sample()
				result.Head.Commit = webtest.Commit(int(commits.Add(1)))
				receipt, err := p.upload(ctx, 0, result)
				if err != nil {
					return
				}
				ids <- receipt.ID
			}
		})
	}
	go func() {
		uploaders.Wait()
		close(ids)
	}()
	defer stop()
	for id := range ids {
		if acknowledged = append(acknowledged, id); len(acknowledged) == 10 {
			during(acknowledged)
			stop()
		}
	}
	if len(acknowledged) < 10 {
		t.Fatalf("only %d uploads succeeded", len(acknowledged))
	}
	return acknowledged
}

// expectWhole checks that some runs are stored, and that none is stored in part.
func expectWhole(t *testing.T, p *process, ids []string) {
	t.Helper()
	for _, id := range ids {
		if status, page := p.get("/repos/acme/ring/runs/" + id); !strings.Contains(page, "Memory leak") {
			t.Errorf("the acknowledged run %s: status %d", id, status)
		}
	}
	for id, run := range p.runs() {
		if got, want := p.storedFindings(id), run.New+run.Fixed+run.Existing; got != want {
			t.Errorf("run %s has %d of its %d findings", id, got, want)
		}
	}
}

func TestAcknowledgedUploadsSurviveAKill(t *testing.T) {
	data := t.TempDir()
	p := serve(t, data, newToken(t, data))
	ids := uploadUntilStopped(t, p, func([]string) { must(0, p.Process.Kill()) })
	must(p.Process.Wait())
	expectWhole(t, serve(t, data, p.token), ids)
	if left := must(os.ReadDir(filepath.Join(data, "diffgate-uploads"))); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestBackupDuringUploadsRestores(t *testing.T) {
	data, backup, restored := t.TempDir(), filepath.Join(t.TempDir(), "backup.db"), filepath.Join(t.TempDir(), "new")
	p := serve(t, data, newToken(t, data))
	var ids []string
	uploadUntilStopped(t, p, func(acknowledged []string) {
		ids = acknowledged
		command(t, "backup", "--data", data, backup)
	})
	command(t, "restore", "--data", restored, backup)
	again := serve(t, restored, p.token)
	expectWhole(t, again, ids)
	must(again.upload(t.Context(), 0, webtest.Sample()))
}

func TestInterruptLetsAnUploadFinish(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	data := t.TempDir()
	p := serve(t, data, newToken(t, data))
	body, rest := io.Pipe()
	request := p.request("POST", ringAPI+"/runs", body)
	request.Header.Set("Expect", "100-continue") // so that the first write waits for the handler
	go func() {
		must(io.WriteString(rest, `{"version": 1,`))
		must(0, p.Process.Signal(syscall.SIGTERM))
		<-p.stopping
		must(io.WriteString(rest, `"verdict": "pass"}`))
		rest.Close()
	}()
	response := must(http.DefaultClient.Do(request))
	response.Body.Close()
	if err := p.Wait(); err != nil || response.StatusCode != http.StatusCreated {
		t.Errorf("the upload ended in %s and the service in %v", response.Status, err)
	}
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // has a certificate for 127.0.0.1, and a client that trusts it
	defer lender.Close()
	data, pair := t.TempDir(), lender.TLS.Certificates[0]
	file := filepath.Join(data, "tls.pem")
	must(0, os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})...), 0o600))
	p := serve(t, data, "token", "--tls-cert", file, "--tls-key", file)
	response := must(lender.Client().Get(p.url + "/signin"))
	response.Body.Close()
	if h := response.Header; h.Get("Strict-Transport-Security") == "" || !strings.HasPrefix(h.Get("Content-Security-Policy"), "default-src 'none';") {
		t.Errorf("%s: %s %v", p.url, response.Status, h)
	}
	if _, err := p.upload(t.Context(), 0, webtest.Sample()); err == nil || !strings.Contains(err.Error(), "add its authority") {
		t.Errorf("an upload to an unknown certificate: %v", err)
	}
}

func TestTokensAndSettingsApplyAtOnce(t *testing.T) {
	data := t.TempDir()
	p := serve(t, data, "")
	p.token = newToken(t, data)
	if status, body := p.get(ringAPI + "/runs"); status != http.StatusOK || body != `{"runs":[]}`+"\n" {
		t.Errorf("with a new token: %d %s", status, body)
	}
	if list := command(t, "token", "list", "--data", data); !strings.Contains(list, "1   acme/ring   write") || strings.Contains(list, p.token) {
		t.Errorf("the list is:\n%s", list)
	}
	command(t, "token", "revoke", "--data", data, "1")
	if status, _ := p.get(ringAPI); status != http.StatusUnauthorized {
		t.Errorf("with a revoked token: %d", status)
	}
	command(t, "repo", "set", "--data", data, "--repo", "acme/ring", "--visibility", "public")
	response := must(http.Get(p.url + ringAPI))
	response.Body.Close()
	if list := command(t, "repo", "list", "--data", data); response.StatusCode != http.StatusOK || !strings.Contains(list, "public") {
		t.Errorf("a public repository: %s\n%s", response.Status, list)
	}
}

func TestDeleteCommands(t *testing.T) {
	data := t.TempDir()
	p := serve(t, data, newToken(t, data))
	must(p.upload(t.Context(), 0, webtest.Sample()))
	command(t, "run", "delete", "--data", data, "--repo", "acme/ring", must(p.upload(t.Context(), 7, webtest.Sample())).ID)
	afterRun := len(p.runs())
	command(t, "branch", "delete", "--data", data, "--repo", "acme/ring", "main")
	if afterBranch := len(p.runs()); afterRun != 1 || afterBranch != 0 {
		t.Errorf("of 2 runs, %d are left after deleting one and %d after the branch", afterRun, afterBranch)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	newToken(t, "diffgate-data")
	command(t, "backup", "good.db")
	must(0, os.WriteFile("cut.db", must(os.ReadFile("good.db"))[:9000], 0o600))
	must(0, os.WriteFile("empty.db", nil, 0o600))
	for args, want := range map[string]string{
		"token create --repo ring --scope read":           "OWNER/NAME",
		"token create --repo a/.. --scope read":           "OWNER/NAME",
		"token create --repo a/b --scope admin":           "not read or write",
		"token revoke 99":                                 "token list",
		"token delete":                                    "unknown command",
		"token list --data typo":                          "holds no database",
		"repo set --repo a/none --visibility public":      "no repository",
		"repo set --repo acme/ring --visibility everyone": "not private, badge or public",
		"serve --public-url https://example.com/gate":     "no path",
		"serve --tls-cert none --tls-key none":            "--tls-cert",
		"serve --listen 8080":                             "--listen",
		"serve --database data":                           "postgres://",
		"copy":                                            "--database",
		"run delete --repo acme/ring 12":                  "has no run",
		"branch delete --repo acme/none main":             "repo list",
		"backup good.db":                                  "not overwritten",
		"restore good.db":                                 "not overwritten",
		"restore --data new cut.db":                       "cut.db",
		"restore --data new empty.db":                     "no backup",
	} {
		var stdout, stderr strings.Builder
		if status := Main(t.Context(), strings.Fields(args), &stdout, &stderr); status != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, %q, want %q", args, status, &stderr, want)
		}
	}
	if _, err := os.Stat("new"); err == nil {
		t.Error("a refused restore made its folder")
	}
}
