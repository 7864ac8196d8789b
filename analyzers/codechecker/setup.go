package codechecker

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/internal/text/decode"
)

// Diagnose checks a setup without analysing anything. It takes the work tree's
// root and its files, and returns the tools' versions, advice on settings that
// have no effect, and what would stop a run.
func Diagnose(ctx context.Context, root string, files []string, options Options) (tools string, advice []string, err error) {
	tree, err := os.OpenRoot(root)
	if err != nil {
		return "", nil, err
	}
	defer tree.Close()
	s, err := readSettings(options, repository{root, files, tree.ReadFile})
	if err != nil {
		return "", nil, err
	}
	advice = s.skipAdvice(&s.skipUnits)
	if s.skipFindings.file != s.skipUnits.file {
		advice = append(advice, s.skipAdvice(&s.skipFindings)...)
	}
	found, err := findToolchain(ctx, s)
	if err != nil {
		return "", advice, err
	}
	return found.identity, advice, nil
}

func (s *settings) skipAdvice(list *skipList) []string {
	var advice []string
	for _, line := range list.malformed {
		advice = append(advice, fmt.Sprintf("%s: %q is ignored; a line is + or - and then a pattern", list.file, line))
	}
	matchesFile := func(pattern skipPattern) bool {
		return slices.ContainsFunc(s.files, func(name string) bool { return pattern.matches(s.root, name) })
	}
	for _, pattern := range list.patterns {
		if matchesFile(pattern) {
			continue
		}
		text := fmt.Sprintf("%s: %q matches no file of the repository", list.file, pattern.text)
		anchored := pattern.text[:1] + "*" + path.Clean("/"+strings.TrimSpace(pattern.text[1:]))
		if slices.ContainsFunc(parseSkipList(anchored).patterns, matchesFile) {
			text += fmt.Sprintf("; patterns match absolute paths, so write %q", anchored)
		}
		advice = append(advice, text)
	}
	return advice
}

var asksForCTU = regexp.MustCompile(`(?m)^\s*ctu:\s*["']?true|(?i:codechecker)\s+(?:analyze|check)\b(?:.|\\\n)*--ctu(?:-all)?(?:\s|$)`)

// Detect finds the options with which a project already runs CodeChecker: its
// configuration file, and whether its CI asks for CTU.
func Detect(root string, files []string) (options Options, found bool) {
	tree, err := os.OpenRoot(root)
	if err != nil {
		return options, false
	}
	defer tree.Close()
	for _, name := range files {
		isCI := strings.HasPrefix(name, ".github/workflows/") || name == ".gitlab-ci.yml"
		isNamed := strings.Contains(strings.ToLower(name), "codechecker") && slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(name))
		if !isCI && !isNamed {
			continue
		}
		data, _ := fs.ReadFile(tree.FS(), name) // an unreadable file shows no use of CodeChecker
		text := decode.Text(data)
		if isCI && strings.Contains(strings.ToLower(text), "codechecker") {
			found, options.CTU = true, options.CTU || asksForCTU.MatchString(text)
		} else if config, err := parseConfig(text); err == nil && len(config.analyzeArgs())+len(config.Parse) > 0 {
			if options.Config == "" || strings.Count(name, "/") < strings.Count(options.Config, "/") {
				found, options.Config = true, name
			}
		}
	}
	return options, found
}
