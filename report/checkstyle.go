package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/runner"
)

type checkstyleReport struct {
	XMLName xml.Name         `xml:"checkstyle"`
	Version string           `xml:"version,attr"`
	Files   []checkstyleFile `xml:"file"`
}

type checkstyleFile struct {
	Name   string            `xml:"name,attr"`
	Errors []checkstyleError `xml:"error"`
}

type checkstyleError struct {
	Line     int    `xml:"line,attr"`
	Column   int    `xml:"column,attr,omitempty"`
	Severity string `xml:"severity,attr"`
	Message  string `xml:"message,attr"`
	Source   string `xml:"source,attr"`
}

var checkstyleSeverities = map[diffgate.Severity]string{diffgate.SeverityError: "error", diffgate.SeverityWarning: "warning"}

// Checkstyle writes the new findings, and for a complete result the existing
// ones too, as Checkstyle's XML, which Jenkins and many other tools read.
// Problems, gaps and notices are entries whose source starts with "diffgate/".
func Checkstyle(w io.Writer, result *diffgate.Result) error {
	entries := entriesOf(result)
	slices.SortStableFunc(entries, func(a, b runner.Annotation) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	report := checkstyleReport{Version: "5.0"}
	for i, e := range entries {
		if i == 0 || e.Path != entries[i-1].Path {
			report.Files = append(report.Files, checkstyleFile{Name: e.Path})
		}
		file := &report.Files[len(report.Files)-1]
		file.Errors = append(file.Errors, checkstyleError{
			Line: e.Line, Column: e.Column, Severity: cmp.Or(checkstyleSeverities[e.Severity], "info"), Message: e.Message, Source: e.Title,
		})
	}
	text, err := xml.MarshalIndent(report, "", " ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
