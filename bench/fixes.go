//go:build bench && unix

package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
)

// A fixesBench puts repaired bugs back. Each fix is reversed as a change, and
// counts as caught if a new finding of its kind lies in a repaired function.
type fixesBench struct {
	*bench
	sources, tools []string
	most           int
	part, prepare  string
	list           bool

	scores map[string]*score // by row of the table
}

// A score counts fixes, and for each tool those that it could read and caught.
type score struct {
	fixes        int
	read, caught map[string]int
}

// fixTools holds the settings that run each tool alone. The verb stands for the
// setting that names the compile database, if there is one.
var fixTools = map[string]string{
	"c":        "analyzers: [c]\nc: {%s}",
	"cppcheck": "analyzers: [cppcheck]\nc: {%s}",
	"clang":    "analyzers: [clang-tidy]\nc: {clang-tidy: {args: ['--checks=-*,clang-analyzer-*']}, %s}",
	"gcc":      "analyzers: [compiler]\nc: {compiler: {args: [-fanalyzer]}, %s}",
}

const anyTool = "any"

func fixesCommand(b *bench, flags *flag.FlagSet) func() error {
	f := &fixesBench{bench: b, scores: map[string]*score{}}
	flags.Func("repo", "a repository's `path`, or path:commit,commit to name its fixes; may be repeated", func(source string) error {
		f.sources = append(f.sources, source)
		return nil
	})
	tools := flags.String("tools", "c", "which to run, of c, cppcheck, clang and gcc; the last two need -prepare")
	flags.IntVar(&f.most, "most", 30, "how many fixes to find in each repository, the newest first")
	flags.StringVar(&f.part, "part", "all", "all, aside (the third whose commit id divides by 3) or tuning (the rest)")
	flags.StringVar(&f.prepare, "prepare", "", "a shell `command`, run in a checkout of each bug, that writes compile commands for $FILES to $DATABASE")
	flags.BoolVar(&f.list, "list", false, "only list the fixes")
	return func() error {
		f.tools = strings.Split(*tools, ",")
		return f.run()
	}
}

func (f *fixesBench) run() error {
	switch {
	case len(f.sources) == 0:
		return errors.New("name a repository with -repo")
	case !slices.Contains([]string{"all", "aside", "tuning"}, f.part):
		return errors.New("-part is all, aside or tuning")
	case slices.ContainsFunc(f.tools, func(tool string) bool { return fixTools[tool] == "" }):
		return errors.New("-tools lists some of c, cppcheck, clang and gcc")
	}
	for _, source := range f.sources {
		if err := f.runRepository(source); err != nil {
			return err
		}
	}
	if !f.list {
		f.print()
	}
	return nil
}

