package action

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// In a container job the steps see the runner's folders under other paths, and
// run as another user than the one who owns the checkout.

// onThisSide rewrites the host's paths in the inputs, which are JSON, to those
// that this process sees. The runner does so for a variable that starts with
// one, but ${{ runner.temp }} within an input stays the host's. The folders are
// JSON too: the host's paths, by the variable that holds ours.
func onThisSide(inputs, hostFolders string) string {
	var folders map[string]string
	_ = json.Unmarshal([]byte(hostFolders), &folders) // without them nothing is rewritten
	for _, name := range []string{"GITHUB_WORKSPACE", "RUNNER_TEMP", "RUNNER_TOOL_CACHE"} {
		host, here := folders[name], os.Getenv(name)
		if host == "" || here == "" || host == here {
			continue
		}
		// Containers are Linux's, so neither path needs an escape in JSON.
		wholeFolder := regexp.MustCompile(regexp.QuoteMeta(host) + `([^\w.-])`)
		inputs = wholeFolder.ReplaceAllString(inputs, strings.ReplaceAll(here, "$", "$$")+"${1}")
	}
	return inputs
}

// trustCheckout lets git use the checkout around the current folder, whoever
// owns it: the gate's git, and that of any build. Before 2.38 git takes
// safe.directory only from a file, so this process gets a global configuration
// of its own that includes the job's. The job's later steps see no change.
func trustCheckout() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	included := []string{os.Getenv("GIT_CONFIG_GLOBAL")}
	if included[0] == "" {
		home, _ := os.UserHomeDir()
		xdg := os.Getenv("XDG_CONFIG_HOME")
		if xdg == "" {
			xdg = filepath.Join(home, ".config")
		}
		included = []string{filepath.Join(xdg, "git", "config"), filepath.Join(home, ".gitconfig")}
	}
	var config strings.Builder
	for _, path := range included {
		fmt.Fprintf(&config, "[include]\n\tpath = %s\n", gitValue(path))
	}
	fmt.Fprintf(&config, "[safe]\n\tdirectory = %s\n", gitValue(checkoutOf(dir)))
	path := filepath.Join(os.Getenv("RUNNER_TEMP"), "diffgate-gitconfig")
	if err := os.WriteFile(path, []byte(config.String()), 0o644); err != nil {
		return err
	}
	return os.Setenv("GIT_CONFIG_GLOBAL", path)
}

// checkoutOf returns the work tree that holds a folder, as git names it.
func checkoutOf(dir string) string {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return root
		}
	}
	return dir
}

func gitValue(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(filepath.ToSlash(path)) + `"`
}
