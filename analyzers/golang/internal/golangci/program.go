package golangci

import (
	"encoding/json"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// Arguments returns those that have golangci-lint run some linters of the file,
// which lies at name, and write all that they find to report and nowhere else.
func (f *File) Arguments(name string, linters []string, report string) []string {
	args := []string{
		"run", "--config=" + name, "--allow-parallel-runners", "--issues-exit-code=0", "--timeout=0", "--fix=false", "--path-prefix=",
		"--max-issues-per-linter=0", "--max-same-issues=0", "--uniq-by-line=false",
		"--new=false", "--new-from-rev=", "--new-from-patch=", "--new-from-merge-base=",
	}
	if f.V1 {
		return append(args, "--enable-only="+strings.Join(linters, ","), "--out-format=json:"+report)
	}
	// No flag chooses among the formatters, and --enable-only would drop them all.
	for _, other := range f.Linters {
		if !slices.Contains(linters, other) && !IsFormatter(other) {
			args = append(args, "--disable="+other)
		}
	}
	for format := range strings.FieldsSeq("text tab html checkstyle code-climate junit-xml teamcity sarif") {
		args = append(args, "--output."+format+".path=")
	}
	return append(args, "--output.json.path="+report, "--path-mode=abs")
}

// A ReportedIssue is an issue in golangci-lint's JSON.
type ReportedIssue struct {
	FromLinter, Text, Severity string
	Pos                        token.Position
}

// ReadReport reads that JSON.
func ReadReport(text []byte) ([]ReportedIssue, error) {
	var report struct{ Issues []ReportedIssue }
	if err := json.Unmarshal(text, &report); err != nil {
		return nil, fmt.Errorf("cannot read golangci-lint's report: %w", err)
	}
	return report.Issues, nil
}
