package a

import (
	"context"
	"io"
	"os/exec"
)

func chained() error {
	return exec.Command("make").Start() // want "never waited for"
}

func readsOutput(ctx context.Context) ([]byte, error) {
	var cmd = exec.CommandContext(ctx, "git", "log")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil { // want "never waited for"
		return nil, err
	}
	return io.ReadAll(out)
}

func chosen(fast bool) {
	var cmd *exec.Cmd
	if fast {
		cmd = exec.Command("ninja")
	} else {
		cmd = exec.Command("make")
	}
	cmd.Start() // want "never waited for"
}

func waits() error {
	cmd := exec.Command("make")
	cmd.Start()
	return cmd.Wait()
}

func waitsElsewhere(done chan error) {
	cmd := exec.Command("make")
	cmd.Start()
	go func() { done <- cmd.Wait() }()
}

func returnsIt() *exec.Cmd {
	cmd := exec.Command("make")
	cmd.Start()
	return cmd
}

func namedResult() (cmd *exec.Cmd, err error) {
	cmd = exec.Command("make")
	err = cmd.Start()
	return
}

var server *exec.Cmd

func global() {
	server = exec.Command("serve")
	server.Start()
}

func killsIt() {
	cmd := exec.Command("serve")
	cmd.Start()
	defer cmd.Process.Kill()
}

func show(url string) { exec.Command("xdg-open", url).Start() }

func showOnMac(url string) { exec.Command("open", url).Start() }

func serves() {
	cmd := exec.Command("serve")
	if err := cmd.Start(); err != nil {
		panic("the server did not start")
	}
}
