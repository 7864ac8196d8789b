package cppcheck

import (
	"bytes"
	"encoding/xml"
	"errors"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/defect"
	"github.com/diffgate/diffgate/internal/cproject"
)

// A report is an <error> of cppcheck's XML.
type report struct {
	ID        string     `xml:"id,attr"`
	Severity  string     `xml:"severity,attr"`
	Message   string     `xml:"msg,attr"`
	Verbose   string     `xml:"verbose,attr"`
	CWE       string     `xml:"cwe,attr"`
	Unsure    bool       `xml:"inconclusive,attr"`
	Symbols   []string   `xml:"symbol"`
	Locations []location `xml:"location"` // the defect first, then backwards along its path
}

type location struct {
	File   string `xml:"file,attr"`
	Line   int    `xml:"line,attr"`
	Column int    `xml:"column,attr"`
	Info   string `xml:"info,attr"`
}

// parseReports reads cppcheck's XML, and fails unless it is whole.
func parseReports(output []byte) ([]report, error) {
	start := bytes.Index(output, []byte("<results"))
	if start < 0 {
		return nil, errors.New("no XML")
	}
	var results struct {
		Reports []report `xml:"errors>error"`
	}
	if err := xml.Unmarshal(widen(output[start:]), &results); err != nil {
		return nil, err
	}
	for i := range results.Reports {
		report := &results.Reports[i]
		report.Message, report.Verbose = text(report.Message), text(report.Verbose)
		for j := range report.Locations {
			place := &report.Locations[j]
			place.File, place.Info = narrow(place.File), text(place.Info)
		}
	}
	return results.Reports, nil
}

// cppcheck copies the bytes of a file's name into its XML, whether XML allows
// them or not. widen moves those to a private range of Unicode, and narrow
// brings them back.
const privateUse = 0xE000

func widen(data []byte) []byte {
	wide := make([]byte, 0, len(data))
	for _, b := range data {
		if b >= 0x80 || b < ' ' && b != '\n' && b != '\r' {
			wide = append(wide, string(privateUse+rune(b))...)
		} else {
			wide = append(wide, b)
		}
	}
	return wide
}

func narrow(wide string) string {
	data := make([]byte, 0, len(wide))
	for _, r := range wide {
		data = append(data, byte(r))
	}
	return string(data)
}

func text(wide string) string { return strings.ToValidUTF8(narrow(wide), "\uFFFD") }

// failures are the ids with which cppcheck says that it left code unanalysed.
var failures = []string{
	"syntaxError", "unknownMacro", "preprocessorErrorDirective", "internalAstError", "unhandledChar", "internalError",
	"cppcheckError", "cppcheckLimit", "instantiationError", "noValidConfiguration", "missingFile",
	"includeNestedTooDeeply", "directiveAsMacroParameter",
}

func (r *report) isFailure() bool { return slices.Contains(failures, r.ID) }

// unknownMacro returns the name in "If NAME is a macro then please configure it".
func (r *report) unknownMacro() string {
	before, _, ok := strings.Cut(r.Message, " is a macro then")
	if !ok {
		return ""
	}
	return before[strings.LastIndex(before, " ")+1:]
}

// isPOSIXAdvice reports whether the report only asks for another function of
// POSIX, as for readdir_r in place of readdir.
func (r *report) isPOSIXAdvice() bool {
	return strings.HasSuffix(r.ID, "Called") && r.Severity == "portability"
}

// certainAsErrors are the rules that are warnings where cppcheck is not sure.
var certainAsErrors = []string{"nullPointer", "uninitvar", "zerodiv", "negativeIndex", "arrayIndexOutOfBounds", "bufferAccessOutOfBounds", "shiftTooManyBits"}

func (r *report) failure(layout *cproject.Layout) *diffgate.Failure {
	// Which configuration meets the error first can differ between the sides.
	message, _, _ := strings.Cut(layout.Scrub(r.Message), " Configuration: ")
	message, _, _ = strings.Cut(message, " Use -v ")
	failure := &diffgate.Failure{Kind: diffgate.FailureParser, Message: message}
	if len(r.Locations) > 0 && r.Locations[0].Line > 0 {
		if path, ok := layout.Rel(r.Locations[0].File); ok {
			failure.Path, failure.Line = path, r.Locations[0].Line
		}
	}
	return failure
}

// severity returns "" for what cppcheck says about its own run.
func (r *report) severity() diffgate.Severity {
	switch r.Severity {
	case "error":
		return diffgate.SeverityError
	case "warning", "portability":
		return diffgate.SeverityWarning
	case "style", "performance":
		return diffgate.SeverityNote
	}
	return ""
}

// finding places the report at the last step of its path that lies in the tree.
func (r *report) finding(layout *cproject.Layout) (diffgate.Finding, bool) {
	var trace []diffgate.Step
	for _, place := range slices.Backward(r.Locations) {
		if path, ok := layout.Rel(place.File); ok {
			trace = append(trace, diffgate.Step{
				Path: path, Line: max(place.Line, 1), Column: max(place.Column, 0), Message: layout.Scrub(place.Info),
			})
		}
	}
	if len(trace) == 0 || r.severity() == "" {
		return diffgate.Finding{}, false
	}
	last := trace[len(trace)-1]
	finding := diffgate.Finding{
		Rule: r.ID, Severity: r.severity(), Path: last.Path, Line: last.Line, Column: last.Column, Message: layout.Scrub(r.Message),
	}
	finding.Possible = r.Unsure || r.Severity == "warning" && slices.Contains(certainAsErrors, r.ID)
	if len(r.Symbols) > 0 {
		finding.Subject = text(r.Symbols[0])
	}
	defect.Explain(defect.Cppcheck, &finding)
	if len(trace) > 1 {
		for i := range trace {
			if trace[i].Message == "" && i == len(trace)-1 {
				trace[i].Message = finding.Message
			} else if trace[i].Message == "" {
				trace[i].Message = "Related code"
			}
		}
		finding.Trace = trace
	}
	return finding, true
}
