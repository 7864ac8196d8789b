package web

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/time/rate"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/service"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

const (
	// decodingBudget is how many bytes of results may be decoded at a time.
	decodingBudget = 16 << 20

	longestName = 255  // of a branch or a commit
	longestKey  = 2000 // of a rule or a fingerprint; PostgreSQL indexes little more

	// noBranch is git's own name for a commit that is on no branch.
	noBranch = "HEAD"
)

// holdMemory waits until a result of some size may be decoded. One that is
// larger than the budget goes alone.
func (s *server) holdMemory(ctx context.Context, size int64) (release func(), err error) {
	size = min(size, decodingBudget)
	return func() { s.decoding.Release(size) }, s.decoding.Acquire(ctx, size)
}

func (s *server) upload(w http.ResponseWriter, r *request) error {
	if err := s.throttle(w, r.repo); err != nil {
		return err
	}
	upload, err := r.upload()
	if err != nil {
		return err
	}
	// The body goes to a file first, so that a slow client holds no memory.
	spool, err := os.CreateTemp(s.SpoolDir, "upload-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, a killed process leaves nothing behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	size, err := s.receive(spool, w, r)
	if err != nil {
		return err
	}
	release, err := s.holdMemory(r.Context(), size)
	if err != nil {
		return err
	}
	defer release()

	result, err := diffgate.ReadResult(io.NewSectionReader(spool, 0, size))
	if err != nil {
		return refuse(http.StatusBadRequest, "%.500s", strings.Replace(err.Error(), "upgrade diffgate", "upgrade diffgate-server", 1))
	}
	upload.Branch, upload.Result = cmp.Or(r.param("branch"), result.Head.Ref, noBranch), result
	if err := check(upload); err != nil {
		return err
	}
	run, created, err := s.Store.Add(r.Context(), upload)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if created {
		status = http.StatusCreated
		s.metrics.GetOrCreateCounter("diffgate_stored_runs_total").Inc()
		s.metrics.GetOrCreateCounter("diffgate_stored_findings_total").Add(len(result.Findings))
	}
	return writeJSON(w, status, r.linked(*run))
}

// upload reads what the parameters say of a result's place.
func (r *request) upload() (u store.Upload, err error) {
	u = store.Upload{Repo: r.repo, Name: r.param("name"), Commit: r.param("commit")}
	u.Ancestors = strings.FieldsFunc(r.param("ancestors"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	u.Ancestors = u.Ancestors[:min(len(u.Ancestors), service.MaxAncestors)]
	if text := r.param("pushed_at"); text != "" {
		if u.Push.Time, err = time.Parse(time.RFC3339, text); err != nil {
			return u, refuse(http.StatusBadRequest, "pushed_at is %.40q, not a time such as 2024-05-01T10:00:00Z", text)
		}
	}
	var failures [3]error
	u.PullRequest, failures[0] = r.pullRequest()
	u.Push.Job, failures[1] = r.number("job", 1<<62)
	u.Push.Attempt, failures[2] = r.number("attempt", 1<<62)
	return u, cmp.Or(failures[:]...)
}

func (s *server) throttle(w http.ResponseWriter, repo *store.Repo) error {
	if s.UploadsPerMinute == 0 {
		return nil
	}
	perSecond := float64(s.UploadsPerMinute) / 60
	limiter, _ := s.limiters.LoadOrStore(repo.ID, rate.NewLimiter(rate.Limit(perSecond), s.UploadsPerMinute))
	if limiter.(*rate.Limiter).Allow() {
		return nil
	}
	wait := int(math.Ceil(1 / perSecond))
	w.Header().Set("Retry-After", strconv.Itoa(wait))
	return refuse(http.StatusTooManyRequests, "%s may upload %d results a minute (--upload-rate): try again in %d s", repo.Name, s.UploadsPerMinute, wait)
}

// receive copies the request's body, as UTF-8, and stops where it passes a limit.
func (s *server) receive(to io.Writer, w http.ResponseWriter, r *request) (size int64, err error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the result is larger than %d MiB, uncompressed (--max-upload)", s.MaxUpload>>20)
	if r.ContentLength > s.MaxUpload {
		return 0, tooLarge
	}
	body := http.MaxBytesReader(w, r.Body, s.MaxUpload)
	// A client that is still sending would see a reset connection, not the refusal.
	defer func(sent io.Reader) { _, _ = io.Copy(io.Discard, sent) }(body)
	switch encoding := r.Header.Get("Content-Encoding"); strings.ToLower(encoding) {
	case "", "identity":
	case "gzip":
		if body, err = gzip.NewReader(body); err != nil {
			return 0, refuse(http.StatusBadRequest, "the body is not gzip, as its Content-Encoding says: %v", err)
		}
	default:
		return 0, refuse(http.StatusUnsupportedMediaType, "the Content-Encoding is %.40q, not gzip or none", encoding)
	}
	text := transform.NewReader(body, textunicode.BOMOverride(transform.Nop))
	size, err = io.Copy(io.MultiWriter(&shapeLimit{}, to), http.MaxBytesReader(w, io.NopCloser(text), s.MaxUpload))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return 0, tooLarge
	}
	if _, ours := errors.AsType[*fs.PathError](err); err == nil || ours || statusOf(err) != http.StatusInternalServerError {
		return size, err
	}
	return 0, refuse(http.StatusBadRequest, "the body is damaged or cut short: %v", err)
}

func check(u store.Upload) error {
	if u.Result.Verdict == "" {
		return refuse(http.StatusBadRequest, "this is one shard's part: upload the result of diffgate merge")
	}
	for _, name := range append([]string{u.Branch, u.Name, u.Commit, u.Result.Head.Commit, u.Result.Head.Parent, u.Result.Base.Commit}, u.Ancestors...) {
		if len(name) > longestName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			return refuse(http.StatusBadRequest, "the branch, name or commit %.60q is not up to %d bytes of printable UTF-8", name, longestName)
		}
	}
	for i := range u.Result.Findings {
		if f := &u.Result.Findings[i]; len(f.Fingerprint) > longestKey || len(f.QualifiedRule()) > longestKey {
			return refuse(http.StatusBadRequest, "the rule or fingerprint of finding %d has more than %d bytes", i+1, longestKey)
		}
	}
	return nil
}
