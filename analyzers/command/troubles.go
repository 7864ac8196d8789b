package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/sariflog"
	"github.com/diffgate/diffgate/internal/tool"
)

// addTroubles makes a gap of each file that the tool says it did not finish,
// and a notice of each such file and of any other error.
func (p *placer) addTroubles(outcome *diffgate.Outcome, troubles []sariflog.Trouble, judged []string) {
	const mostNotices = 5
	var notices []string
	unfinished := map[string]bool{}
	for _, trouble := range troubles {
		message := shorten(strings.Join(strings.Fields(p.paths.Scrub(trouble.Message)), " "))
		files := p.filesOf(trouble)
		if len(files) == 0 && trouble.IsError {
			notices = append(notices, fmt.Sprintf("%s reports an error of its own: %s", p.tool, message))
		}
		for _, name := range files {
			if _, isJudged := slices.BinarySearch(judged, name); unfinished[name] || judged != nil && !isJudged {
				continue
			}
			unfinished[name] = true
			notices = append(notices, fmt.Sprintf("%s did not finish %s: %s", p.tool, name, message))
			outcome.Gaps = append(outcome.Gaps, diffgate.Gap{
				Path: name, Line: 1, EndLine: len(p.source(name).lines),
				Reason: fmt.Sprintf("%s did not finish the file: %s", p.tool, message),
				Remedy: "raise the tool's own limit, or list the file under exclude",

				Blocking: trouble.IsError || ranOut(message),
			})
		}
	}
	if more := len(notices) - mostNotices; more > 1 {
		notices = append(notices[:mostNotices], fmt.Sprintf("%s reports %d more such troubles", p.tool, more))
	}
	outcome.Notices = append(outcome.Notices, notices...)
}

// ranOut tells a warning that the tool gave up from one that it skipped a few
// lines. SARIF has no field for that.
func ranOut(message string) bool {
	message = strings.ToLower(message)
	return tool.RanOut(message) || strings.Contains(message, "timeout") || strings.Contains(message, "timed out")
}

// filesOf returns the files that a trouble is about. Semgrep, for one, names
// them only in the message.
func (p *placer) filesOf(trouble sariflog.Trouble) (files []string) {
	printed := trouble.Paths
	if len(printed) == 0 {
		printed = strings.FieldsFunc(trouble.Message, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`:;,()[]", r) })
		// A plain word such as "build" may be a file's name by chance.
		printed = slices.DeleteFunc(printed, func(word string) bool { return !strings.ContainsAny(strings.TrimSuffix(word, "."), "./") })
	}
	for _, word := range printed {
		if name, ok := p.find(strings.TrimSuffix(word, ".")); ok {
			files = append(files, name)
		}
	}
	if len(files) == 0 && p.fallback != "" && trouble.IsError {
		return []string{p.fallback}
	}
	return files
}
