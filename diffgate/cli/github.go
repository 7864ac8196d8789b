package cli

import (
	"context"

	"github.com/diffgate/diffgate/diffgate"
)

// present prints the result of a check or a merge.
func (a *app) present(_ context.Context, _ *diffgate.Result, _ *outputs, print func() error) error {
	return print()
}
