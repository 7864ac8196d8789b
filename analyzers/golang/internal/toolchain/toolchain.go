// Package toolchain asks the go command about itself and about the packages
// that lie outside the repository.
package toolchain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"go/types"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/tool"
)

// A Target is what to build for. Empty fields leave the choice to the go command.
type Target struct {
	GOOS, GOARCH string
	Tags         []string
	Cgo          *bool
}

// A Toolchain is one go command, set up for one target.
type Toolchain struct {
	Version string        // such as go1.26.1
	Context build.Context // decides which files are built
	ModFlag string        // the value of -mod in GOFLAGS
	NoWork  bool          // GOWORK is off

	// InPlaceOf is the version that the go command selected, if that was another.
	InPlaceOf string

	// ID is equal for toolchains that build the same files in the same way.
	// PlatformID leaves out what only chooses among files: tags and flags.
	// ReleaseID leaves out the system too.
	ID, PlatformID, ReleaseID string

	// IsForeign says that In has set it up for a system whose C compiler nobody has named.
	IsForeign bool

	root, modCache string
	cppFlags       string
	neutralFlags   string // those of GOFLAGS that choose no files
	env            []string
	maySwitch      bool
	timeout        time.Duration
}

// identity lists the settings that go into the ID.
var identity = []string{
	"GOVERSION", "GOOS", "GOARCH", "GOEXPERIMENT", "GOFIPS140", "CGO_ENABLED", "CGO_CFLAGS", "CGO_CPPFLAGS",
	"GO386", "GOAMD64", "GOARM", "GOARM64", "GOMIPS", "GOMIPS64", "GOPPC64", "GORISCV64", "GOWASM",
}

// Find returns the toolchain that the go command selects in dir. In place of
// one that is too new it tries the Go that built this program, if the user
// lets the go command switch toolchains.
func Find(ctx context.Context, dir string, target Target, store cache.Store, timeout time.Duration) (*Toolchain, error) {
	t := &Toolchain{env: target.Environ(), timeout: timeout}
	if err := t.ask(ctx, dir, target); err != nil {
		return nil, err
	}
	if IsTooNew(t.Version) && t.maySwitch {
		older := &Toolchain{env: append(target.Environ(), "GOTOOLCHAIN="+ownRelease()), timeout: timeout, InPlaceOf: t.Version}
		if older.ask(ctx, dir, target) == nil {
			t = older
		}
	}
	return t, t.findTags(ctx, dir, target, store)
}

// ask fills in what go env says.
func (t *Toolchain) ask(ctx context.Context, dir string, target Target) error {
	args := slices.Concat([]string{"go", "env", "-json", "GOROOT", "GOMODCACHE", "GOFLAGS", "GOWORK", "GOTOOLCHAIN"}, identity)
	out, err := t.run(ctx, tool.Command{Args: args, Dir: dir, Env: t.env})
	if errors.Is(err, exec.ErrNotFound) {
		return &diffgate.Failure{Kind: diffgate.FailureMissingTool, Message: "the go command is not on PATH", Remedy: "install Go from https://go.dev/dl"}
	} else if err != nil {
		return err
	}
	var env map[string]string
	if err := json.Unmarshal(out, &env); err != nil {
		return fmt.Errorf("cannot read the output of go env: %w", err)
	}
	t.root, t.modCache, t.NoWork = env["GOROOT"], env["GOMODCACHE"], env["GOWORK"] == "off"
	t.Version, t.cppFlags = release(env["GOVERSION"]), env["CGO_CPPFLAGS"]
	t.maySwitch = strings.HasSuffix(env["GOTOOLCHAIN"], "auto")

	id := cache.NewKey("go toolchain")
	for _, name := range identity {
		id.Add(name, env[name])
	}
	t.PlatformID, t.ReleaseID = id.String(), env["GOVERSION"]
	var tagFlags []string
	otherFlags := []string{"-buildvcs=false"}
	for flag := range strings.FieldsSeq(env["GOFLAGS"]) {
		switch name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); name {
		case "mod":
			t.ModFlag = value
		case "modcacherw":
			otherFlags = append(otherFlags, flag)
		case "tags", "race", "msan", "asan":
			tagFlags = append(tagFlags, flag)
		}
	}
	t.ID = id.Add("tags", target.Tags...).Add("flags", tagFlags...).Add("mod", t.ModFlag).String()
	t.neutralFlags = strings.Join(otherFlags, " ")
	// From here on the choice of toolchain is made, and other flags could only do harm.
	t.env = append(t.env, "GOTOOLCHAIN=local", "GOROOT="+t.root, "GO111MODULE=on",
		"GOFLAGS="+strings.Join(slices.Concat(tagFlags, otherFlags), " "))

	t.Context = build.Context{GOOS: env["GOOS"], GOARCH: env["GOARCH"], CgoEnabled: env["CGO_ENABLED"] == "1", Compiler: "gc"}
	return nil
}

