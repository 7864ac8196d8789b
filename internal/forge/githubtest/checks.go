package githubtest

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A CheckRun is a check run with all that was added to it.
type CheckRun struct {
	ID         int    `json:"id"`
	Name       string `json:"name"`
	HeadSHA    string `json:"head_sha"`
	Conclusion string `json:"conclusion"`
	Output     struct {
		Title       string       `json:"title"`
		Summary     string       `json:"summary"`
		Annotations []Annotation `json:"annotations"`
		Count       int          `json:"annotations_count"`
	} `json:"output"`
}

// An Annotation is one of a check run.
type Annotation struct {
	Path        string `json:"path"`
	StartLine   int    `json:"start_line"`
	EndLine     int    `json:"end_line"`
	StartColumn int    `json:"start_column"`
	EndColumn   int    `json:"end_column"`
	Level       string `json:"annotation_level"`
	Title       string `json:"title"`
	Message     string `json:"message"`
}

func (run *CheckRun) fault() string {
	out := run.Output
	switch {
	case out.Title == "" || out.Summary == "" || len(out.Summary) > 65535:
		return "output needs a title and a summary of at most 65535 characters"
	case len(out.Annotations) > 50:
		return "No more than 50 annotations are allowed"
	}
	for _, a := range out.Annotations {
		switch {
		case a.Path == "" || a.StartLine < 1 || a.EndLine < a.StartLine || a.Message == "" || len(a.Message) > 64<<10 || len(a.Title) > 255:
			return "an annotation is invalid"
		case a.StartColumn > 0 && a.StartLine != a.EndLine:
			return "columns need start_line and end_line to be equal"
		case a.EndColumn < a.StartColumn:
			return "end_column must not precede start_column"
		case !slices.Contains([]string{"notice", "warning", "failure"}, a.Level):
			return "annotation_level is not one of notice, warning, failure"
		}
	}
	return ""
}

func (s *Server) createCheckRun(_ http.ResponseWriter, r *http.Request) reply {
	run := &CheckRun{}
	switch {
	case s.User.Type != "Bot":
		return refusal(http.StatusForbidden, "You must authenticate via a GitHub App.")
	case !decode(r, run) || run.Name == "" || run.HeadSHA == "":
		return invalid("name and head_sha are required")
	case len(run.HeadSHA) != 40:
		return invalid("No commit found for SHA")
	case !slices.Contains(strings.Fields("action_required cancelled failure neutral success skipped timed_out"), run.Conclusion):
		return invalid("conclusion is not one of those allowed")
	case run.fault() != "":
		return invalid(run.fault())
	}
	s.CheckRuns = append(s.CheckRuns, run)
	run.ID, run.Output.Count = len(s.CheckRuns), len(run.Output.Annotations)
	return reply{http.StatusCreated, map[string]int{"id": run.ID}}
}

func (s *Server) getCheckRun(_ http.ResponseWriter, r *http.Request) reply {
	if run := numbered(s.CheckRuns, r); run != nil {
		return reply{http.StatusOK, run}
	}
	return notFound
}

func (s *Server) updateCheckRun(_ http.ResponseWriter, r *http.Request) reply {
	run, update := numbered(s.CheckRuns, r), &CheckRun{}
	if run == nil {
		return notFound
	}
	if !decode(r, update) || update.fault() != "" {
		return invalid(update.fault())
	}
	run.Output.Annotations = append(run.Output.Annotations, update.Output.Annotations...)
	run.Output.Count = len(run.Output.Annotations)
	return reply{http.StatusOK, map[string]int{"id": run.ID}}
}

// An Upload is an analysis sent to code scanning.
type Upload struct {
	Commit string `json:"commit_sha"`
	Ref    string `json:"ref"`
	SARIF  []byte `json:"sarif"` // unpacked once stored
	polls  int
}

func (s *Server) createUpload(_ http.ResponseWriter, r *http.Request) reply {
	upload := &Upload{}
	if !decode(r, upload) || len(upload.Commit) != 40 || !strings.HasPrefix(upload.Ref, "refs/") {
		return refusal(http.StatusBadRequest, "commit_sha, a full ref and sarif are required")
	}
	if len(upload.SARIF) > 10_000_000 {
		return refusal(http.StatusRequestEntityTooLarge, "Payload Too Large")
	}
	unzipper, err := gzip.NewReader(bytes.NewReader(upload.SARIF))
	if err == nil {
		upload.SARIF, err = io.ReadAll(unzipper)
	}
	if err != nil {
		return refusal(http.StatusBadRequest, "Could not decode sarif content")
	}
	s.Uploads = append(s.Uploads, upload)
	return reply{http.StatusAccepted, map[string]string{"id": strconv.Itoa(len(s.Uploads))}}
}

// getUpload reports an upload that is to fail as pending at first.
func (s *Server) getUpload(_ http.ResponseWriter, r *http.Request) reply {
	upload := numbered(s.Uploads, r)
	if upload == nil {
		return notFound
	}
	answer := struct {
		Status string   `json:"processing_status"`
		Errors []string `json:"errors"`
	}{Status: "complete"}
	if upload.polls++; s.SARIFErrors != nil && upload.polls == 1 {
		answer.Status = "pending"
	} else if s.SARIFErrors != nil {
		answer.Status, answer.Errors = "failed", s.SARIFErrors
	}
	return reply{http.StatusOK, answer}
}
