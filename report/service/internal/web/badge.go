package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/diffgate/diffgate/report/internal/page"
)

const badgeFormat = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="diffgate: %[2]s">
<title>diffgate: %[2]s</title>
<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/><path d="M3 0h55v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#3c4657"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle"><text x="29" y="14">diffgate</text><text x="%[4]d" y="14">%[2]s</text></g>
</svg>
`

// badge shows the size of a branch's backlog, in the colour of its worst finding.
func (s *server) badge(w http.ResponseWriter, r *request) error {
	label, colour := "unknown", "#6b7482"
	switch run, err := s.backlog(r); {
	case err == nil:
		label, colour = page.Count(run.Open.Total(), "finding"), "#1a7f42"
		if run.Open.Errors > 0 {
			colour = "#c22a38"
		} else if run.Open.Warnings > 0 {
			colour = "#9a6400"
		}
	case statusOf(err) != http.StatusNotFound:
		return err
	}
	const nameWidth = 58
	width := len(label)*13/2 + 10
	svg := fmt.Sprintf(badgeFormat, nameWidth+width, label, colour, nameWidth+width/2)
	write(w, http.StatusOK, "image/svg+xml", strings.NewReader(svg))
	return nil
}
