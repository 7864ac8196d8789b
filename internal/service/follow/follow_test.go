package follow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/diffgate"
)

// sight returns a finding for each line with a "!" in "PATH FUNCTION: LINE; LINE".
// Equal lines are numbered in their fingerprints, as the gate's are.
func sight(source string) []Sighting {
	where, text, _ := strings.Cut(source, ": ")
	path, function, _ := strings.Cut(where, " ")
	r, seen := &diffgate.Result{Excerpts: []diffgate.Excerpt{{Path: path}}}, map[string]int{}
	for i, line := range strings.Split(text, "; ") {
		r.Excerpts[0].Rows = append(r.Excerpts[0].Rows, diffgate.Row{New: i + 1, Text: line})
		if seen[line]++; strings.Contains(line, "!") {
			r.Findings = append(r.Findings, diffgate.Finding{Path: path, Line: i + 1, Function: function, Fingerprint: fmt.Sprint(where, line, seen[line])})
		}
	}
	return SightAll(r)
}

func TestMatch(t *testing.T) {
	const earlier = "a.go save: f := open(path); write(f, data); f.Close()!; return nil"
	for name, c := range map[string]struct{ later, want string }{ // the later line, and "?" if it is not sure
		"lines are added":         {"a.go save: log(); f := open(path); write(f, data); f.Close()!; return nil", "4"},
		"the file is renamed":     {"b.go save: f := open(path); write(f, data); f.Close()!; return nil", "3"},
		"the function is renamed": {"a.go store: f := open(path); write(f, data); f.Close()!; return nil", "3"},
		"the variable is renamed": {"a.go save: out := open(path); write(out, data); out.Close()!; return nil", "3"},
		"a look-alike is above":   {"a.go save: if dry {; f.Close()!; }; f := open(path); write(f, data); f.Close()!; return nil", "6"},
		"the idiom elsewhere":     {"a.go load: f := open(path); read(f, data); f.Close()!; return nil", "3?"},
		"another defect":          {"a.go load: n := count(); os.Remove(tmp)!; print(n)", ""},
	} {
		later, got := sight(c.later), ""
		for _, pair := range Match(sight(earlier), later, nil) {
			if got = fmt.Sprint(later[pair.Later].Line); !pair.Sure {
				got += "?"
			}
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

// When some of many look-alikes are repaired, each of the others keeps its own.
func TestLookAlikesKeepTheirPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		var lines []string
		for i := range 2 + random.IntN(15) {
			lines = append(lines, fmt.Sprint("cd part", i), "make!")
		}
		earlier := sight("a.sh: " + strings.Join(lines, "; "))
		for i := range lines {
			if i%2 == 1 && random.IntN(3) == 0 {
				lines[i] = "make"
			}
		}
		later := sight("a.sh: " + strings.Join(lines, "; "))
		pairs := Match(earlier, later, nil)
		if len(pairs) != len(later) || slices.ContainsFunc(pairs, func(p Pair) bool { return earlier[p.Earlier].Line != later[p.Later].Line }) {
			t.Fatalf("%q: %+v", lines, pairs)
		}
	}
}
