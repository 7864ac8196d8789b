package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/builtin"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

const installTimeout = 15 * time.Minute

// An Installer gets the programs that analyzers run. It changes the PATH of
// this process only, so the job's later steps see no other default compiler.
type Installer struct {
	LLVMVersion, CodeCheckerVersion string // empty for any

	Parent string // of a folder for what no package manager owns
	Log    io.Writer

	mu       sync.Mutex // package managers run one at a time
	dir      string
	isListed bool // apt has fetched its lists
}

// Equip makes each analyzer install its programs when the gate first asks for
// its tool, which it does only if a unit needs it.
func (in *Installer) Equip(analyzers []*diffgate.Analyzer) {
	for _, a := range analyzers {
		if identify := a.Tool; identify != nil && len(in.programsOf(a.Name)) > 0 {
			a.Tool = func(ctx context.Context, pass *diffgate.Pass) (string, error) {
				installErr := in.install(ctx, a.Name)
				if installErr != nil && (in.LLVMVersion != "" || in.CodeCheckerVersion != "") {
					return "", installErr
				}
				// The analyzer may be set up to do without what could not be had.
				tool, err := identify(ctx, pass)
				if err != nil {
					return "", cmp.Or(installErr, err)
				}
				return tool, nil
			}
		}
	}
}

func (in *Installer) install(ctx context.Context, analyzer string) (err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.dir == "" {
		if in.dir, err = os.MkdirTemp(in.Parent, "diffgate-tools-"); err != nil {
			return err
		}
	}
	if packages := in.missingPackages(analyzer); len(packages) > 0 {
		if err := in.installPackages(ctx, packages); err != nil {
			return notInstalled(strings.Join(packages, ", "), err)
		}
	}
	if err := in.preferLLVM(); err != nil {
		return err
	}
	if analyzer == "codechecker" && !in.hasCodeChecker(ctx) {
		if err := in.installCodeChecker(ctx); err != nil {
			return notInstalled("CodeChecker", err)
		}
	}
	return nil
}

// notInstalled has the kind by which the gate goes on without a tool that is only a default.
func notInstalled(what string, cause error) error {
	return &diffgate.Failure{Kind: diffgate.FailureMissingTool, Message: fmt.Sprintf("cannot install %s: %v", what, cause), Remedy: "install it in an earlier step"}
}

// programsOf lists what an analyzer runs, by names that are also Debian's.
func (in *Installer) programsOf(analyzer string) []string {
	descriptor := builtin.Find(analyzer)
	if descriptor == nil || descriptor.Programs == nil {
		return nil
	}
	return descriptor.Programs(strings.TrimSuffix("-"+in.LLVMVersion, "-"))
}

func (in *Installer) missingPackages(analyzer string) []string {
	return slices.DeleteFunc(in.programsOf(analyzer), func(program string) bool {
		_, err := cproject.FindTool(program)
		return err == nil
	})
}

func (in *Installer) installPackages(ctx context.Context, packages []string) error {
	switch {
	case onPath("apt-get"):
		apt := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=120"}
		if os.Geteuid() != 0 {
			apt = append([]string{"sudo", "--non-interactive"}, apt...)
		}
		if !in.isListed {
			// One unreachable source fails the update, while the others may serve.
			_, _ = in.run(ctx, append(apt, "update")...)
			in.isListed = true
		}
		_, err := in.run(ctx, slices.Concat(apt, []string{"install", "-y", "--no-install-recommends"}, packages)...)
		return err
	case onPath("brew"):
		return in.brew(ctx, packages)
	}
	return errors.New("this runner has neither apt-get nor brew")
}

func (in *Installer) brew(ctx context.Context, packages []string) error {
	for _, formula := range packages {
		if strings.HasPrefix(formula, "clang") {
			formula = strings.TrimSuffix("llvm@"+in.LLVMVersion, "@")
		}
		if _, err := in.run(ctx, "brew", "install", formula); err != nil {
			return err
		}
		prefix, err := in.run(ctx, "brew", "--prefix", formula)
		if err != nil {
			return err
		}
		if err := prependPath(filepath.Join(prefix, "bin")); err != nil {
			return err
		}
	}
	return nil
}

// preferLLVM makes the chosen version answer to the names without a suffix.
func (in *Installer) preferLLVM() error {
	if in.LLVMVersion == "" {
		return nil
	}
	for _, name := range []string{"clang", "clang++", "clang-tidy", "clang-format", "clang-extdef-mapping"} {
		if program, err := exec.LookPath(name + "-" + in.LLVMVersion); err == nil {
			if err := in.link(name, program); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *Installer) hasCodeChecker(ctx context.Context) bool {
	if !onPath("CodeChecker") || in.CodeCheckerVersion == "" {
		return onPath("CodeChecker")
	}
	said, err := in.run(ctx, "CodeChecker", "analyzer-version", "--output", "json")
	return err == nil && strings.Contains(said, `"`+in.CodeCheckerVersion+`"`)
}

func (in *Installer) installCodeChecker(ctx context.Context) error {
	requirement := "codechecker"
	if in.CodeCheckerVersion != "" {
		requirement += "==" + in.CodeCheckerVersion + ".*"
	}
	// Isolated mode keeps a venv.py or pip.py of the checkout from running.
	environment := filepath.Join(in.dir, "codechecker")
	makeEnvironment := []string{"python3", "-I", "-m", "venv", environment}
	_, err := in.run(ctx, makeEnvironment...)
	// Debian's Python comes without that module's pip, and a container may have no Python.
	if err != nil && onPath("apt-get") && in.installPackages(ctx, []string{"python3-venv"}) == nil {
		_, err = in.run(ctx, makeEnvironment...)
	}
	if err != nil {
		return err
	}
	if _, err := in.run(ctx, filepath.Join(environment, "bin", "pip"), "install", "--quiet", requirement); err != nil {
		return err
	}
	return in.link("CodeChecker", filepath.Join(environment, "bin", "CodeChecker"))
}

// link puts one program first on the PATH.
func (in *Installer) link(name, program string) error {
	dir := filepath.Join(in.dir, "bin")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := os.Symlink(program, filepath.Join(dir, name)); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return prependPath(dir)
}

func (in *Installer) run(ctx context.Context, args ...string) (string, error) {
	command := tool.Command{Args: args, Timeout: installTimeout}
	fmt.Fprintln(in.Log, "+", command)
	out, err := command.Run(ctx)
	if err == nil && out.ExitCode != 0 {
		lines := strings.Split(strings.TrimSpace(string(out.Stdout)+"\n"+string(out.Stderr)), "\n")
		err = fmt.Errorf("exit status %d: %s", out.ExitCode, strings.Join(lines[max(len(lines)-3, 0):], " "))
	}
	return strings.TrimSpace(string(out.Stdout)), err
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func prependPath(dir string) error {
	rest := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(other string) bool { return other == dir })
	return os.Setenv("PATH", strings.Join(append([]string{dir}, rest...), string(os.PathListSeparator)))
}
