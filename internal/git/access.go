package git

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Access is what a CI job allows beyond git's own settings.
type Access struct {
	// Trusted is a checkout to use even if another user owns it, as when a
	// job runs in a container.
	Trusted string

	// Server is the web address of the forge that the job belongs to. Token is
	// lent to single commands, for that server only.
	Server, Token string
}

// A setting is a key of git's configuration with a value.
type setting struct{ key, value string }

// waysToRemote returns the sets of settings to try, in order, for a command
// that talks to a remote.
func (r *Repo) waysToRemote(ctx context.Context, remote string) [][]setting {
	server, err := url.Parse(r.access.Server)
	if err != nil || server.Host == "" {
		return [][]setting{nil}
	}
	var direct []setting
	header := "http." + r.access.Server + "/.extraheader"
	// A second header beside one that the checkout kept would be refused.
	if kept, _ := r.Run(ctx, "config", "--get", header); kept == "" && r.access.Token != "" {
		direct = []setting{{header, "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+r.access.Token))}}
	}
	// A job seldom has an SSH key. actions/checkout gets a submodule with an
	// SSH address over HTTPS, and may leave no setting behind that says so.
	address, _ := r.Run(ctx, "config", "--get", "remote."+remote+".url")
	for _, prefix := range []string{"git@" + server.Hostname() + ":", "ssh://git@" + server.Hostname() + "/"} {
		if strings.HasPrefix(address, prefix) {
			return [][]setting{append(slices.Clone(direct), setting{"url." + r.access.Server + "/.insteadOf", prefix}), direct}
		}
	}
	return [][]setting{direct}
}

// asEnviron returns the variables that add settings to those in the
// environment. Unlike arguments, other users cannot read them.
func asEnviron(settings []setting) []string {
	if len(settings) == 0 {
		return nil
	}
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	env := []string{fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+len(settings))}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n+i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n+i, s.value))
	}
	return env
}
