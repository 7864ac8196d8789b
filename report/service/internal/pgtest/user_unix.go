//go:build unix

package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

// prepare has commands run in a folder, and as nobody in place of root, whom PostgreSQL refuses.
func prepare(dir string, commands ...*exec.Cmd) error {
	const nobody = 65534
	for _, command := range commands {
		command.Dir = dir
	}
	if os.Geteuid() != 0 {
		return nil
	}
	for _, command := range commands {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return os.Chown(dir, nobody, nobody)
}
