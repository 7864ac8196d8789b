//go:build !unix

package pgtest

import (
	"errors"
	"os/exec"
)

func prepare(string, ...*exec.Cmd) error {
	return errors.New("the tests start PostgreSQL only on Unix")
}
