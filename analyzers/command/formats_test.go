package command

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffgate/diffgate/diffgate"
)

const (
	linesSample = "Checking a.c ...\r\n" +
		"2026-01-02 10:11:12 started\n" +
		"\x1b[1ma.c:3:7:\x1b[0m warning: unused variable 'u' [-Wunused-variable]\r\n" +
		"    3 | int u; // b.c:1: x\n" +
		"a.h:1:2: note: declared here\n" +
		"my dir/é.py:12:1: E501 line too long (90 > 79)\n" +
		"run.sh:2:6: note: Double quote. [SC2086]\n" +
		"C:\\src\\x.go:9: error: not checked (errcheck)\n" +
		"x.go:1:1: too many (3)\n" +
		"5 problems"
	checkstyleSample = `Starting audit...
<?xml version="1.0" encoding="ISO-8859-1"?>
<checkstyle><file name="a&#39;b.sh"><error line="2" column="undefined" severity="info" message="caf` + "\xe9" + `" source="SC1"/>
<error line="3" severity="ignore" message="off"/></file></checkstyle>
<?xml version="1.0"?><checkstyle><file name="c.sh"><error line="1" column="4" severity="error" message="bad" source="SC2"/></file></checkstyle>
Audit done.`
)

func TestFormats(t *testing.T) {
	for _, test := range []struct {
		format, text string
		want         []string
	}{
		{"lines", linesSample, []string{
			"a.c:3:7 warning -Wunused-variable|unused variable 'u'|1",
			"my dir/é.py:12:1 warning E501|line too long (90 > 79)|0",
			"run.sh:2:6 note SC2086|Double quote.|0",
			`C:\src\x.go:9 error errcheck|not checked|0`,
			"x.go:1:1 warning |too many (3)|0",
		}},
		{"lines", "All checks passed!\n", nil},
		{"checkstyle", checkstyleSample, []string{"a'b.sh:2 note SC1|café|0", "c.sh:1:4 error SC2|bad|0"}},
		{"sarif", "warning: unstable\n" + `{"runs": [{"results": [{"ruleId": "r", "message": {"text": "m"}}]}]}` + "\n1 warning\n", []string{" warning r|m|0"}},
	} {
		report, err := parse(test.format, [][]byte{nil, []byte(test.text)})
		if err != nil {
			t.Fatalf("%s: %v", test.format, err)
		}
		var got []string
		for _, f := range report.Results {
			got = append(got, fmt.Sprintf("%s %s %s|%s|%d", (&diffgate.Finding{Path: f.Path, Line: f.Region.Line, Column: f.Region.Column}).Position(), f.Severity, f.Rule, f.Message, len(f.Trace)))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.format, diff)
		}
	}
}

func TestUnusableReports(t *testing.T) {
	for _, test := range []struct{ format, text, want string }{
		{"sarif", "", "no SARIF"},
		{"sarif", `{"runs": [{"results": [{}`, "cut off"},
		{"checkstyle", "", "no XML"},
		{"checkstyle", `<?xml version="1.0"?>`, "cut off"},
		{"checkstyle", `<checkstyle><file name="a"></file>`, "cut off"},
		{"checkstyle", `<testsuites/>`, "not checkstyle"},
		{"checkstyle", `<checkstyle><file name="A.java"><exception>no parse</exception></file></checkstyle>`, "no parse"},
		{"lines", "a.c:1: one\na.c:2", "cut off"},
		{"lines", `[{"file": "a.c"}]`, "does not have the form"},
		{"lines", "\nIn a.sh line 2:\necho $x\n", "does not have the form"},
	} {
		if _, err := parse(test.format, [][]byte{[]byte(test.text)}); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s %q: got %v, want an error with %q", test.format, test.text, err, test.want)
		}
	}
}

func FuzzFormats(f *testing.F) {
	f.Add([]byte(linesSample))
	f.Add([]byte(checkstyleSample))
	f.Fuzz(func(t *testing.T, data []byte) {
		for format := range parsers {
			if report, err := parse(format, [][]byte{data}); (report == nil) == (err == nil) {
				t.Errorf("%s: report %v with error %v", format, report, err)
			}
		}
	})
}
