package licences

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fileName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|unlicense|mit-license)`)

	// The opening words of MIT, BSD, ISC, Apache, MPL and public-domain texts.
	permissive = regexp.MustCompile(`(?i)permission is hereby granted|redistribution and use in source|permission to use, copy, modify|` +
		`apache license|mozilla public license|free and unencumbered software`)

	// In capitals it is the licence's title; the MPL merely mentions it.
	copyleft = regexp.MustCompile(`GNU (LESSER |AFFERO |LIBRARY )?GENERAL PUBLIC LICENSE`)
)

func TestLinkedModulesArePermissive(t *testing.T) {
	const format = `{{with .Module}}{{if not .Main}}{{.Dir}}|{{$.Dir}}{{end}}{{end}}`
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", format, "github.com/diffgate/diffgate/cmd/...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		module, pkg, _ := strings.Cut(strings.TrimSpace(line), "|")
		// A package may have a licence of its own, below its module's root.
		var text []byte
		for dir := pkg; len(dir) >= len(module); dir = filepath.Dir(dir) {
			text = append(text, licencesIn(dir)...)
		}
		if copyleft.Match(text) || !permissive.Match(text) {
			t.Errorf("%s has no licence that may be linked", pkg)
		}
	}
}

func licencesIn(dir string) (text []byte) {
	entries, _ := os.ReadDir(dir) // one that cannot be read has no licence
	for _, entry := range entries {
		if fileName.MatchString(entry.Name()) {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			text = append(text, data...)
		}
	}
	return text
}
