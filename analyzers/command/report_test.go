package command_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/analyzers/command"
	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func wantNotice(t *testing.T, result *diffgate.Result, want string) {
	t.Helper()
	if !slices.ContainsFunc(result.Notices, func(notice string) bool { return strings.Contains(notice, want) }) {
		t.Errorf("no notice of %q in %q", want, result.Notices)
	}
}

func TestOwnScriptChanges(t *testing.T) {
	const rule = `grep -Hn %s "$1" | sed 's/:[^:]*$/: unfinished/'` + "\n"
	for name, test := range map[string]struct {
		command []string
		files   string
	}{
		"in a shell's command": {[]string{"sh", "-c", `sh tools/rule.sh "$1"`, "sh", "{file}"}, "*.txt"},
		"sourced by another":   {[]string{"sh", "tools/lint.sh", "{file}"}, "*.txt"},
		"judged by itself":     {[]string{"sh", "tools/rule.sh", "{file}"}, "{*.txt,tools/rule.sh}"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := testkit.NewChange(t,
				testkit.Files{"a.txt": "one\n", "tools/rule.sh": fmt.Sprintf(rule, "^TODO"), "tools/lint.sh": `. "$(dirname "$0")/rule.sh"`},
				testkit.Files{"a.txt": "one\nFIXME\n"})
			options, cacheDir := command.Options{Command: test.command, Files: []string{test.files}, Format: "lines"}, t.TempDir()
			wantFindings(t, check(t, repo, cacheDir, options))
			repo.Write(testkit.Files{"tools/rule.sh": fmt.Sprintf(rule, "^FIXME")})
			wantFindings(t, check(t, repo, cacheDir, options), "new a.txt:2 tool")
		})
	}
}

func TestPathsOutsideTheTree(t *testing.T) {
	repo := testkit.NewChange(t, testkit.Files{"a.txt": "one\n"}, testkit.Files{"a.txt": "one\ntwo\nthree\nfour\n"})
	// The second and third lines are as from a tool's own cache, which an earlier run filled.
	const script = `grep -q two a.txt || exit 0
		echo "$PWD/a.txt:2: here"
		echo "/gone/$(basename "$PWD")/a.txt:3: stale"
		echo "../../gone/$(basename "$PWD")/a.txt:4: stale"
		echo "/usr/include/a.txt:1: in a library"`
	options, cacheDir := command.Options{Command: []string{"sh", "-c", script}, Files: []string{"*.txt"}, Format: "lines"}, t.TempDir()
	for range 2 {
		result := check(t, repo, cacheDir, options)
		wantFindings(t, result, "new a.txt:2 tool", "new a.txt:3 tool", "new a.txt:4 tool")
		wantNotice(t, result, `left out 1 of its findings, which lie in no file of the repository; one is "in a library" in /usr/include/a.txt`)
	}
}

func TestUnfinishedFileIsNamed(t *testing.T) {
	repo := testkit.NewChange(t, testkit.Files{"src/a.txt": "one\n"}, testkit.Files{"src/a.txt": "one\ntwo\n"})
	const log = `{"runs": [{"results": [], "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": [
		{"level": "warning", "message": {"text": "Timeout when running r on src/a.txt:\\n"}}]}]}]}`
	options, cacheDir := command.Options{Command: []string{"printf", log}, Files: []string{"**/*.txt"}, Format: "sarif"}, t.TempDir()
	for range 2 {
		wantNotice(t, check(t, repo, cacheDir, options), "tool did not finish src/a.txt: Timeout")
	}
}

func TestEachSideGetsItsCompileCommands(t *testing.T) {
	const source = "int a;\n"
	repo := testkit.NewChange(t, testkit.Files{"src/a.c": source, ".gitignore": "build/\n"}, testkit.Files{"src/a.c": source + "int b;\n"})
	// It reports each line of the source that the commands name, and a flag that they hold.
	const script = `file=$(sed 's/.*"directory":"\([^"]*\)".*/\1/' "$1")/src/a.c
		grep -Hn int "$file" | sed 's/:int /: /'
		if grep -q DLOUD "$1"; then echo "a.c:2: loud [flag]"; fi`
	options := command.Options{Command: []string{"sh", "-c", script, "sh", "{compile-commands}"}, Dir: "src", Files: []string{"**/*.c"}, Format: "lines"}
	cacheDir := t.TempDir()
	wantError(t, check(t, repo, cacheDir, options), "compile")

	const commands = `[{"directory": %q, "file": "src/a.c", "arguments": ["cc", %q, "-c", "src/a.c"]}]`
	repo.Write(testkit.Files{"build/compile_commands.json": fmt.Sprintf(commands, repo.Dir, "-DQUIET")})
	wantFindings(t, check(t, repo, cacheDir, options), "new src/a.c:2 tool", "existing src/a.c:1 tool")

	repo.Write(testkit.Files{"build/compile_commands.json": fmt.Sprintf(commands, repo.Dir, "-DLOUD")})
	if result := check(t, repo, cacheDir, options); !slices.ContainsFunc(result.Findings, func(f diffgate.Finding) bool { return f.Rule == "flag" }) {
		t.Errorf("the tool did not run again with the new commands: %+v", result.Findings)
	}
}

func TestFixesOfSARIF(t *testing.T) {
	repo := testkit.NewChange(t, testkit.Files{"a.txt": "one\n"}, testkit.Files{"a.txt": "one\né xyz\n"})
	const place = `{"charOffset": 6, "charLength": 3}`
	const found = `{"ruleId": "typo", "message": {"text": "m"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.txt"}, "region": ` + place + `}}],
		"fixes": [{"artifactChanges": [{"artifactLocation": {"uri": "a.txt"}, "replacements": [{"deletedRegion": ` + place + `, "insertedContent": {"text": "the"}}]}]}]}`
	script := `printf '{"runs": [{"results": [%s]}]}' "$(grep -q xyz a.txt && echo '` + found + `')"`
	result := check(t, repo, t.TempDir(), command.Options{Command: []string{"sh", "-c", script}, Files: []string{"*.txt"}, Format: "sarif"})
	wantFindings(t, result, "new a.txt:2:4 typo")
	want := []diffgate.Edit{{Path: "a.txt", Line: 2, Column: 4, EndLine: 2, EndColumn: 7, Text: "the"}}
	if len(result.Findings) != 1 || len(result.Findings[0].Fixes) != 1 || !slices.Equal(result.Findings[0].Fixes[0].Edits, want) {
		t.Errorf("got %+v, want the edits %+v", result.Findings, want)
	}
}
