package pair_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// goFile returns a file with a part for each of n findings. In a part, "#" is
// its number and "@" the mark of its finding.
func goFile(n int, start, part, end string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("@", fmt.Sprintf("«f%d|unchecked»", i), "#", fmt.Sprint(i)).Replace(part))
	}
	return "package a\n" + start + text.String() + end
}

// crowds are changes to a Go file whose n findings all look alike.
var crowds = map[string]func(n int) (base, head tree){
	"line-added": func(n int) (base, head tree) {
		return tree{"a.go": goFile(n, "func f(p string) {\n", "@os.Remove(p)\n", "}\n")},
			tree{"a.go": goFile(n, "func f(p string) {\nlog.Print(p)\n", "@os.Remove(p)\n", "}\n")}
	},
	"variable-renamed": func(n int) (base, head tree) {
		return tree{"a.go": goFile(n, "func f(p string) {\n", "@os.Remove(p)\n", "}\n")},
			tree{"a.go": goFile(n, "func f(name string) {\n", "@os.Remove(name)\n", "}\n")}
	},
	"arguments-named": func(n int) (base, head tree) {
		return tree{"a.go": goFile(n, "func f(p string) {\n", "@os.Remove(p + \"#\")\n", "}\n")},
			tree{"a.go": goFile(n, "func f(p string) {\n", "name# := p + \"#\"\n@os.Remove(name#)\n", "}\n")}
	},
	"functions-renamed-and-moved": func(n int) (base, head tree) {
		return tree{"a.go": goFile(n, "", "func old#(p string) {\n@os.Remove(p + \"#\")\n}\n", "")},
			tree{"b.go": goFile(n, "", "func new#(p string) {\n@os.Remove(p + \"#\")\n}\n", "")}
	},
	"all-extracted": func(n int) (base, head tree) {
		return tree{"a.go": goFile(n, "", "func f#(p string) {\n@os.Remove(p)\n}\n", "")},
			tree{"a.go": goFile(n, "", "func f#(p string) {\ng#(p)\n}\nfunc g#(name string) {\n@os.Remove(name)\n}\n", "")}
	},
	"all-repaired-and-others-added": func(n int) (base, head tree) {
		added := goFile(n, "func f(p, q string) {\n", "check(os.Remove(p + \"#\"))\n@os.Remove(q + \"#\")\n", "}\n")
		return tree{"a.go": goFile(n, "func f(p, q string) {\n", "@os.Remove(p + \"#\")\n", "}\n")}, tree{"a.go": strings.ReplaceAll(added, "«f", "«new")}
	},
}

// crowdTrials are large enough for the bounds on work to bite.
func crowdTrials(t *testing.T) (trials []*trial) {
	t.Helper()
	for name, crowd := range crowds {
		base, head := crowd(80)
		trials = append(trials, bothWays(name, base, head)...)
	}
	prepare(t, trials...)
	return trials
}

func TestCrowds(t *testing.T) {
	for _, trial := range crowdTrials(t) {
		if mistake := trial.mistake(); mistake != "" {
			t.Errorf("%s: %s", trial.name, mistake)
		}
	}
}

// BenchmarkCrowds shows that ten times the findings take ten times as long.
func BenchmarkCrowds(b *testing.B) {
	for name, crowd := range crowds {
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				base, head := crowd(n)
				benchmark(b, base, head)
			})
		}
	}
}

// BenchmarkReformatted pairs a C program whose every line moved.
func BenchmarkReformatted(b *testing.B) {
	for _, functions := range []int{600, 6000} {
		b.Run(fmt.Sprintf("%d-functions", functions), func(b *testing.B) {
			g := &generator{Rand: rand.New(rand.NewPCG(1, 1))}
			base := program{folder: "src", local: "slots"}
			for i := range functions {
				base.functions = append(base.functions, g.function())
				base.functions[i].file = i / 12
			}
			head := base
			head.folder, head.style = "lib", 1
			benchmark(b, base.tree(), head.tree())
		})
	}
}

func benchmark(b *testing.B, base, head tree) {
	b.Helper()
	trial := &trial{base: base.side(), head: head.side()}
	prepare(b, trial)
	for b.Loop() {
		if mistake := trial.mistake(); mistake != "" {
			b.Fatalf("%.200s", mistake)
		}
	}
}
