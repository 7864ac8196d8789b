package cproject

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/tool"
)

// probeTimeout limits a run that only asks a tool about itself.
const probeTimeout = time.Minute

// FindTool returns the name under which a program is on the PATH: its own, or
// else that with the highest version suffix, as in clang-tidy-19.
func FindTool(name string) (string, error) {
	if _, err := exec.LookPath(name); err == nil {
		return name, nil
	}
	best, highest := "", 0
	for _, program := range programsOnPath() {
		suffix, ok := strings.CutPrefix(program, name+"-")
		if version, err := strconv.Atoi(suffix); ok && err == nil && version > highest {
			if _, err := exec.LookPath(program); err == nil {
				best, highest = program, version
			}
		}
	}
	if best != "" {
		return best, nil
	}
	failure := &diffgate.Failure{Kind: diffgate.FailureMissingTool, Message: name + " is not installed", Remedy: "install it, or put it on the PATH"}
	switch name {
	case "cppcheck":
		failure.Remedy = "run `apt install cppcheck` or `brew install cppcheck`"
	case "clang", "clang-tidy":
		failure.Remedy = "run `apt install " + name + "` or `brew install llvm`"
	}
	return "", failure
}

// ClangBeside returns the clang of the same release as another of LLVM's
// programs, or "" if there is none.
func ClangBeside(program string) string {
	found, _ := exec.LookPath(program)
	clang, _ := exec.LookPath(filepath.Join(filepath.Dir(realPath(found)), "clang"))
	if found == "" || !filepath.IsAbs(clang) {
		return ""
	}
	return clang
}

// Version is [ToolVersion], asked once.
func (p *Project) Version(ctx context.Context, program string) (string, error) {
	return p.versions.Do(program, func() (string, error) { return ToolVersion(ctx, program) })
}

func programsOnPath() []string {
	var names []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}

// ToolVersion returns the line in which a program states its version.
func ToolVersion(ctx context.Context, program string) (string, error) {
	out, err := tool.Command{Args: []string{program, "--version"}, Env: []string{"LC_ALL=C"}, Timeout: probeTimeout}.Run(ctx)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(out.Stdout)) {
		if out.ExitCode == 0 && strings.ContainsAny(line, "0123456789") {
			return strings.TrimSpace(line), nil
		}
	}
	first, _, _ := strings.Cut(string(out.Stderr), "\n")
	return "", fmt.Errorf("`%s --version` printed no version (exit status %d) %s; install it again", program, out.ExitCode, first)
}
