package pair_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A program is C functions in files. Its flagged statements are drawn from so
// few that look-alikes abound.
type program struct {
	functions []function
	style     int
	folder    string
	local     string // the name of every function's array
}

type function struct {
	name   string
	file   int
	blocks [][]string // a condition, then statements
}

type generator struct {
	*rand.Rand
	serial int
}

func (g *generator) next() int { g.serial++; return g.serial }

func (g *generator) block(flagged bool) []string {
	block := []string{fmt.Sprintf("mode == %d", g.next()), fmt.Sprintf("total += %d", g.next())}
	if flagged {
		look := []string{"return %s@[4]", "use(%s@[4])", "total = %s@[5]"}[g.IntN(3)]
		block = append(block, fmt.Sprintf(look, fmt.Sprintf("«f%d|Array '@' is overrun»", g.next())))
	}
	return block
}

func (g *generator) function() function {
	f := function{name: fmt.Sprintf("step%d", g.next()), file: g.IntN(3)}
	for range 1 + g.IntN(4) {
		f.blocks = append(f.blocks, g.block(g.IntN(3) > 0))
	}
	return f
}

func (g *generator) program() program {
	p := program{folder: "src", local: "slots"}
	for range 3 + g.IntN(6) {
		p.functions = append(p.functions, g.function())
	}
	return p
}

func (p program) tree() tree {
	layout := []struct{ open, end, indent string }{{" {\n", ";\n", "\t"}, {"\n{\n", ";\n\n", "  "}, {" { ", "; ", ""}, {" {\n", "; /* why */\n", "    "}}[p.style]
	files := tree{}
	for _, f := range p.functions {
		text := "int " + f.name + "(int mode)" + layout.open + layout.indent + "int @[4], total = 0" + layout.end
		for _, block := range f.blocks {
			text += layout.indent + "if (" + block[0] + ")" + layout.open
			for _, statement := range block[1:] {
				text += layout.indent + layout.indent + statement + layout.end
			}
			text += layout.indent + "}\n"
		}
		files[fmt.Sprintf("%s/%d.c", p.folder, f.file)] += strings.ReplaceAll(text, "@", p.local) + layout.indent + "return total" + layout.end + "}\n\n"
	}
	return files
}

// harmlessEdits change a program without touching any defect.
var harmlessEdits = map[string]func(*generator, *program){
	"reformat":       func(g *generator, p *program) { p.style = 1 + g.IntN(3) },
	"rename-folder":  func(_ *generator, p *program) { p.folder = "lib" },
	"rename-local":   func(_ *generator, p *program) { p.local = "entries" },
	"move-functions": func(g *generator, p *program) { p.functions[g.IntN(len(p.functions))].file = g.IntN(4) },
	"reorder-functions": func(g *generator, p *program) {
		g.Shuffle(len(p.functions), func(i, j int) { p.functions[i], p.functions[j] = p.functions[j], p.functions[i] })
	},
	"rename-function": func(g *generator, p *program) { p.functions[g.IntN(len(p.functions))].name += "_v2" },
	"add-clean-code":  func(g *generator, p *program) { g.insert(p, false) },
}

func (g *generator) insert(p *program, flagged bool) {
	f := &p.functions[g.IntN(len(p.functions))]
	f.blocks = slices.Insert(slices.Clone(f.blocks), g.IntN(len(f.blocks)+1), g.block(flagged))
}

func forSeeds(t *testing.T, seeds uint64, change func(g *generator, head *program)) {
	t.Helper()
	var trials []*trial
	for seed := range seeds {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		base := g.program()
		head := base
		head.functions = slices.Clone(base.functions)
		change(g, &head)
		trials = append(trials, bothWays(fmt.Sprint("seed ", seed), base.tree(), head.tree())...)
	}
	prepare(t, trials...)
	for _, trial := range trials {
		if mistake := trial.mistake(); mistake != "" {
			t.Fatalf("%s: %s\nbase: %s\nhead: %s", trial.name, mistake, trial.base.files, trial.head.files)
		}
	}
}

func TestHarmlessEditMakesNothingNew(t *testing.T) {
	for name, edit := range harmlessEdits {
		t.Run(name, func(t *testing.T) {
			forSeeds(t, 12, func(g *generator, head *program) { edit(g, head) })
		})
	}
}

func TestOneAddedDefectIsTheOneNewFinding(t *testing.T) {
	for name, edit := range harmlessEdits {
		t.Run(name, func(t *testing.T) {
			forSeeds(t, 12, func(g *generator, head *program) {
				edit(g, head)
				g.insert(head, true)
			})
		})
	}
}

func TestAllHarmlessEditsAtOnce(t *testing.T) {
	forSeeds(t, 40, func(g *generator, head *program) {
		for _, name := range []string{"reformat", "rename-folder", "rename-local", "move-functions", "reorder-functions"} {
			harmlessEdits[name](g, head)
		}
	})
}
