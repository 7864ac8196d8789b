//go:build unix

package tool

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// The watchdog outlives a "kill -9" of the gate. It reads the list of live
// process groups, anew on each line, and kills the last list when its input
// closes.
const watchdogScript = `while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`

var watchdog struct {
	sync.Mutex
	input  io.Writer // nil where there is no shell
	groups map[int]bool
}

// watch has a process group killed if this process dies before it calls forget.
func watch(group int) (forget func()) {
	tellWatchdog(func() { watchdog.groups[group] = true })
	return func() { tellWatchdog(func() { delete(watchdog.groups, group) }) }
}

func tellWatchdog(update func()) {
	watchdog.Lock()
	defer watchdog.Unlock()
	if watchdog.groups == nil {
		watchdog.groups, watchdog.input = map[int]bool{}, startWatchdog()
	}
	update()
	if watchdog.input == nil {
		return
	}
	var line []byte
	for group := range watchdog.groups {
		line = fmt.Appendf(line, "-%d ", group)
	}
	_, _ = watchdog.input.Write(append(line, '\n')) // a dead watchdog costs only this safety net
}

func startWatchdog() io.Writer {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return input
}
