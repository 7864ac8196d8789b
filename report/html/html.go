// Package html writes a result as one HTML file that needs no network.
package html

import (
	"io"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/report/internal/page"
)

// Write writes the report of a result. The result may come from anyone:
// nothing in it becomes markup or script.
func Write(w io.Writer, r *diffgate.Result) error {
	return page.Report{Result: r}.Write(w)
}
