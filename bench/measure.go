//go:build bench && unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A cost is what one run took.
type cost struct {
	wall, cpu time.Duration // cpu includes child processes
	peak      int64         // the resident bytes of the largest process
}

func (c cost) plus(d cost) cost { return cost{c.wall + d.wall, c.cpu + d.cpu, max(c.peak, d.peak)} }

func (c cost) String() string {
	return fmt.Sprintf("%7.2f s %7.2f CPU s %5d MiB", c.wall.Seconds(), c.cpu.Seconds(), c.peak>>20)
}

// A command is a program to measure.
type command struct {
	dir  string
	env  []string
	args []string
	ok   []int // exit statuses besides 0 that mean it did its job
}

func (b *bench) measure(c command) (cost, string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), c.env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err != nil && !slices.Contains(c.ok, cmd.ProcessState.ExitCode()) {
		return cost{wall: wall}, stdout.String(), fmt.Errorf("%s: %w\n%s%s", strings.Join(c.args, " "), err, tail(&stdout), tail(&stderr))
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	//nolint:unconvert // it has 32 bits on some systems
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), int64(peak)}, stdout.String(), nil
}

func tail(output *bytes.Buffer) []byte { return output.Bytes()[max(0, output.Len()-2000):] }

// output runs a program that is not measured.
func (b *bench) output(dir string, args ...string) (string, error) {
	_, out, err := b.measure(command{dir: dir, args: args})
	return strings.TrimSpace(out), err
}

// median takes the median of each time, and the highest peak.
func median(costs []cost) cost {
	middle := func(of func(cost) time.Duration) time.Duration {
		var times []time.Duration
		for _, c := range costs {
			times = append(times, of(c))
		}
		slices.Sort(times)
		return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
	}
	return cost{
		wall: middle(func(c cost) time.Duration { return c.wall }),
		cpu:  middle(func(c cost) time.Duration { return c.cpu }),
		peak: sum(costs).peak,
	}
}

func sum(costs []cost) (total cost) {
	for _, c := range costs {
		total = total.plus(c)
	}
	return total
}

// A series is the costs of both tools for one kind of work.
type series struct {
	name       string
	gate, peer []cost
}

func (s *series) add(label string, gate, peer cost) {
	s.gate, s.peer = append(s.gate, gate), append(s.peer, peer)
	fmt.Printf("%-14s %-9.9s diffgate %s   peer %s\n", s.name, label, gate, peer)
}

// A table is the closing comparison, in Markdown.
type table []string

func (t *table) add(s *series, how string, combine func([]cost) cost) {
	if len(s.gate) == 0 {
		return
	}
	gate, peer := combine(s.gate), combine(s.peer)
	times := func(gate, peer time.Duration) string {
		return fmt.Sprintf("%.2f / %.2f = %.1fx", peer.Seconds(), gate.Seconds(), float64(peer)/float64(gate))
	}
	*t = append(*t, fmt.Sprintf("| %s, %s of %d | %s | %s | %d / %d = %.1fx |", s.name, how, len(s.gate),
		times(gate.wall, peer.wall), times(gate.cpu, peer.cpu), peer.peak>>20, gate.peak>>20, float64(peer.peak)/float64(gate.peak)))
}

func (t table) print() {
	fmt.Printf("\n| Work (peer / diffgate) | Wall seconds | CPU seconds | Peak MiB |\n| --- | --- | --- | --- |\n%s\n", strings.Join(t, "\n"))
}
