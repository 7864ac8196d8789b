package codechecker

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffgate/diffgate/diffgate"
	"github.com/diffgate/diffgate/internal/cache"
	"github.com/diffgate/diffgate/internal/cproject"
	"github.com/diffgate/diffgate/internal/tool"
)

// CodeChecker's names for its analyzers.
const (
	clangSA   = "clangsa"
	clangTidy = "clang-tidy"
	cppcheck  = "cppcheck"
)

const (
	oldestMinor  = 23 // of CodeChecker 6
	queryTimeout = 2 * time.Minute
)

// A toolchain is CodeChecker and the programs that it runs.
type toolchain struct {
	program   string
	analyzers map[string]string // programs, by CodeChecker's name for them
	identity  string            // all their versions

	// keepsSkippedReports is known of 6.28 on. Version 6.23 drops a finding that
	// lies in a skipped file, even if another unit led there.
	keepsSkippedReports bool

	parserChecks cache.Flights[bool, []string]
}

func findCodeChecker() (string, error) {
	program, err := exec.LookPath("CodeChecker")
	if err != nil {
		return "", &diffgate.Failure{Kind: diffgate.FailureMissingTool, Message: "CodeChecker is not on PATH", Remedy: `install it with "pipx install codechecker"`}
	}
	return program, nil
}

// findAnalyzer also finds a program with a version suffix, which CodeChecker does not.
func findAnalyzer(name string) (string, error) {
	for setting := range strings.SplitSeq(os.Getenv("CC_ANALYZER_BIN"), ";") {
		if program, ok := strings.CutPrefix(strings.TrimSpace(setting), name+":"); ok {
			return exec.LookPath(program)
		}
	}
	program, err := cproject.FindTool(cmp.Or(map[string]string{clangSA: "clang", "gcc": "g++"}[name], name))
	if err != nil {
		return "", err
	}
	if program, err = exec.LookPath(program); err != nil {
		return "", err
	}
	// ccache poses as clang, but cannot run its analyzer.
	if target, _ := filepath.EvalSymlinks(program); filepath.Base(target) == "ccache" {
		return findBeyond(program)
	}
	return program, nil
}

// findBeyond finds the next program of the same name on PATH.
func findBeyond(wrapper string) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		program := filepath.Join(dir, filepath.Base(wrapper))
		if target, err := filepath.EvalSymlinks(program); err == nil && filepath.IsAbs(dir) && filepath.Base(target) != "ccache" {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s is only ccache; install the compiler itself", wrapper)
}

// findToolchain fails for a missing analyzer, which CodeChecker would silently do without.
func findToolchain(ctx context.Context, s *settings) (*toolchain, error) {
	t := &toolchain{analyzers: map[string]string{}}
	var err error
	t.program, err = findCodeChecker()
	missing := []error{err}
	for _, name := range s.analyzers {
		if t.analyzers[name], err = findAnalyzer(name); err != nil {
			missing = append(missing, &diffgate.Failure{
				Kind: diffgate.FailureMissingTool, Message: fmt.Sprintf("CodeChecker's analyzer %s: %v", name, err),
				Remedy: "or leave it out with --analyzers in c.codechecker.args",
			})
		}
	}
	if clang := t.analyzers[clangSA]; s.ctu && clang != "" {
		_, err = findDefinitionLister(clang)
		missing = append(missing, err)
	}
	if err := errors.Join(missing...); err != nil {
		return nil, err
	}

	versions, errs := make([]string, len(s.analyzers)+1), make([]error, len(s.analyzers)+1)
	var asking sync.WaitGroup
	asking.Go(func() { versions[0], errs[0] = t.readVersion(ctx) })
	for i, name := range s.analyzers {
		asking.Go(func() {
			versions[i+1], errs[i+1] = cproject.ToolVersion(ctx, t.analyzers[name])
			versions[i+1] = name + ": " + versions[i+1]
		})
	}
	asking.Wait()
	t.identity = strings.Join(versions, "; ")
	return t, errors.Join(errs...)
}

// findDefinitionLister looks where CodeChecker does: beside clang.
func findDefinitionLister(clang string) (string, error) {
	const name = "clang-extdef-mapping"
	target, _ := filepath.EvalSymlinks(clang)
	for _, program := range []string{target, clang} {
		suffix := strings.TrimPrefix(filepath.Base(program), "clang")
		for _, base := range []string{name, name + suffix} {
			if found, err := exec.LookPath(filepath.Join(filepath.Dir(program), base)); err == nil {
				return found, nil
			}
		}
	}
	return "", fmt.Errorf("CTU needs %s beside %s; install the package clang-tools of the same version", name, clang)
}

func (t *toolchain) readVersion(ctx context.Context) (string, error) {
	var info struct {
		Version string `json:"base_package_version"`
	}
	if err := t.query(ctx, &info, "analyzer-version"); err != nil {
		return "", err
	}
	var major, minor int
	if _, err := fmt.Sscanf(info.Version, "%d.%d", &major, &minor); err != nil || major < 6 || major == 6 && minor < oldestMinor {
		return "", fmt.Errorf("CodeChecker %q is too old; install 6.%d or later", info.Version, oldestMinor)
	}
	t.keepsSkippedReports = major > 6 || minor >= 28
	return "CodeChecker " + info.Version, nil
}

// query runs a command of CodeChecker that prints JSON.
func (t *toolchain) query(ctx context.Context, answer any, args ...string) error {
	command := tool.Command{Args: slices.Concat([]string{t.program}, args, []string{"--output", "json"}), Env: t.env(), Timeout: queryTimeout}
	out, err := command.Run(ctx)
	if err != nil {
		return err
	}
	if out.ExitCode != 0 || json.Unmarshal(out.Stdout, answer) != nil {
		return fmt.Errorf("\"CodeChecker %s\" failed: %s; check its installation", args[0], ownError(logOf(out)))
	}
	return nil
}

func (t *toolchain) env() []string {
	var settings []string
	for name, program := range t.analyzers {
		settings = append(settings, name+":"+program)
	}
	slices.Sort(settings)
	return []string{"CC_ANALYZER_BIN=" + strings.Join(settings, ";")}
}

//go:embed sitecustomize.py
var siteCustomize []byte

// analysisEnv returns the environment of a run whose files go to scratch.
func (t *toolchain) analysisEnv(scratch string) ([]string, error) {
	dir := filepath.Join(scratch, "python")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	search := strings.Join(append([]string{dir}, filepath.SplitList(os.Getenv("PYTHONPATH"))...), string(filepath.ListSeparator))
	env := append(t.env(), "PYTHONPATH="+search, "PYTHONUTF8=1")
	// Python puts sockets there, whose paths may have about 100 bytes.
	if len(scratch) < 64 {
		env = append(env, "TMPDIR="+scratch)
	}
	return env, os.WriteFile(filepath.Join(dir, "sitecustomize.py"), siteCustomize, 0o644)
}
