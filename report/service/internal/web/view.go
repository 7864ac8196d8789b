package web

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/page"
	"github.com/diffgate/diffgate/report/service/internal/store"
)

//go:embed templates/*.html
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(page.Templates().Funcs(template.FuncMap{
		"repoPath":          repoPath,
		"branchPath":        branchPath,
		"pullPath":          pullPath,
		"runPath":           runPath,
		"lifePath":          lifePath,
		"anchor":            page.Anchor,
		"day":               day,
		"minute":            minute,
		"short":             page.Short,
		"leg":               legLabel,
		"shortfall":         shortfall,
		"choices":           choices,
		"findingTriagePath": findingTriagePath,
		"verdict":           verdictWord,
		"label":             runLabel,
	}).ParseFS(templateFiles, "templates/*.html"))
})

func render(w http.ResponseWriter, status int, name string, data any) error {
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name, data); err != nil {
		return err
	}
	write(w, status, htmlType, &body)
	return nil
}

// A view is what every page's template has.
type view struct {
	Frame page.Frame
	Repo  *store.Repo // nil outside a repository
	Forge page.Forge
	Tabs  []page.Link

	MayTriage, MayDelete bool
}

// newView makes the view of a page, whose trail leads on from the repository.
func newView(r *request, title string, trail ...page.Link) view {
	v := view{Frame: page.Frame{Title: title, Home: "/", SignedIn: len(r.grants) > 0}, Repo: r.repo}
	if r.repo == nil {
		return v
	}
	home := repoPath(r.repo)
	v.Frame.Title += " · " + r.repo.Name
	v.Frame.Trail = append([]page.Link{{Text: r.repo.Name, URL: home}}, trail...)
	v.Forge = page.NewForge(r.repo.URL)
	v.MayTriage, v.MayDelete = r.grants.Allow(r.repo.Name, store.Triage), r.grants.Allow(r.repo.Name, store.Delete)
	v.Tabs = []page.Link{
		{Text: "Backlog", URL: home, Current: strings.HasSuffix(r.Pattern, "{name}")},
		{Text: "Pull requests", URL: home + "/pulls", Current: strings.Contains(r.Pattern, "/pulls")},
		{Text: "Runs", URL: home + "/runs", Current: strings.HasSuffix(r.Pattern, "/runs")},
		{Text: "Triage", URL: home + "/triage", Current: strings.Contains(r.Pattern, "/triage")},
	}
	return v
}

type errorView struct {
	view
	Reason string
}

func day(t time.Time) string { return t.Format("2 Jan 2006") }

func minute(t time.Time) string { return t.Format("2 Jan 2006, 15:04 UTC") }

// A choice is a select element of a filter.
type choice struct {
	Name, Label, Chosen string
	Values              []string
}

func choices(name, label, chosen string, values ...string) choice {
	return choice{name, label, chosen, values}
}

// legLabel names a run's leg of a matrix, if anything does.
func legLabel(run store.Run) string { return cmp.Or(run.Name, strings.Join(run.Variants, ", ")) }

// shortfall returns the words about gaps that stand beside a pull request's
// verdict. Legs are not added up, since one may have read what another has not.
func shortfall(pull store.PullRequest) string {
	if len(pull.Legs) == 1 {
		return pull.Latest.Coverage.Shortfall()
	}
	partial := 0
	for _, leg := range pull.Legs {
		if leg.Coverage.Shortfall() != "" {
			partial++
		}
	}
	if partial == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d legs did not analyse every changed line", partial, len(pull.Legs))
}

func verdictWord(verdict diffgate.Verdict) string {
	switch verdict {
	case diffgate.VerdictPass:
		return "passed"
	case diffgate.VerdictFail:
		return "failed"
	}
	return "not judged"
}

// runLabel names a run by its commit, if it has one.
func runLabel(run store.Run) string {
	if run.Head == "" {
		return "run " + page.Short(run.ID)
	}
	return page.Short(run.Head)
}
