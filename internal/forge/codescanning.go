package forge

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/diffgate/diffgate/internal/text/decode"
)

// Code scanning's limits for one run.
const (
	maxUploadBytes = 10_000_000 // gzipped
	maxResults     = 25_000

	// MaxAlertsShown is how many results of a run GitHub keeps, by severity.
	MaxAlertsShown = 5_000
)

// pollDelays add up to about two and a half minutes.
var pollDelays = []time.Duration{0, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second, 40 * time.Second, 80 * time.Second}

// ErrStillProcessing says that GitHub accepted an upload and has not yet said
// what became of it.
var ErrStillProcessing = errors.New("GitHub is still processing the upload: see the repository's Security tab for the outcome")

// An Analysis is one run of a SARIF log, packed for code scanning.
type Analysis struct {
	Category string
	Results  int
	Commit   string
	Dirty    bool // it is of a work tree that differs from Commit
	NoTraces bool // they were dropped to fit the limit
	packed   []byte
}

// IsSARIF reports whether a file is a SARIF log, in whatever encoding.
func IsSARIF(data []byte) bool {
	var log struct{ Runs []json.RawMessage }
	return json.Unmarshal([]byte(decode.Text(data)), &log) == nil && log.Runs != nil
}

// Analyses packs each run of a log that diffgate wrote. It refuses the whole
// log if any run is not the full set of findings or cannot fit the limits.
func Analyses(sarifLog []byte) ([]Analysis, error) {
	log, err := gosarif.FromString(decode.Text(sarifLog))
	if err != nil {
		return nil, fmt.Errorf("not a SARIF log: %w", err)
	}
	if len(log.Runs) == 0 {
		return nil, errors.New("the SARIF log has no runs")
	}
	var analyses []Analysis
	for _, run := range log.Runs {
		analysis, err := pack(*log, run, maxUploadBytes)
		if err != nil {
			return nil, err
		}
		analyses = append(analyses, analysis)
	}
	return analyses, nil
}

func pack(log gosarif.Report, run *gosarif.Run, maxBytes int) (Analysis, error) {
	if run == nil || run.Tool.Driver == nil || run.Tool.Driver.Name != "diffgate" || run.AutomationDetails == nil || run.AutomationDetails.ID == nil {
		return Analysis{}, errors.New("this SARIF is not diffgate's: upload it with github/codeql-action/upload-sarif")
	}
	if run.Properties["complete"] != true {
		return Analysis{}, errors.New("the analysis is not complete, and code scanning would close every alert that it lacks: " +
			"run diffgate check --all, and repair or exclude what it cannot analyse")
	}
	a := Analysis{Category: strings.TrimSuffix(*run.AutomationDetails.ID, "/"), Results: len(run.Results), Dirty: run.Properties["dirty"] == true}
	a.Commit, _ = run.Properties["commit"].(string)
	const remedy = "turn off the noisiest rules or exclude folders in .diffgate.yml"
	if a.Results > maxResults {
		return a, fmt.Errorf("%s has %d findings and code scanning takes %d: %s", a.Category, a.Results, maxResults, remedy)
	}
	log.Runs = []*gosarif.Run{run}
	var err error
	if a.packed, err = compress(&log); err == nil && len(a.packed) > maxBytes {
		for _, result := range run.Results {
			if result != nil {
				result.CodeFlows = nil
			}
		}
		a.NoTraces = true
		a.packed, err = compress(&log)
	}
	if err == nil && len(a.packed) > maxBytes {
		err = fmt.Errorf("%s is %d bytes when compressed and code scanning takes %d: %s", a.Category, len(a.packed), maxBytes, remedy)
	}
	return a, err
}

func compress(log *gosarif.Report) ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zipper).Encode(log), zipper.Close())
	return packed.Bytes(), err
}

// Upload sends an analysis of a commit on a ref, and waits until GitHub has
// processed it.
func (c *Client) Upload(ctx context.Context, analysis Analysis, commit, ref string) error {
	request := &gh.SarifAnalysis{CommitSHA: &commit, Ref: &ref, Sarif: new(base64.StdEncoding.EncodeToString(analysis.packed))}
	var receipt *gh.SarifID
	// A second upload of a category replaces the first.
	err := c.retry(ctx, func() (err error) {
		receipt, _, err = c.api.CodeScanning.UploadSarif(ctx, c.owner, c.repo, request)
		return err
	})
	switch {
	case IsDenied(err) && strings.Contains(err.Error(), "enabled"):
		return fmt.Errorf("cannot upload to code scanning: %w; turn it on in the repository's security settings", err)
	case IsDenied(err):
		return fmt.Errorf("cannot upload to code scanning: %w; the token needs the permission security-events: write", err)
	case err != nil:
		return failed("upload to code scanning", err)
	case receipt.GetID() == "":
		return errors.New("cannot upload to code scanning: the answer names no upload; check GITHUB_API_URL")
	}
	return c.awaitProcessing(ctx, receipt.GetID())
}

func (c *Client) awaitProcessing(ctx context.Context, id string) error {
	for _, delay := range pollDelays {
		if err := c.sleep(ctx, delay); err != nil {
			return err
		}
		var upload struct { // the library's type drops the errors
			Status string `json:"processing_status"`
			Errors []string
		}
		err := c.call(ctx, http.MethodGet, "code-scanning/sarifs/"+url.PathEscape(id), nil, &upload)
		switch {
		case err != nil && !isTransient(err) && status(err) != http.StatusNotFound: // a new upload may not be known yet
			return failed("learn what became of the upload", err)
		case upload.Status == "complete":
			return nil
		case upload.Status == "failed":
			return fmt.Errorf("code scanning rejected the upload: %s", strings.Join(upload.Errors, "; "))
		}
	}
	return ErrStillProcessing
}
