package recipe_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/analyzers/ci/internal/recipe"
	"github.com/diffgate/diffgate/analyzers/ci/internal/shell"
)

func wantScripts(t *testing.T, scripts []shell.Script, want ...string) {
	t.Helper()
	var got []string
	for _, script := range scripts {
		got = append(got, script.Name+": "+strings.TrimSpace(script.Text.Value))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMakefile(t *testing.T) {
	makefile := recipe.ParseMakefile("include $(TOP)/a.mk\nGO := go # the tool\nA = $(A) $(A)\n" +
		"all docs: x\n\t@+$(GO) vet $$PWD $(FLAGS) $(wildcard $(X)/*) $@\n\n# between\n\t-rm out\n\t$(MAKE) \\\n\t  -C $(A)\nB = 1\n\tnot a recipe\n")
	wantScripts(t, makefile.Scripts(makefile.Make),
		"all docs: go vet $PWD ${FLAGS} _____ _____", "all docs: make \\\n\t  -C "+strings.TrimSpace(strings.Repeat("${A} ", 8)))
	if want := []string{"/a.mk"}; !slices.Equal(makefile.Includes, want) {
		t.Errorf("it includes %q, want %q", makefile.Includes, want)
	}
}

func TestMakeSettings(t *testing.T) {
	for source, want := range map[string]recipe.Make{
		"SHELL := /bin/bash -o pipefail":       {Bash: true, Pipefail: true},
		"F = -euc\n.SHELLFLAGS = $(F)":         {Errexit: true},
		"export SHELLOPTS := errexit:pipefail": {Errexit: true, Pipefail: true},
		".POSIX:\n.ONESHELL:":                  {Errexit: true, OneShell: true},
		"SHELL = python3":                      {Silent: true},
		".IGNORE:":                             {Silent: true},
		".IGNORE: clean":                       {},
	} {
		if got := recipe.ParseMakefile(source).Make; got != want {
			t.Errorf("%q: got %+v, want %+v", source, got, want)
		}
	}
}

func TestDockerfile(t *testing.T) {
	wantScripts(t, recipe.Dockerfile("FROM a AS one\nRUN --network=none a \\\n# no\n b\nRUN [\"sh\", \"-c\", \"echo $A\"]\n"+
		"RUN cat <<-EOF >x\n\tRUN no\n\tEOF\nRUN echo ' <<OPEN'\nFROM b\nONBUILD RUN c"),
		"one: a  b", `one: "sh"  "-c"  "echo \$A"`, "one: cat <<-EOF >x\n\tRUN no\n\tEOF", "one: echo ' <<OPEN'", ": c")
}
