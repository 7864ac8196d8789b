package command

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/sariflog"
)

// A parser reads a report from a tool's output streams, the likeliest first.
type parser func(streams []string) (*sariflog.Log, error)

var parsers = map[string]parser{"sarif": parseSARIF, "checkstyle": parseCheckstyle, "lines": parseLines}

func parse(format string, streams [][]byte) (*sariflog.Log, error) {
	texts := make([]string, len(streams))
	for i, stream := range streams {
		texts[i] = plainText(stream)
	}
	return parsers[format](texts)
}

// document cuts a report out of the progress lines that tools print around it:
// from the first line that starts with open to the last that ends with end.
func document(streams []string, open, end string) (string, bool) {
	for _, text := range streams {
		start, stop, offset := -1, len(text), 0
		for line := range strings.Lines(text) {
			trimmed := strings.TrimSpace(line)
			if start < 0 && strings.HasPrefix(trimmed, open) {
				start = offset
			}
			offset += len(line)
			if start >= 0 && strings.HasSuffix(trimmed, end) {
				stop = offset
			}
		}
		if start >= 0 {
			return text[start:stop], true
		}
	}
	return "", false
}

func parseSARIF(streams []string) (*sariflog.Log, error) {
	text, ok := document(streams, "{", "}")
	if !ok {
		return nil, errors.New("there is no SARIF in it")
	}
	return sariflog.Parse(text)
}

type checkstyle struct {
	XMLName xml.Name `xml:"checkstyle"`
	Files   []struct {
		Name       string   `xml:"name,attr"`
		Exceptions []string `xml:"exception"`
		Errors     []struct {
			Line     string `xml:"line,attr"`
			Column   string `xml:"column,attr"`
			Severity string `xml:"severity,attr"`
			Message  string `xml:"message,attr"`
			Source   string `xml:"source,attr"`
		} `xml:"error"`
	} `xml:"file"`
}

func parseCheckstyle(streams []string) (*sariflog.Log, error) {
	text, ok := document(streams, "<", ">")
	if !ok {
		return nil, errors.New("there is no XML in it")
	}
	report := &sariflog.Log{}
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	// Behind xargs a tool prints several documents.
	for n := 0; ; n++ {
		var doc checkstyle
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) && n > 0 {
			return report, nil
		} else if err != nil {
			return nil, fmt.Errorf("it is cut off or not checkstyle XML: %w", err)
		}
		for _, file := range doc.Files {
			if len(file.Exceptions) > 0 {
				return nil, fmt.Errorf("it says that the tool failed on %s: %s", file.Name, shorten(file.Exceptions[0]))
			}
			for _, e := range file.Errors {
				if e.Severity != "ignore" {
					at := sariflog.Location{Path: file.Name, Region: sariflog.Region{Line: number(e.Line), Column: number(e.Column)}, Message: e.Message}
					report.Results = append(report.Results, sariflog.Result{Location: at, Rule: e.Source, Severity: severityOf(e.Severity)})
				}
			}
		}
	}
}

var (
	placedLine   = regexp.MustCompile(`^(\S.*?):(\d+):(?:(\d+):?)? +(\S.*)$`)
	severityWord = regexp.MustCompile(`^(?i)(fatal error|error|warning|note|info|style|hint):\s*`)
	trailingRule = regexp.MustCompile(`\s+(?:\[([\w.,=/+@-]+)\]|\(([a-zA-Z][\w./-]*)\))$`)
	leadingRule  = regexp.MustCompile(`^([A-Z]{1,6}\d{2,5}):?\s+`)
	timeOfDay    = regexp.MustCompile(`(?:^|[\sT\[])\d\d$`)
)

// parseLines reads "file:line:column: message" and ignores other lines, such as
// quoted source and totals.
func parseLines(streams []string) (*sariflog.Log, error) {
	report := &sariflog.Log{}
	for _, text := range streams {
		for line := range strings.Lines(text) {
			if !strings.Contains(line, ":") {
				continue
			}
			parts := placedLine.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
			if parts == nil && !strings.HasSuffix(line, "\n") && len(report.Results) > 0 {
				return nil, fmt.Errorf("it is cut off at %q", shorten(line))
			}
			if parts == nil || parts[3] != "" && timeOfDay.MatchString(parts[1]) {
				continue
			}
			var finding sariflog.Result
			finding.Path, finding.Region = parts[1], sariflog.Region{Line: number(parts[2]), Column: number(parts[3]), Unit: sariflog.Bytes}
			level := splitMessage(parts[4], &finding)
			// A compiler's note without a rule explains the finding before it.
			if last := len(report.Results) - 1; level == "note" && finding.Rule == "" && last >= 0 {
				report.Results[last].Trace = append(report.Results[last].Trace, finding.Location)
				continue
			}
			report.Results = append(report.Results, finding)
		}
	}
	if len(report.Results) == 0 && otherFormat.MatchString(streams[0][:min(len(streams[0]), maxSniffed)]) {
		return nil, errors.New(`it does not have the form "file:line:column: message"`)
	}
	return report, nil
}

// maxSniffed is how much of an output without findings is searched for another format.
const maxSniffed = 1 << 20

// otherFormat matches JSON, XML, and findings that are placed in another way.
var otherFormat = regexp.MustCompile(`^\s*(?:\{\s*"|\[\s*\{|<[?a-z])|(?m:^\s+\d+:\d+\s|^In .* line \d+:$|^\S+\.\w+\(\d+(?:,\d+)?\):)`)

// splitMessage fills in a finding's severity, rule and message, and returns
// the word that gave the severity.
func splitMessage(text string, finding *sariflog.Result) (level string) {
	if word := severityWord.FindStringSubmatch(text); word != nil {
		level, text = strings.ToLower(word[1]), text[len(word[0]):]
	}
	if rule := leadingRule.FindStringSubmatch(text); rule != nil {
		finding.Rule, text = rule[1], text[len(rule[0]):]
	} else if rule := trailingRule.FindStringSubmatch(text); rule != nil {
		finding.Rule, text = cmp.Or(rule[1], rule[2]), text[:len(text)-len(rule[0])]
	}
	finding.Severity, finding.Message = severityOf(level), text
	return level
}

func severityOf(word string) diffgate.Severity {
	switch strings.ToLower(word) {
	case "error", "fatal error", "fatal":
		return diffgate.SeverityError
	case "note", "info", "style", "hint":
		return diffgate.SeverityNote
	}
	return diffgate.SeverityWarning
}

// number returns 0 for what is not one, such as the "undefined" of some tools.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}
