package codechecker

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

func logOf(out tool.Output) string { return string(out.Stdout) + "\n" + string(out.Stderr) }

var ownErrors = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^[\w.]*(?:Error|Exception): .*`), // the end of a Python traceback
	regexp.MustCompile(`(?m)^CodeChecker[\w -]*: error: (.*)`),
	regexp.MustCompile(`(?m)^\[ERROR [^\]]*\] - (.+:\n[^\[\n].*|.+)`),
	regexp.MustCompile(`(?m)^\[INFO [^\]]*\] - (No checkers enabled.*)`),
	regexp.MustCompile(`(?m)^\[WARNING [^\]]*\] - (.+)`),
	regexp.MustCompile(`(?m)^[^\[\s].*`),
}

// ownError finds in a log why CodeChecker itself gave up.
func ownError(log string) string {
	for _, pattern := range ownErrors {
		if match := pattern.FindStringSubmatch(log); match != nil {
			return strings.Join(strings.Fields(match[len(match)-1]), " ")
		}
	}
	return "it gave no reason"
}

func (b *batch) ownFailure() error {
	b.pass.Logf("%s", b.log)
	return fmt.Errorf("CodeChecker analysed nothing: %s (--verbose shows its output)", b.scrub(ownError(b.log)))
}

// A crashReport is CodeChecker's record of an analyzer that failed on a unit.
type crashReport struct {
	output string
	status int // negative for a signal
}

type crashID struct{ object, analyzer string }

var crashName = regexp.MustCompile(`_([a-z-]+)_[0-9a-f]{32}\.plist\w*\.zip$`)

func (b *batch) crashReports() map[crashID]*crashReport {
	reports := map[crashID]*crashReport{}
	entries, _ := os.ReadDir(b.output("failed")) // absent if nothing failed
	for _, entry := range entries {
		name := crashName.FindStringSubmatch(entry.Name())
		if name == nil {
			continue
		}
		archive, err := zip.OpenReader(b.output("failed", entry.Name()))
		if archive == nil {
			b.pass.Logf("codechecker: %v", err)
			continue
		}
		read := func(name string) string {
			data, _ := fs.ReadFile(archive, name) // the unit fails all the same, with less to say
			return string(data)
		}
		command := read("build-action")
		status, _ := strconv.Atoi(read("return-code"))
		reports[crashID{command[strings.LastIndex(command, " ")+1:], name[1]}] = &crashReport{read("stdout") + "\n" + read("stderr"), status}
		archive.Close()
	}
	return reports
}

// unitFailure explains why an analyzer has no result for a source.
func (b *batch) unitFailure(source *cproject.Source, analyzer string, crash *crashReport) *diffgate.Failure {
	failure := diffgate.Failure{Kind: diffgate.FailureBroken, Path: source.Path, Command: b.checkCommand(source, analyzer)}
	switch {
	case crash == nil:
		b.pass.Logf("%s", b.log)
		failure.Message = fmt.Sprintf("CodeChecker has no result of %s: %s", analyzer, b.scrub(ownError(b.log)))
	case strings.Contains(crash.output, "CodeChecker: Analysis timed out"):
		failure.Kind, failure.Message = diffgate.FailureKilled, analyzer+" was killed after its time limit"
	case crash.status < 0 || strings.Contains(crash.output, "unable to execute command: Killed"):
		failure.Kind, failure.Message = diffgate.FailureKilled, analyzer+" was killed by a signal"
	default:
		first := b.layout.FirstError([]byte(crash.output))
		failure.Path, failure.Line, failure.Message = cmp.Or(first.Path, source.Path), first.Line, b.scrub(first.Message)
	}
	return source.Failure(failure)
}

// checkCommand has CodeChecker analyse one source by itself.
func (b *batch) checkCommand(source *cproject.Source, analyzer string) string {
	type entry struct {
		Directory string `json:"directory"`
		File      string `json:"file"`
		Command   string `json:"command"`
	}
	compile := tool.Quote(slices.Concat([]string{source.Compiler}, source.Flags, []string{"-c", source.Path})...)
	database, _ := json.Marshal([]entry{{".", source.Path, compile}}) // strings always encode
	args := []string{"CodeChecker", "analyze", "unit.json", "--output", "reports"}
	for _, arg := range slices.DeleteFunc(slices.Clone(b.settings.analyze), isCTUOption) {
		args = append(args, strings.ReplaceAll(arg, copyDir+"/", ""))
	}
	args = append(args, "--no-missing-checker-error", "--analyzers", analyzer)
	program := tool.Quote("CC_ANALYZER_BIN=" + analyzer + ":" + b.tools.analyzers[analyzer])
	return fmt.Sprintf("printf %%s %s >unit.json && env %s %s", tool.Quote(string(database)), program, tool.Quote(args...))
}

var collectionError = regexp.MustCompile(`\[ERROR [^\]]*\] - (?:Error generating (?:AST|function map)\.\s+command:\s+(.*)|Pre-analysis failed for (.*))`)

// uncollected finds the sources that CTU could not prepare for import, which
// only the log tells. Their importers are analysed without them.
func (b *batch) uncollected() map[*cproject.Source]*diffgate.Failure {
	failures := map[*cproject.Source]*diffgate.Failure{}
	for _, at := range collectionError.FindAllStringIndex(b.log, -1) {
		heading := b.log[at[0]:at[1]] + " "
		output, _, _ := strings.Cut(b.log[at[1]:], "\n[")
		for _, source := range b.collected {
			path := sourcePath(b.layout, source)
			if failures[source] != nil || source.Guessed || !strings.Contains(heading, " "+path+" ") && !strings.Contains(heading, " "+path+":") {
				continue
			}
			failure := b.layout.FirstError([]byte(output))
			failure.Path = cmp.Or(failure.Path, source.Path)
			failure.Message = fmt.Sprintf("CTU cannot import from %s: %s", source.Path, b.scrub(failure.Message))
			failure.Command = b.checkCommand(source, clangSA)
			// An error in the code is the same on every run; a full disk is not.
			if failure.Line > 0 {
				failure.Kind, failure.Partial = diffgate.FailureParser, true
			}
			failures[source] = &failure
		}
	}
	return failures
}

// parserChecks are the reports with which cppcheck gives up on a file.
// CodeChecker switches them off, and counts the file as analysed.
var parserChecks = []string{"syntaxError", "unknownMacro", "preprocessorErrorDirective", "internalAstError", "unhandledChar", "internalError", "cppcheckError"}

const storedParserChecks = cache.Table[[]string]("codechecker parser checks")

// enableParserChecks returns the arguments that switch them on again. It must
// ask which ones CodeChecker knows, since another name is an error.
func (b *batch) enableParserChecks(ctx context.Context) ([]string, error) {
	if !slices.Contains(b.settings.analyzers, cppcheck) {
		return nil, nil
	}
	return b.tools.parserChecks.Do(true, func() ([]string, error) {
		return storedParserChecks.Memo(b.pass, b.tools.identity, func() (args []string, err error) {
			var known []string
			if err := b.tools.query(ctx, &known, "checkers", "--analyzers", cppcheck); err != nil {
				return nil, err
			}
			for _, check := range parserChecks {
				if name := cppcheck + "-" + check; slices.Contains(known, name) {
					args = append(args, "--enable="+name)
				}
			}
			return args, nil
		})
	})
}

var cppcheckLine = regexp.MustCompile(`(?m)^(.*?):(\d+):\d+: \w+: (.*) \[(` + strings.Join(parserChecks, "|") + `)\]\r?$`)

func (b *batch) cppcheckFailure(source *cproject.Source, resultFile string) *diffgate.Failure {
	output, _ := os.ReadFile(b.output("success", resultFile+".stderr.txt")) // absent if it printed nothing
	match := cppcheckLine.FindStringSubmatch(string(output))
	if match == nil {
		return nil
	}
	failure := diffgate.Failure{
		Kind:    diffgate.FailureParser,
		Path:    source.Path,
		Message: fmt.Sprintf("CodeChecker's cppcheck gave up, and only its other analyzers ran: %s [%s]", b.scrub(match[3]), match[4]),
		Remedy:  "add --analyzers clangsa clang-tidy to c.codechecker.args, and use the analyzer cppcheck, which tries harder",
		Partial: len(b.settings.analyzers) > 1,
	}
	if name, ok := b.layout.Rel(filepath.Clean(match[1])); ok {
		failure.Path = name
		failure.Line, _ = strconv.Atoi(match[2])
	}
	args := []string{cppcheck}
	for i, flag := range source.Flags {
		if isCppcheckFlag(flag) || i > 0 && len(source.Flags[i-1]) == 2 && isCppcheckFlag(source.Flags[i-1]) {
			args = append(args, flag)
		}
	}
	failure.Command = tool.Quote(append(args, source.Path)...)
	return &failure
}

func isCppcheckFlag(flag string) bool {
	return len(flag) >= 2 && flag[0] == '-' && strings.Contains("IDU", flag[1:2])
}
