package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffgate/diffgate/report/service/internal/store"
)

// A chart is stacked steps, one for each commit. It is drawn in units of
// commits and findings, and the browser stretches it to fit.
type chart struct {
	Title         string
	Width, Height int
	Layers        []layer // from the bottom up
	Columns       []column
	First, Last   string // days
}

type layer struct {
	Name, Class string
	Latest      int
	Path        string
}

// A column is a commit, for the pointer.
type column struct{ URL, Tip string }

// A series is one layer's counts.
type series struct {
	name, class string
	at          func(*store.Point) int
}

func charts(repo *store.Repo, trend *store.Trend) []chart {
	bySeverity := []series{
		{"error", "error", func(p *store.Point) int { return p.Run.Open.Errors }},
		{"warning", "warning", func(p *store.Point) int { return p.Run.Open.Warnings }},
		{"note", "note", func(p *store.Point) int { return p.Run.Open.Notes }},
	}
	var byRule []series
	for i, rule := range trend.Rules {
		byRule = append(byRule, series{rule, fmt.Sprintf("hue%d", i), func(p *store.Point) int { return p.Rules[rule] }})
	}
	if slices.ContainsFunc(trend.Points, func(p store.Point) bool { return otherRules(&p) > 0 }) {
		byRule = append(byRule, series{"other rules", "others", otherRules})
	}
	return []chart{newChart("By severity", repo, trend.Points, bySeverity), newChart("By rule", repo, trend.Points, byRule)}
}

func otherRules(p *store.Point) int {
	n := p.Run.Open.Total()
	for _, count := range p.Rules {
		n -= count
	}
	return n
}

func newChart(title string, repo *store.Repo, points []store.Point, stack []series) chart {
	last := &points[len(points)-1]
	c := chart{Title: title, Width: len(points), First: day(points[0].Run.Committed), Last: day(last.Run.Committed)}
	for i := range points {
		run := points[i].Run
		tip := fmt.Sprintf("%s, %s: %d open", runLabel(run), day(run.Committed), run.Open.Total())
		for _, s := range stack {
			tip += fmt.Sprintf("\n%d %s", s.at(&points[i]), s.name)
		}
		c.Columns = append(c.Columns, column{runPath(repo, run.ID), tip})
		c.Height = max(c.Height, run.Open.Total())
	}
	c.Height = roundUp(c.Height)

	floor := slices.Repeat([]int{c.Height}, len(points))
	for _, s := range stack {
		var path strings.Builder
		fmt.Fprintf(&path, "M%d 0", len(points))
		for x := len(points) - 1; x >= 0; x-- {
			fmt.Fprintf(&path, "V%dH%d", floor[x], x)
		}
		for x := range points {
			floor[x] -= s.at(&points[x])
			fmt.Fprintf(&path, "V%dH%d", floor[x], x+1)
		}
		c.Layers = append(c.Layers, layer{s.name, s.class, s.at(last), path.String() + "Z"})
	}
	return c
}

// Middle is the count half way up.
func (c chart) Middle() int { return c.Height / 2 }

// roundUp returns a round and even number that is at least n.
func roundUp(n int) int {
	step := 2
	for power := 10; power*2 < n; power *= 10 {
		step = power
	}
	return max((n+step-1)/step, 1) * step
}
