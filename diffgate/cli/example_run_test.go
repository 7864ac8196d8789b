package cli_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

// The examples end the process, so each runs in a copy of the test binary.
func TestExampleBinaries(t *testing.T) {
	const loop = "package a\n\nfunc Spin() {\nagain:\n\tgoto again\n}\n"
	tests := map[string]struct {
		main       func()
		base, head testkit.Files
		want       []string
	}{
		"pass": {
			ExampleCommand_pass,
			testkit.Files{"go.mod": "module example.com/a\n\ngo 1.26\n", "a.go": loop},
			testkit.Files{"a.go": loop + "\nfunc Wait(done func() bool) {\nretry:\n\tif !done() {\n\t\tgoto retry\n\t}\n}\n"},
			[]string{"new go/nogoto a.go:11:3", "existing go/nogoto a.go:5:2"},
		},
		"analyzer": {
			ExampleCommand_analyzer,
			testkit.Files{"Dockerfile": "FROM golang:latest\n"},
			testkit.Files{"Dockerfile": "FROM golang:latest\nFROM debian:latest\n"},
			[]string{"new images/latest Dockerfile:2", "existing images/latest Dockerfile:1"},
		},
	}
	if name := os.Getenv("EXAMPLE_BINARY"); name != "" {
		os.Args = []string{name, "check", "--base=main", "--no-cache", "--format=json"}
		tests[name].main()
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			self, err := os.Executable()
			if err != nil {
				t.Fatal(err)
			}
			var stderr strings.Builder
			cmd := exec.CommandContext(t.Context(), self, "-test.run=^TestExampleBinaries$")
			cmd.Dir, cmd.Stderr = testkit.NewChange(t, test.base, test.head).Dir, &stderr
			cmd.Env = append(testkit.Environ(), "EXAMPLE_BINARY="+name)
			out, err := cmd.Output()
			if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
				t.Fatalf("got %v, want exit status 1\n%s%s", err, out, &stderr)
			}
			var result diffgate.Result
			if err := json.Unmarshal(out, &result); err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range result.Findings {
				got = append(got, string(f.State)+" "+f.QualifiedRule()+" "+f.Position())
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestManualShowsTheExamples(t *testing.T) {
	manual, err := os.ReadFile("../../docs/extending.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"example_test.go", "example_analyzer_test.go"} {
		example, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		_, declaration, _ := strings.Cut(string(example), "\nvar ")
		declaration, rest, _ := strings.Cut(declaration, "\n}\n")
		_, body, _ := strings.Cut(rest, "() {\n")
		if body == "" || !strings.Contains(string(manual), declaration) || !strings.Contains(string(manual), body) {
			t.Errorf("docs/extending.md does not show %s as it is", name)
		}
	}
}
