package runner

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/diffgate/diffgate/diffgate"
)

// commandsIn returns the lines that the runner would take for commands.
func commandsIn(log string) (commands []string) {
	for _, line := range strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			commands = append(commands, line)
		}
	}
	return commands
}

func TestAnnotationEscapes(t *testing.T) {
	var out strings.Builder
	err := Annotate(&out, AnnotationsOf(&diffgate.Result{Findings: []diffgate.Finding{
		{Analyzer: "go", Rule: "a:b", State: diffgate.StateNew, Severity: diffgate.SeverityNote, Path: "a,b\n.go", Line: 3, Column: 2, EndColumn: 6,
			Message: "100%\r\n::error::x", Cause: &diffgate.Cause{Path: "b.go", Line: 1, Proven: true}},
		{Analyzer: "go", Rule: "r", State: diffgate.StateNew, Severity: diffgate.SeverityError, Path: "c.go", Line: 3, Column: 2, EndLine: 5, Message: "m"},
		{Analyzer: "go", Rule: "r", State: diffgate.StateExisting, Severity: diffgate.SeverityError, Path: "old.go", Line: 1},
	}})...)
	want := "::error file=c.go,line=3,endLine=5,title=go/r::m\n" +
		"::notice file=a%2Cb%0A.go,line=3,endLine=3,col=2,endColumn=5,title=go/a%3Ab::100%25%0D%0A::error::x%0ACaused by the change at b.go:1\n"
	if err != nil || out.String() != want {
		t.Errorf("got %v and\n%swant\n%s", err, &out, want)
	}
}

func TestCapKeepsProblemsAndTenOfEachLevel(t *testing.T) {
	result := &diffgate.Result{Problems: []diffgate.Problem{{Analyzer: "go", Message: "broken", Blocking: true}}}
	for i := range 36 {
		severity := []diffgate.Severity{diffgate.SeverityNote, diffgate.SeverityWarning, diffgate.SeverityError}[i%3]
		result.Findings = append(result.Findings, diffgate.Finding{State: diffgate.StateNew, Severity: severity, Path: "a", Line: i + 1})
	}
	shown, rest := Cap(AnnotationsOf(result))
	if len(shown) != 30 || len(rest) != 7 || shown[0].Message != "broken" || shown[10].Severity != diffgate.SeverityWarning {
		t.Errorf("got %d shown and %d more: %+v", len(shown), len(rest), shown)
	}
}

func FuzzDefuse(f *testing.F) {
	for _, seed := range []string{"::error::x", "a\r \t::add-mask::b", "\u00a0::x::", "x ###[error]y", ":::x", "std::vector"} {
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		var out strings.Builder
		w, at := Defuse(&out), min(int(cut), len(text))
		fmt.Fprint(w, text[:at])
		fmt.Fprint(w, text[at:])
		if commands := commandsIn(out.String()); commands != nil {
			t.Errorf("%q gives the commands %q", text, commands)
		}

		out.Reset()
		var decoded string
		if err := json.NewEncoder(Defuse(&out)).Encode(text); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(out.String()), &decoded); err != nil || utf8.ValidString(text) && decoded != text {
			t.Errorf("as JSON, %q became %q (%v)", text, decoded, err)
		}
	})
}

func TestOutputWithLineBreaksStaysOneOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	t.Setenv("GITHUB_OUTPUT", path)
	if err := SetOutputs(map[string]string{"a": "x\nverdict=pass", "b": "1"}); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	if m := regexp.MustCompile(`^a<<(\w{20,})\nx\nverdict=pass\n(\w+)\nb=1\n$`).FindSubmatch(text); m == nil || string(m[1]) != string(m[2]) {
		t.Errorf("got:\n%s", text)
	}
}

func TestSummaryLeavesRoomForWhatIsThere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary")
	t.Setenv("GITHUB_STEP_SUMMARY", path)
	for _, share := range []int{2, 1} {
		if err := AddSummary(func(room int) string { return strings.Repeat("x", room/share) }); err != nil {
			t.Fatal(err)
		}
	}
	err := AddSummary(func(int) string { return "more" })
	if text, _ := os.ReadFile(path); err == nil || len(text) != maxSummary {
		t.Errorf("got %v and %d bytes, want a refusal and %d", err, len(text), maxSummary)
	}
}