// Environ returns the variables that select the target.
func (t Target) Environ() (env []string) {
	if t.GOOS != "" {
		env = append(env, "GOOS="+t.GOOS)
	}
	if t.GOARCH != "" {
		env = append(env, "GOARCH="+t.GOARCH)
	}
	if t.Cgo != nil && *t.Cgo {
		env = append(env, "CGO_ENABLED=1")
	} else if t.Cgo != nil {
		env = append(env, "CGO_ENABLED=0")
	}
	return env
}

// Guess returns the context to go by where there is no go command.
func (t Target) Guess() build.Context {
	context := build.Default
	context.BuildTags = t.Tags
	if t.GOOS != "" {
		context.GOOS = t.GOOS
	}
	if t.GOARCH != "" {
		context.GOARCH = t.GOARCH
	}
	return context
}

const storedTags = cache.Table[[]byte]("go tags")

// findTags asks once for the tags that a release, its experiments and the flags imply.
func (t *Toolchain) findTags(ctx context.Context, dir string, target Target, store cache.Store) error {
	const format = `{{with context}}{{join .ReleaseTags " "}};{{join .ToolTags " "}};{{join .BuildTags " "}}{{end}}`
	out, err := storedTags.Memo(store, t.ID, func() ([]byte, error) {
		command := t.command(dir, "list", "-find", "-f", format, "unsafe")
		command.Env = append(command.Env, "GO111MODULE=off") // whatever state go.mod is in
		return t.run(ctx, command)
	})
	if err != nil {
		return err
	}
	releases, rest, _ := strings.Cut(string(out), ";")
	tools, flags, _ := strings.Cut(rest, ";")
	t.Context.ReleaseTags, t.Context.ToolTags = strings.Fields(releases), strings.Fields(tools)
	t.Context.BuildTags = append(strings.Fields(flags), target.Tags...)
	return nil
}

// Supported returns an error if this program cannot analyse code for the toolchain.
func (t *Toolchain) Supported() error {
	if IsTooNew(t.Version) {
		return t.tooNew()
	}
	if types.SizesFor("gc", t.Context.GOARCH) == nil {
		return fmt.Errorf("unknown GOARCH %q; go tool dist list shows the valid ones", t.Context.GOARCH)
	}
	return nil
}

func (t *Toolchain) command(dir string, args ...string) tool.Command {
	program := filepath.Join(t.root, "bin", "go")
	if _, err := exec.LookPath(program); err != nil {
		program = "go"
	}
	return tool.Command{Args: append([]string{program}, args...), Dir: dir, Env: slices.Clone(t.env)}
}

func (t *Toolchain) run(ctx context.Context, command tool.Command) ([]byte, error) {
	command.Timeout = t.timeout
	out, err := command.Run(ctx)
	if err == nil && out.ExitCode != 0 {
		err = fmt.Errorf("go %s failed: %s", command.Args[1], complaint(string(out.Stderr)))
	}
	return out.Stdout, err
}

// complaint is the go command's error on one line, without its progress reports.
func complaint(stderr string) string {
	var words []string
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, "go: downloading ") && !strings.HasPrefix(line, "# ") {
			words = append(words, strings.Fields(strings.TrimPrefix(line, "go: "))...)
		}
	}
	return strings.Join(words, " ")
}
