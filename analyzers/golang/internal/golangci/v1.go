package golangci

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type v1File struct {
	Run struct { // older names for three keys of Issues
		SkipDirs, SkipFiles []string
		SkipDirsUseDefault  bool
	}
	Linters struct {
		EnableAll, DisableAll, Fast bool
		Enable, Disable, Presets    []string
	}
	LintersSettings map[string]Settings
	Issues          struct {
		Exclude, Include          []string
		ExcludeRules              []ruleSection
		ExcludeFiles, ExcludeDirs []string
		ExcludeGenerated          string

		ExcludeUseDefault, ExcludeDirsUseDefault, ExcludeCaseSensitive, ExcludeGeneratedStrict bool
	}
	Severity struct {
		DefaultSeverity string
		CaseSensitive   bool
		Rules           []ruleSection
	}
}

const v1DefaultDirs = `(^|/)(vendor|third_party|testdata|examples|Godeps|builtin)($|/)`

func (f *File) readV1(document Settings) error {
	var v v1File
	v.Run.SkipDirsUseDefault, v.Issues.ExcludeUseDefault, v.Issues.ExcludeDirsUseDefault = true, true, true
	if _, err := document.Decode(&v); err != nil {
		return err
	}
	issues := &v.Issues
	if err := cmp.Or(f.chooseV1(&v), oneOf("issues.exclude-generated", issues.ExcludeGenerated, "strict", "lax", "disable")); err != nil {
		return err
	}
	f.addSettings(v.LintersSettings)
	f.upgradeSettings()

	f.generated = cmp.Or(issues.ExcludeGenerated, "lax")
	if issues.ExcludeGeneratedStrict {
		f.generated = "strict"
	}
	c := &compiler{foldCase: !issues.ExcludeCaseSensitive}
	f.paths = c.patterns("issues.exclude-files", slices.Concat(issues.ExcludeFiles, v.Run.SkipFiles))
	dirs := slices.Concat(issues.ExcludeDirs, v.Run.SkipDirs)
	if issues.ExcludeDirsUseDefault && v.Run.SkipDirsUseDefault {
		dirs = append(dirs, v1DefaultDirs)
	}
	for _, dir := range c.patterns("issues.exclude-dirs", dirs) {
		f.exclusions = append(f.exclusions, rule{dir: dir})
	}
	for _, text := range issues.Exclude {
		f.exclusions = append(f.exclusions, c.rules("issues.exclude", []ruleSection{{Text: text}}, 1)...)
	}
	f.exclusions = append(f.exclusions, c.rules("issues.exclude-rules", issues.ExcludeRules, 2)...)
	f.addPresets(func(p preset) bool { return issues.ExcludeUseDefault && !slices.Contains(issues.Include, p.id) })

	c.foldCase = !v.Severity.CaseSensitive
	f.severities = append(c.rules("severity.rules", v.Severity.Rules, 1), rule{severity: v.Severity.DefaultSeverity})
	return c.err
}

func (f *File) chooseV1(v *v1File) error {
	var on []string
	switch linters := &v.Linters; {
	case linters.EnableAll && linters.DisableAll:
		return errors.New("linters.enable-all and linters.disable-all cannot both be set")
	case linters.EnableAll:
		on = allOfV1()
	case !linters.DisableAll && len(linters.Presets) == 0:
		on = append(slices.Clone(standard), "gosimple")
	}
	for _, name := range v.Linters.Presets {
		members, ok := v1Presets[name]
		if !ok {
			return fmt.Errorf("linters.presets: there is no preset %q", name)
		}
		on = append(on, strings.Fields(members)...)
	}
	if v.Linters.Fast { // which spares those that are enabled by name
		on = slices.DeleteFunc(on, func(name string) bool {
			return slices.Contains(slow, name) || name == "gosimple" || name == "stylecheck"
		})
	}
	f.choose(append(on, v.Linters.Enable...), v.Linters.Disable)
	return nil
}

// v1Keys gives version 2's names for old settings. Those that it maps to
// nothing had ceased to have an effect.
var v1Keys = map[string]map[string]string{
	"exhaustive":  {"check-generated": ""},
	"gci":         {"skip-generated": ""},
	"goconst":     {"ignore-strings": "ignore-string-values"},
	"gofumpt":     {"lang-version": ""},
	"gosec":       {"exclude-generated": ""},
	"gosimple":    {"go": ""},
	"misspell":    {"ignore-words": "ignore-rules"},
	"nolintlint":  {"allow-leading-space": ""},
	"predeclared": {"q": "qualified-name"},
	"staticcheck": {"go": ""},
	"stylecheck":  {"go": ""},
	"unparam":     {"algo": ""},
	"unused":      {"go": "", "check-exported": "", "exported-is-used": ""},
}

// v1Defaults are the defaults that version 2 changed.
var v1Defaults = map[string]Settings{
	"usetesting": {"context-background": true, "context-todo": true},
}

func (f *File) upgradeSettings() {
	if old, ok := f.Settings["gomnd"]; ok && f.Settings["mnd"] == nil {
		f.Settings["mnd"] = old
	}
	for linter, keys := range v1Keys {
		for old, current := range keys {
			if value := f.Settings[linter].take(old); value != nil && current != "" {
				f.Settings[linter][current] = value
			}
		}
	}
	// One pattern, which must not be split at its commas.
	if pattern, ok := f.Settings["goconst"]["ignore-string-values"].(string); ok && pattern != "" {
		f.Settings["goconst"]["ignore-string-values"] = []any{pattern}
	}
	if prefixes, ok := f.Settings["gci"].take("local-prefixes").(string); ok && f.Settings["gci"]["sections"] == nil {
		f.Settings["gci"]["sections"] = []any{"standard", "default", "prefix(" + prefixes + ")"}
	}
	for linter, defaults := range v1Defaults {
		if f.Settings[linter] == nil {
			f.Settings[linter] = Settings{}
		}
		for key, value := range defaults {
			f.Settings[linter][key] = cmp.Or(f.Settings[linter].take(key), value)
		}
	}
}

// v1Names finds the names in the messages where version 1 puts them in backquotes.
var v1Names = map[string]*regexp.Regexp{
	"ineffassign": regexp.MustCompile(`^ineffectual assignment to (\S+)$`),
	"unparam":     regexp.MustCompile(`^(\S+) - (?:(\S+) is unused|(\S+) always receives (\S+)(?: \((.*)\))?|result (\S+) is always (\S+))$`),
	"unused":      regexp.MustCompile(`^\w+ (\S+) is unused$`),
}

func v1Wording(linter, text string) string {
	if v1Names[linter] == nil {
		return text
	}
	groups := v1Names[linter].FindStringSubmatchIndex(text)
	for i := len(groups) - 1; i >= 2; i-- {
		if at := groups[i]; at >= 0 {
			text = text[:at] + "`" + text[at:]
		}
	}
	return text
}
