//go:build !unix

package tool

import (
	"os/exec"
	"strconv"
)

// runInGroup runs cmd and ends its children with it when it is cancelled.
func runInGroup(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	return cmd.Run()
}
