package flow

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffgate/diffgate/internal/c/syntax"
)

func graphOf(body string) *Graph {
	f := syntax.Outline("int f(int a, int b, struct s *p) {" + body + "}").Functions[0]
	tree, _ := f.Parse(func(string) *syntax.Macro { return nil }, 0)
	return Build(f.Signature().Params, tree, func(callee string) bool { return callee == "die" })
}

// A recorder's state is the calls so far, each once.
type recorder struct{}

func (recorder) Watches(string) uint64               { return AnyCall }
func (recorder) Turn(v *Visit[string], _ int) string { return v.State }

func (recorder) Step(v *Visit[string]) string {
	if strings.Contains(v.State, v.Node.Callee) {
		return v.State
	}
	return v.State + v.Node.Callee
}

func TestWhichPathsCanBeTaken(t *testing.T) {
	for body, want := range map[string]string{
		"if (a) x(); if (b) y();":                                    " x xy y",
		"if (a) x(); if (!a) y();":                                   "x y",
		"if (a & 4) x(); if (a & 4) y();":                            " xy",
		"if (a < b) x(); if (a >= b) y();":                           "x y",
		"if (a) x(); a = b; if (a) y();":                             " x xy y",
		"if (a) x(); z(&a); if (a) y();":                             "xz xzy z zy",
		"if (p->n < 0) x(); if (p->n == 0) y();":                     " x y",
		"if (a == ONE) x(); if (a == TWO) y();":                      " x y",
		"int done = 0; if (a) { x(); done = 1; } if (!done) y();":    "x y",
		"int both = a && b; if (both) x(); if (!b) y();":             " x y",
		"switch (a) { case 1: x(); case 2: y(); break; default: ; }": " xy y",
		"while (1) { if (a) break; x(); a = 1; } y();":               "xy y",
		"do { x(); if (a) continue; y(); } while (0);":               "x xy",
		"if (a) goto out; x(); out: y();":                            "xy y",
		"if (a) { x(); die(); } assert(b); if (!b) y();":             "",
		"a ? x() : y();":                                             "x y",
	} {
		var got []string
		for _, v := range Explore(graphOf(body), recorder{}, "", nil) {
			if v.Node.Op == Return {
				got = append(got, v.State)
			}
		}
		slices.Sort(got)
		if strings.Join(slices.Compact(got), " ") != want {
			t.Errorf("%s has the paths %q, want %q", body, got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	var got []string
	for _, n := range graphOf("struct s v, w[2]; x((*p).m, p->m, &v.m, w[a].m, p->q[b]->m, global);").Nodes {
		for _, arg := range n.Args {
			got = append(got, fmt.Sprint(arg.Place.Text, " ", arg.Place.IsPrivate()))
		}
	}
	if want := []string{"(*p).m false", "p->m false", "v.m true", "w[a].m true", "p->q[b]->m false", "global false"}; !slices.Equal(got, want) {
		t.Errorf("places = %q, want %q", got, want)
	}
}

func TestAlign(t *testing.T) {
	after := graphOf("if (p == NULL) return 0; added(); kept(a); return 1;")
	was := Align(graphOf("if (!p) return 0; kept(a); gone(); return 1;"), after)
	for _, n := range after.Nodes {
		if (was[n.ID] == nil) != (n.Callee == "added") {
			t.Errorf("%+v is aligned with %+v", n, was[n.ID])
		}
	}
}
