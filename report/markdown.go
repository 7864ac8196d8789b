package report

import (
	"io"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/forge/markdown"
)

// Markdown writes the verdict, the new and fixed findings, the problems and the
// gaps as GitHub's Markdown. No text of the result can become markup or a mention.
func Markdown(w io.Writer, result *diffgate.Result) error {
	_, err := io.WriteString(w, markdown.Summary{}.Render(result))
	return err
}
