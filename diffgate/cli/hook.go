package cli

import (
	"context"
	"errors"
)

func (a *app) installHook(context.Context) error { return errors.ErrUnsupported }
