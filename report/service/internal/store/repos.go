package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A Repo is a repository. Its first token makes it.
type Repo struct {
	ID         int64      `json:"-"`
	Name       string     `json:"name"`
	Visibility Visibility `json:"visibility"`
	URL        string     `json:"web_url,omitempty"` // from the last result of a branch that had one

	// DefaultBranch is the one that was set, else main or master, else the
	// first with a backlog, else the first.
	DefaultBranch string `json:"default_branch,omitempty"`
}

// A Visibility says what can be read without a token.
type Visibility string

// The visibilities.
const (
	Private   Visibility = "private"
	BadgeOnly Visibility = "badge"
	Public    Visibility = "public"
)

const selectRepos = `SELECT id, name, visibility, url, coalesce(nullif(default_branch, ''), (
	SELECT b.name FROM branches b WHERE b.repo = repos.id
	ORDER BY b.name IN ('main', 'master') DESC, EXISTS (SELECT 1 FROM commits WHERE branch = b.id AND backlog IS NOT NULL) DESC, b.id
	LIMIT 1), '') FROM repos `

func (r *Repo) fields() []any { return []any{&r.ID, &r.Name, &r.Visibility, &r.URL, &r.DefaultBranch} }

var repoName = regexp.MustCompile(`^\.?[\w~-][\w.~-]{0,99}/\.?[\w~-][\w.~-]{0,99}$`)

// foldCase is lower() of SQL, which knows only ASCII.
func foldCase(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, text)
}

// Repo returns the repository with a name, in any case.
func (s *Store) Repo(ctx context.Context, name string) (*Repo, error) {
	return one[Repo](ctx, s.reader, selectRepos+`WHERE lower(name) = ?`, foldCase(name))
}

// Repos lists the public repositories and those granted, by name.
func (s *Store) Repos(ctx context.Context, grants Grants, page Page) (List[Repo], error) {
	granted := []int64{}
	for _, token := range grants {
		granted = append(granted, token.repo)
	}
	return paged[Repo](ctx, s.reader, page, nil,
		selectRepos+`WHERE visibility = 'public' OR id = ANY(?) ORDER BY lower(name)`, granted)
}

// AllRepos lists every repository, by name.
func (s *Store) AllRepos(ctx context.Context) ([]Repo, error) {
	return all[Repo](ctx, s.reader, selectRepos+`ORDER BY lower(name)`)
}

// SetRepo changes a repository's settings, except those given as empty.
func (s *Store) SetRepo(ctx context.Context, name string, visibility Visibility, defaultBranch string) error {
	if visibility != "" && visibility != Private && visibility != BadgeOnly && visibility != Public {
		return fmt.Errorf("the visibility %q is not private, badge or public", visibility)
	}
	repo, err := s.Repo(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return fmt.Errorf("there is no repository %q: its first token makes it", name)
	} else if err != nil {
		return err
	}
	_, err = s.change(ctx, `UPDATE repos SET visibility = coalesce(nullif(?, ''), visibility),
		default_branch = coalesce(nullif(?, ''), default_branch) WHERE id = ?`, visibility, defaultBranch, repo.ID)
	return err
}

// A Branch is a branch with runs outside pull requests.
type Branch struct {
	ID   int64  `json:"-"`
	Name string `json:"name"`
}

func (b *Branch) fields() []any { return []any{&b.ID, &b.Name} }

// Branch returns a repository's branch.
func (s *Store) Branch(ctx context.Context, repo *Repo, name string) (*Branch, error) {
	return one[Branch](ctx, s.reader, `SELECT id, name FROM branches WHERE repo = ? AND name = ?`, repo.ID, name)
}

// Branches lists a repository's branches, the one with the latest commit first.
func (s *Store) Branches(ctx context.Context, repo *Repo, page Page) (List[Branch], error) {
	return paged[Branch](ctx, s.reader, page, nil, `SELECT id, name FROM branches WHERE repo = ?
		ORDER BY coalesce((SELECT position FROM commits WHERE branch = branches.id AND dropped = 0 ORDER BY position DESC LIMIT 1), 0) DESC, name`, repo.ID)
}