func (f *fixesBench) runRepository(source string) error {
	path, commits, _ := strings.Cut(source, ":")
	r := &replay{bench: f.bench, source: path, span: "HEAD^!"}
	if err := errors.Join(os.RemoveAll(f.path("repo")), r.open("")); err != nil {
		return err
	}
	fixes, err := r.findFixes(strings.FieldsFunc(commits, func(c rune) bool { return c == ',' }), f.most)
	if err != nil {
		return err
	}
	for _, fix := range fixes {
		if f.part != "all" && fix.isAside() != (f.part == "aside") {
			continue
		}
		fmt.Printf("%s %.10s %s %s: %s\n", filepath.Base(path), fix.commit, fix.kind.name, strings.Join(fix.functions, ","), fix.subject)
		if f.list {
			continue
		}
		reversed, err := r.output(r.repo, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com",
			"commit-tree", "-p", fix.commit, "-m", "Put the bug back", fix.commit+"~1^{tree}")
		if err == nil {
			err = f.judge(r, fix, reversed, "reversed fixes", fix.kind.name)
		}
		if err == nil && fix.origin != "" {
			fmt.Printf("  brought in by %.10s\n", fix.origin)
			err = f.judge(r, fix, fix.origin, "commits named by Fixes:")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// judge runs each tool on a commit that has the bug, and scores it in some rows.
func (f *fixesBench) judge(r *replay, fix *fix, commit string, rows ...string) error {
	database, err := f.database(r, fix, commit)
	if err != nil {
		return err
	}
	read, caught := map[string]bool{}, map[string]bool{}
	for _, tool := range f.tools {
		if err := os.WriteFile(f.path("diffgate.yml"), fmt.Appendf(nil, fixTools[tool], database), 0o600); err != nil {
			return err
		}
		took, result, err := r.cachedGate("--base", commit+"~1", "--head", commit)
		if result == nil {
			return err
		}
		verdict := "missed"
		if read[tool] = result.Verdict != diffgate.VerdictError; !read[tool] {
			verdict = "could not read it"
		}
		if i := slices.IndexFunc(result.Findings, fix.isFound); i >= 0 {
			found := result.Findings[i]
			read[tool], caught[tool], verdict = true, true, fmt.Sprintf("caught: %s %s: %s", found.Position(), found.Rule, found.Message)
		}
		read[anyTool], caught[anyTool] = read[anyTool] || read[tool], caught[anyTool] || caught[tool]
		fmt.Printf("    %-8s %5.1f CPU s  %s\n", tool, took.cpu.Seconds(), verdict)
	}
	for _, row := range rows {
		if f.scores[row] == nil {
			f.scores[row] = &score{read: map[string]int{}, caught: map[string]int{}}
		}
		f.scores[row].add(read, caught)
	}
	return nil
}

func (s *score) add(read, caught map[string]bool) {
	s.fixes++
	for tool := range read {
		if read[tool] {
			s.read[tool]++
		}
		if caught[tool] {
			s.caught[tool]++
		}
	}
}

// database prepares a commit, keeps the compile commands of the repaired files,
// and returns the setting that names them.
func (f *fixesBench) database(r *replay, fix *fix, commit string) (setting string, err error) {
	if f.prepare == "" {
		return "", nil
	}
	if err := r.checkOut(commit); err != nil {
		return "", err
	}
	name := f.path("compile_commands.json")
	env := []string{"DATABASE=" + name, "FILES=" + strings.Join(fix.files, " "), "SOURCE=" + r.source}
	if _, _, err := f.measure(command{dir: r.repo, env: env, args: []string{"sh", "-c", f.prepare}}); err != nil {
		return "", err
	}
	data, err := os.ReadFile(name)
	var entries []map[string]json.RawMessage
	if err := errors.Join(err, json.Unmarshal(data, &entries)); err != nil {
		return "", fmt.Errorf("-prepare wrote no compile database to $DATABASE: %w", err)
	}
	data, err = json.Marshal(slices.DeleteFunc(entries, func(entry map[string]json.RawMessage) bool {
		return !slices.ContainsFunc(fix.files, func(file string) bool { return strings.HasSuffix(string(entry["file"]), filepath.Base(file)+`"`) })
	}))
	return fmt.Sprintf("compile-commands: %q", name), errors.Join(err, os.WriteFile(name, data, 0o600))
}

func (f *fixesBench) print() {
	columns := f.tools
	if len(columns) > 1 {
		columns = append(columns, anyTool)
	}
	fmt.Printf("\n| Caught (of those read) | Bugs | %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat(" --- |", len(columns)+2))
	rows := []string{"reversed fixes"}
	for _, kind := range bugKinds {
		rows = append(rows, kind.name)
	}
	for _, row := range append(rows, "commits named by Fixes:") {
		if s := f.scores[row]; s != nil {
			fmt.Printf("| %s | %d |", row, s.fixes)
			for _, tool := range columns {
				fmt.Printf(" %d (%d) |", s.caught[tool], s.read[tool])
			}
			fmt.Println()
		}
	}
}
