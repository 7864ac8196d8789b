package builtin_test

import (
	"context"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/builtin"
	"github.com/diffgate/diffgate/internal/config"
	"github.com/diffgate/diffgate/internal/test/testkit"
)

func TestMain(m *testing.M) {
	testkit.Isolate()
	m.Run()
}

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := builtin.Schema().Parse("f.yml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// withHead calls use with the work tree of a repository of these files.
func withHead(t *testing.T, files testkit.Files, use func(head *diffgate.Tree) error) {
	t.Helper()
	options := diffgate.Options{Dir: testkit.NewChange(t, testkit.Files{"x": "x"}, files).Dir, Base: "main"}
	options.Configure = func(_, head *diffgate.Tree, _ *diffgate.Options) error { return use(head) }
	if err := diffgate.Plan(t.Context(), options, nil); err != nil {
		t.Fatal(err)
	}
}

func names(selection *builtin.Selection) string {
	var names []string
	for _, a := range selection.Analyzers {
		names = append(names, strings.TrimSuffix(a.Name+":"+a.Variant, ":"))
	}
	return strings.Join(names, " ")
}

func TestChoose(t *testing.T) {
	withHead(t, testkit.Files{"go.mod": "module m\n"}, func(head *diffgate.Tree) error {
		for text, want := range map[string]string{
			"":                          "go ci",
			"analyzers: [ci, cppcheck]": "cppcheck ci",
			"tools: {own: {head-sarif: h, base-sarif: b}}": "go ci own",
			"variants: {a: {go: {}}, b: {}}":               "go:a go:b ci",
		} {
			selection, err := builtin.Choose(builtin.Request{Config: parse(t, text)}, head)
			if err != nil {
				return err
			}
			if got := names(selection); got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
		return nil
	})
}

// This is the descriptor of docs/extending.md.
func TestADescriptorIsAllThatItTakes(t *testing.T) {
	type Options struct {
		Registry string `yaml:"registry"`
	}
	var made Options
	images := &builtin.Descriptor{
		Name:      "images",
		Settings:  []config.Section{config.SectionOf[Options]("images")},
		IsDefault: func(s *builtin.Setup) bool { return s.Sections.Has("images") },
		New: func(s *builtin.Setup) *diffgate.Analyzer {
			made = config.Get[Options](s.Sections, "images")
			return &diffgate.Analyzer{Name: "images"}
		},
		Propose: func(p *builtin.Proposal) error { return p.Set("images", Options{Registry: "example.com"}) },
		Diagnose: func(context.Context, *builtin.Setup, diffgate.Work, error) []builtin.Check {
			return []builtin.Check{{Status: builtin.Warning, Text: "no login"}}
		},
	}
	all := builtin.All
	defer func() { builtin.All = all }()
	builtin.All = []*builtin.Descriptor{images}

	withHead(t, testkit.Files{"Dockerfile": "FROM a\n"}, func(head *diffgate.Tree) error {
		general, sections, err := builtin.Propose(t.Context(), head, t.Logf)
		if err != nil {
			return err
		}
		text, err := config.Format(general, sections)
		if err != nil {
			return err
		}
		selection, err := builtin.Choose(builtin.Request{Config: parse(t, text)}, head)
		if err != nil {
			return err
		}
		checks := selection.Diagnose(t.Context(), diffgate.Work{Analyzer: selection.Analyzers[0]})
		if made.Registry != "example.com" || checks[1] != (builtin.Check{Status: builtin.Warning, Subject: "images", Text: "no login"}) {
			t.Errorf("init wrote %q, which gave %+v and %+v", text, made, checks)
		}
		return nil
	})
}

func TestMisspeltRules(t *testing.T) {
	for match, want := range map[string]string{
		"ci/lost-exit-stats": `did you mean "lost-exit-status"`, "lost-exit-stats": `did you mean "lost-exit-status"`, "golang/errcheck": `unknown analyzer "golang"`,
		"go/errcheck": "", "go/SA1*": "", "ci/SC2086": "", "cppcheck/ofALaterRelease": "", "unusedVariable": "",
	} {
		settings := parse(t, "rules: [{match: '"+match+"', severity: error}]")
		if got := strings.Join(builtin.MisspeltRules(t.Context(), builtin.Request{Config: settings}), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", match, got, want)
		}
	}
}
