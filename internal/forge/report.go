package forge

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
	"github.com/diffgate/diffgate/internal/forge/runner"
	"github.com/diffgate/diffgate/internal/text/clip"
)

// maxBody is the size of a comment, and of a check run's summary, that GitHub takes.
const maxBody = 65535

// A Report is a result as one job publishes it.
type Report struct {
	// Result has its lines on the commit that GitHub shows: see [OnHead].
	Result *diffgate.Result

	// Name tells apart the jobs that report on one pull request. With the
	// result's variants it decides which comments are this job's to edit.
	Name string

	RunURL     string // the workflow run
	ServiceURL string // the run's page on the report service

	// Annotated holds what the job annotates itself, and a check run must not repeat.
	Annotated []runner.Annotation
}

// Title names the check run and heads the summary.
func (r *Report) Title() string {
	names := r.Result.Variants
	if r.Name != "" {
		names = append([]string{r.Name}, names...)
	}
	if len(names) == 0 {
		return "diffgate"
	}
	return "diffgate (" + clip.To(200, strings.Join(names, ", ")) + ")"
}

// Summary renders the result in at most limit bytes.
func (r *Report) Summary(limit int) string {
	var links []string
	if r.ServiceURL != "" {
		links = append(links, markdown.Link("Full report", r.ServiceURL))
	}
	if r.RunURL != "" {
		links = append(links, markdown.Link("Log and artifacts", r.RunURL))
	}
	return markdown.Summary{Title: r.Title(), Footer: strings.Join(links, " · "), Limit: limit}.Render(r.Result)
}

// scope stands for the job in the markers of its comments.
func (r *Report) scope() string { return digest(append([]string{r.Name}, r.Result.Variants...)...) }

// digest turns any text into a word that is safe in a marker.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:10])
}
