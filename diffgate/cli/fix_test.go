package cli_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

const (
	dates     = "package day\n\nimport \"time\"\n\n// Ordered is old.\nfunc Ordered(t time.Time) string { return t.Format(\"2006-02-01\") }\n"
	wrongDate = "\n// Shipped is new.\nfunc Shipped(t time.Time) string { return \"é\" + t.Format(\"2006-02-01 15:04\") }"
)

func TestFix(t *testing.T) {
	const name = "day/the däy.go"
	for form, save := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"CRLF and BOM": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		t.Run(form, func(t *testing.T) {
			repo := testkit.NewChange(t, files{"go.mod": "module m\n\ngo 1.24\n", name: save(dates)}, files{name: save(dates + wrongDate)})
			t.Chdir(repo.Dir)
			want := save(dates + strings.Replace(wrongDate, "02-01", "01-02", 1))
			holds := func(step, want string) {
				t.Helper()
				if got, _ := os.ReadFile(name); string(got) != want {
					t.Fatalf("after %s the file is %q, want %q", step, got, want)
				}
			}
			gate(t, "check").expect(t, 1, "  fix: ", `+ func Shipped(t time.Time) string { return "é" + t.Format("2006-01-02 15:04") }`, "run: diffgate fix")

			apply := exec.CommandContext(t.Context(), "git", "apply")
			apply.Stdin = strings.NewReader(gate(t, "fix", "--diff").expect(t, 0, "would fix").stdout)
			holds("--diff", save(dates+wrongDate))
			if out, err := apply.CombinedOutput(); err != nil {
				t.Fatalf("git apply: %s", out)
			}
			holds("git apply", want)
			gate(t, "fix", "--head", "HEAD").expect(t, 2, "is not the file that was analysed")

			repo.Git("checkout", ".")
			gate(t, "fix").expect(t, 0, "1 fix in 1 file")
			holds("fix", want)
			if staged := repo.Git("diff", "--cached", "--name-only"); staged != "" {
				t.Errorf("the index was touched: %s", staged)
			}
			gate(t, "fix").expect(t, 0, "No finding has a fix")
		})
	}
}

func TestFixKeepsTheLineEndsOfACheckout(t *testing.T) {
	repo := testkit.NewChange(t, files{"go.mod": "module m\n\ngo 1.24\n", ".gitattributes": "*.go text eol=crlf\n", "a.go": dates}, files{"a.go": dates + wrongDate})
	t.Chdir(repo.Dir)
	must(t, os.Remove("a.go"))
	repo.Git("checkout", ".")
	gate(t, "fix", "--all").expect(t, 0, "2 fixes in 1 file")
	want := strings.NewReplacer("\n", "\r\n", "02-01", "01-02").Replace(dates + wrongDate)
	if got, _ := os.ReadFile("a.go"); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
