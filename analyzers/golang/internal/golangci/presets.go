package golangci

import (
	"regexp"
	"strings"
)

// A preset is a ready-made exclusion. Version 1 knows it by its id, and
// version 2 by its group.
type preset struct {
	id, group string
	linters   string
	text      string
}

var presets = []preset{
	{"EXC0001", "std-error-handling", "errcheck",
		"(?i)return value of `(.*(close|flush|print|printf|println)|os\\.(remove|removeall|setenv|unsetenv)|(os\\.)?(stdout|stderr)\\..*)` is not"},

	{"EXC0004", "legacy", "govet", `should have signature|possible misuse of unsafe\.Pointer`},
	{"EXC0005", "legacy", "staticcheck", `^SA4011`},
	{"EXC0008", "legacy", "gosec", `^G104`},
	{"EXC0009", "legacy", "gosec", `^G30[127]: Expect \w+ permissions to be (0750|0600) or less`},

	{"EXC0006", "common-false-positives", "gosec", `^G103`},
	{"EXC0007", "common-false-positives", "gosec", `^G204: Subprocess launched with variable`},
	{"EXC0010", "common-false-positives", "gosec", `^G304`},

	{"EXC0011", "comments", "staticcheck stylecheck", `^ST10(00|20|21|22)`},
	{"EXC0012", "comments", "revive", `exported .+ should have comment.* or be unexported`},
	{"EXC0013", "comments", "revive", `package comment should be of the form`},
	{"EXC0014", "comments", "revive", `comment on exported .+ should be of the form`},
	{"EXC0015", "comments", "revive", `should have a package comment`},
}

func (f *File) addPresets(isOn func(preset) bool) {
	for _, p := range presets {
		if isOn(p) {
			f.exclusions = append(f.exclusions, rule{linters: strings.Fields(p.linters), text: regexp.MustCompile(p.text)})
		}
	}
}
