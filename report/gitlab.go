package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"

	"github.com/diffgate/diffgate/diffgate"
)

type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

var gitLabSeverities = map[diffgate.Severity]string{diffgate.SeverityError: "critical", diffgate.SeverityWarning: "major"}

// GitLab writes what [Checkstyle] does as a Code Quality report of GitLab.
func GitLab(w io.Writer, result *diffgate.Result) error {
	issues, seen := []gitLabIssue{}, map[string]int{}
	for _, e := range entriesOf(result) {
		// GitLab shows one issue for each fingerprint, and follows it between pipelines.
		identity := fmt.Sprintf("%q", []string{e.Title, e.Path, e.Message})
		if e.Finding != nil {
			identity = fmt.Sprintf("%q", []string{e.Title, e.Finding.Fingerprint})
		}
		seen[identity]++
		sum := sha256.Sum256(fmt.Append(nil, identity, seen[identity]))

		issue := gitLabIssue{
			Description: e.Message, CheckName: e.Title, Fingerprint: fmt.Sprintf("%x", sum[:16]),
			Severity: cmp.Or(gitLabSeverities[e.Severity], "info"),
		}
		issue.Location.Path, issue.Location.Lines.Begin, issue.Location.Lines.End = e.Path, e.Line, e.EndLine
		issues = append(issues, issue)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(issues)
}
