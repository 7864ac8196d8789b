//go:build bench && unix

// Command bench measures diffgate against its peers.
//
//	go run -tags bench ./bench go       -repo PATH -range HEAD~31..HEAD
//	go run -tags bench ./bench c        -repo PATH -range HEAD~30..HEAD -prepare COMMAND
//	go run -tags bench ./bench accuracy -repo PATH -range HEAD~100..HEAD
//	go run -tags bench ./bench causes   -repo PATH -range HEAD~300..HEAD -config FILE
//	go run -tags bench ./bench scale
//	go run -tags bench ./bench fixes    -repo PATH [-repo PATH:COMMIT,COMMIT]...
//
// It replays a repository's commits in a clone, as CI would, and runs diffgate
// and the peer in turn on each. Each tool carries caches of its own forward,
// Go's build cache included. Only downloaded modules are shared, and no
// download is timed. The build tag keeps it out of "go install ./...".
//
// The peers, golangci-lint 2 and CodeChecker, must be on PATH. Where clang has
// a suffix, plain CodeChecker needs CC_ANALYZER_BIN=clangsa:/usr/bin/clang-19.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
)

// A bench is one invocation: its folder, and the gate under test.
type bench struct {
	ctx      context.Context
	dir      string
	diffgate string
	repeat   int
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	commands := map[string]func(*bench, *flag.FlagSet) func() error{
		"go": goCommand, "c": cCommand, "accuracy": accuracyCommand, "scale": scaleCommand, "fixes": fixesCommand, "causes": causesCommand,
	}
	if len(args) == 0 || commands[args[0]] == nil {
		return errors.New("usage: bench go|c|accuracy|causes|scale|fixes [flags]; -h after the name lists the flags")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{ctx: ctx}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	flags.StringVar(&b.diffgate, "diffgate", "", "the `binary` to measure (default: build this checkout's)")
	flags.IntVar(&b.repeat, "repeat", 5, "how many made-up changes to take a median of")
	measure := commands[args[0]](b, flags)
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() > 0 || b.repeat < 1 {
		return errors.New("only flags may follow the name, and -repeat is at least 1")
	}

	var err error
	if b.dir, err = os.MkdirTemp("", "bench-diffgate-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.diffgate == "" {
		b.diffgate = b.path("diffgate")
		_, err = b.output("", "go", "build", "-o", b.diffgate, "github.com/diffgate/diffgate/cmd/diffgate")
	} else {
		b.diffgate, err = filepath.Abs(b.diffgate)
	}
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	return measure()
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }
