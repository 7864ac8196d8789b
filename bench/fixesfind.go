//go:build bench && unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/c/syntax"
	"github.com/diffgate/diffgate/internal/text/decode"
)

// A bugKind is told by a fix's subject line, and by a finding's rule and message.
type bugKind struct {
	name             string
	subject, finding *regexp.Regexp
}

var (
	freedFinding = regexp.MustCompile(`(?i)(use|double).?(after)?.?(free|release|f?close)|dealloc|after it is freed|free released`)

	bugKinds = []*bugKind{
		{"double-free", regexp.MustCompile(`(?i)double.?(free|close)`), freedFinding},
		{"use-after-free", regexp.MustCompile(`(?i)use.after.free|\bUAF\b`), freedFinding},
		{"unlock", regexp.MustCompile(`(?i)(miss|forg[eo]t).*unlock|unlock.* (on|in|before) .*(error|fail|return)|release .*(lock|mutex) (on|in|before)`),
			regexp.MustCompile(`(?i)missing-release|lock`)},
		{"null", regexp.MustCompile(`(?i)\bnull.*deref|deref.*\bnull`), regexp.MustCompile(`(?i)null`)},
		{"leak", regexp.MustCompile(`(?i)(fix|plug|avoid|prevent|stop|don.t|do not).*leak`), regexp.MustCompile(`(?i)leak|missing-release`)},
	}

	notAFix     = regexp.MustCompile(`(?i)revert|false.positive|silence|\btests?\b|fuzz|info(rmation)? leak|timing`)
	testPath    = regexp.MustCompile(`(?i)(^|/)(t|[a-z]*tests?|regress|fuzz|examples?)/|test[^/]*$`)
	fixesLine   = regexp.MustCompile(`(?m)^Fixes:? +(?:commit )?([0-9a-f]{7,40})\b`)
	hunkHeading = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? `)
)

// A larger fix is seldom about one bug.
const mostFixFiles, mostFixLines = 2, 30

// A fix is a commit that repairs a bug.
type fix struct {
	commit, subject  string
	kind             *bugKind
	files, functions []string // that had the bug
	origin           string   // the commit that brought it in, if the message says
}

func (f *fix) isAside() bool {
	id, _ := strconv.ParseUint(f.commit[:8], 16, 64) // git printed it
	return id%3 == 0
}

func (f *fix) isFound(found diffgate.Finding) bool {
	return found.State == diffgate.StateNew && slices.Contains(f.functions, found.Function) && f.kind.finding.MatchString(found.Rule+" "+found.Message)
}

// findFixes describes the named commits or, with none, finds the newest fixes
// by their subject lines.
func (r *replay) findFixes(named []string, most int) (fixes []*fix, err error) {
	args := []string{"git", "log", "-z", "--format=%H%n%s%n%b", "--no-merges"}
	if len(named) > 0 {
		args = append(append(args, "--no-walk", "--end-of-options"), named...)
	}
	log, err := r.output(r.repo, args...)
	if err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(strings.TrimSuffix(log, "\x00"), "\x00") {
		commit, message, _ := strings.Cut(entry, "\n")
		subject, body, _ := strings.Cut(message, "\n")
		kind := slices.IndexFunc(bugKinds, func(k *bugKind) bool { return k.subject.MatchString(subject) })
		if kind < 0 && len(named) > 0 {
			return nil, fmt.Errorf("the subject of %s names no leak, missed unlock, null dereference, use after free or double free", commit)
		}
		if kind < 0 || len(named) == 0 && (notAFix.MatchString(subject) || slices.ContainsFunc(fixes, func(f *fix) bool { return f.subject == subject })) {
			continue
		}
		f := &fix{commit: commit, subject: subject, kind: bugKinds[kind]}
		lines, err := r.locate(f)
		if err != nil {
			return nil, err
		}
		if len(named) == 0 && (len(f.functions) == 0 || len(f.files) > mostFixFiles || lines > mostFixLines) {
			continue
		}
		if match := fixesLine.FindStringSubmatch(body); match != nil {
			// A commit that this repository lacks, or its first, cannot be run.
			if _, err := r.output(r.repo, "git", "rev-parse", "--verify", match[1]+"~1"); err == nil {
				f.origin = match[1]
			}
		}
		if fixes = append(fixes, f); len(fixes) == most && len(named) == 0 {
			break
		}
	}
	return fixes, nil
}

// locate fills in the files and functions that a fix edits, tests apart, and
// counts the lines that it changes there.
func (r *replay) locate(f *fix) (lines int, err error) {
	stats, err := r.output(r.repo, "git", "diff-tree", "-r", "--no-commit-id", "--numstat", "--diff-filter=M", f.commit, "--", "*.c")
	if err != nil {
		return 0, err
	}
	for stat := range strings.Lines(stats) {
		var added, removed int
		var name string
		if _, err := fmt.Sscan(stat, &added, &removed, &name); err != nil || testPath.MatchString(name) {
			continue
		}
		f.files, lines = append(f.files, name), lines+added+removed
		patch, err := r.output(r.repo, "git", "diff-tree", "-U0", f.commit, "--", name)
		if err != nil {
			return 0, err
		}
		_, text, err := r.measure(command{dir: r.repo, args: []string{"git", "cat-file", "blob", f.commit + "~1:" + name}})
		if err != nil {
			return 0, err
		}
		f.functions = append(f.functions, editedFunctions(syntax.Outline(decode.Text([]byte(text))), patch)...)
	}
	return lines, nil
}

func editedFunctions(file *syntax.File, patch string) (names []string) {
	hunks := hunkHeading.FindAllStringSubmatch(patch, -1)
	for _, function := range file.Functions {
		first, _ := file.Position(function.Pos)
		last, _ := file.Position(function.End)
		if slices.ContainsFunc(hunks, func(hunk []string) bool {
			start, _ := strconv.Atoi(hunk[1])
			count, _ := strconv.Atoi(hunk[2]) // 0 if it is left out, which means 1
			return start <= last && start+max(count-1, 0) >= first
		}) {
			names = append(names, function.Name)
		}
	}
	return names
}
