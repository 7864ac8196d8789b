//go:build unix

package tool

import (
	"os/exec"
	"syscall"
)

// runInGroup runs cmd in a process group of its own and ends what is left of
// the group afterwards.
func runInGroup(cmd *exec.Cmd) error {
	killGroup := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = killGroup
	if err := cmd.Start(); err != nil {
		return err
	}
	forget := watch(cmd.Process.Pid)
	defer forget()
	err := cmd.Wait()
	_ = killGroup() // usually empty by now
	return err
}
