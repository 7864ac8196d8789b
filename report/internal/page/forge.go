package page

import (
	"net/url"
	"strconv"
	"strings"
)

// A Forge makes links into a repository's web site. Its methods return ""
// where no safe and true link can be made, as the zero Forge's always do.
type Forge struct {
	home                     string
	blob, line, commit, pull string // the parts of addresses that differ among forges
}

// NewForge returns the forge at a repository's web address.
func NewForge(repository string) Forge {
	u := webURL(repository)
	if u == nil {
		return Forge{}
	}
	home := u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), ".git")
	switch host := strings.ToLower(u.Host); {
	case strings.Contains(host, "gitlab"):
		return Forge{home, "/-/blob/", "#L", "/-/commit/", "/-/merge_requests/"}
	case strings.Contains(host, "bitbucket"):
		return Forge{home, "/src/", "#lines-", "/commits/", "/pull-requests/"}
	case strings.Contains(host, "codeberg"), strings.Contains(host, "gitea"), strings.Contains(host, "forgejo"):
		return Forge{home, "/src/commit/", "#L", "/commit/", "/pulls/"}
	}
	return Forge{home, "/blob/", "#L", "/commit/", "/pull/"}
}

// Line returns the address of a line, or of the file if line is 0.
func (f Forge) Line(commit, path string, line int) string {
	if f.home == "" || !isHex(commit) {
		return ""
	}
	names := strings.Split(path, "/")
	for i, name := range names {
		if name == ".." {
			return ""
		}
		names[i] = url.PathEscape(name)
	}
	address := f.home + f.blob + commit + "/" + strings.Join(names, "/")
	if line > 0 {
		address += f.line + strconv.Itoa(line)
	}
	return address
}

// Commit returns the address of a commit.
func (f Forge) Commit(commit string) string {
	if f.home == "" || !isHex(commit) {
		return ""
	}
	return f.home + f.commit + commit
}

// PullRequest returns the address of a pull request.
func (f Forge) PullRequest(number int) string {
	if f.home == "" {
		return ""
	}
	return f.home + f.pull + strconv.Itoa(number)
}

// webURL parses an http or https address, without its user and password.
func webURL(address string) *url.URL {
	const longest = 500 // a page repeats it for every finding
	u, err := url.Parse(address)
	if err != nil || len(address) > longest || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	u.User = nil
	return u
}

func isHex(s string) bool {
	return s != "" && len(s) <= 64 && strings.Trim(s, "0123456789abcdef") == ""
}
