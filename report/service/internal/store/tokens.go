package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Scope is what a token allows. Each includes reading.
type Scope string

// The scopes.
const (
	Read   Scope = "read"
	Write  Scope = "write"  // uploads
	Cache  Scope = "cache"  // fills the shared cache
	Triage Scope = "triage" // decides about findings
	Delete Scope = "delete" // deletes runs and branches
)

// SessionLifetime is how long a browser stays signed in.
const SessionLifetime = 30 * 24 * time.Hour

// A Token is all that is known of a token, which is not its secret.
type Token struct {
	ID      int64
	Repo    string
	Scope   Scope
	Note    string
	Created time.Time
	repo    int64
}

const selectTokens = `SELECT t.id, r.name, t.scope, t.note, t.created_at, t.repo FROM tokens t JOIN repos r ON r.id = t.repo `

func (t *Token) fields() []any {
	return []any{&t.ID, &t.Repo, &t.Scope, &t.Note, seconds{&t.Created}, &t.repo}
}

// Grants are the tokens that a request holds.
type Grants []Token

// Allow reports whether one of the tokens gives a scope in a repository.
func (g Grants) Allow(repo string, scope Scope) bool { return g.For(repo, scope) != nil }

// For returns the token that gives a scope in a repository, or nil.
func (g Grants) For(repo string, scope Scope) *Token {
	for i, t := range g {
		if strings.EqualFold(t.Repo, repo) && (t.Scope == scope || scope == Read) {
			return &g[i]
		}
	}
	return nil
}

// Holder names whoever has the token, for a log.
func (t *Token) Holder() string {
	if t.Note == "" {
		return fmt.Sprintf("token %d", t.ID)
	}
	return fmt.Sprintf("%s (token %d)", t.Note, t.ID)
}

// digest is what is stored of a secret. Secrets are long and random, so a
// slow hash would add nothing.
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// CreateToken returns the secret of a new token.
func (s *Store) CreateToken(ctx context.Context, repo string, scope Scope, note string) (string, error) {
	if !repoName.MatchString(repo) {
		return "", fmt.Errorf("the repository %q is not of the form OWNER/NAME, in letters, digits and . _ - ~", repo)
	}
	if !slices.Contains([]Scope{Read, Write, Cache, Triage, Delete}, scope) {
		return "", fmt.Errorf("the scope %q is not read or write, nor cache, triage or delete", scope)
	}
	secret := "dgt_" + rand.Text()
	return secret, s.write(ctx, noLock, func(tx *tx) error {
		if err := tx.exec(ctx, `INSERT INTO repos (name) VALUES (?) ON CONFLICT DO NOTHING`, repo); err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO tokens (repo, scope, hash, note, created_at) VALUES ((SELECT id FROM repos WHERE lower(name) = ?), ?, ?, ?, ?)`,
			foldCase(repo), scope, digest(secret), note, s.now().Unix())
	})
}

// Tokens lists the tokens of a repository, or of all if repo is empty.
func (s *Store) Tokens(ctx context.Context, repo string) ([]Token, error) {
	return all[Token](ctx, s.reader, selectTokens+`WHERE ?1 = '' OR lower(r.name) = ?1 ORDER BY t.id`, foldCase(repo))
}

// RevokeToken ends a token and what browsers hold through it.
func (s *Store) RevokeToken(ctx context.Context, id int64) error {
	n, err := s.change(ctx, `DELETE FROM tokens WHERE id = ?`, id)
	if err == nil && n == 0 {
		return ErrNotFound
	}
	return err
}

// TokenGrants returns the token with a secret, or none.
func (s *Store) TokenGrants(ctx context.Context, secret string) (Grants, error) {
	return all[Token](ctx, s.reader, selectTokens+`WHERE t.hash = ?`, digest(secret))
}

// SessionGrants returns the tokens of a session. Those meant for jobs only read.
func (s *Store) SessionGrants(ctx context.Context, session string) (Grants, error) {
	grants, err := all[Token](ctx, s.reader, selectTokens+`JOIN sessions s ON s.token = t.id WHERE s.hash = ? AND s.expires_at > ?`,
		digest(session), s.now().Unix())
	for i, t := range grants {
		if t.Scope == Write || t.Scope == Cache {
			grants[i].Scope = Read
		}
	}
	return grants, err
}

// SignIn returns a new session that holds a token, and takes over those of
// the browser's former session, which may be empty.
func (s *Store) SignIn(ctx context.Context, token Token, former string) (string, error) {
	session := rand.Text()
	return session, s.write(ctx, noLock, func(tx *tx) error {
		if err := tx.exec(ctx, `UPDATE sessions SET hash = ? WHERE hash = ?`, digest(session), digest(former)); err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO sessions VALUES (?, ?, ?) ON CONFLICT (hash, token) DO UPDATE SET expires_at = excluded.expires_at`,
			digest(session), token.ID, s.now().Add(SessionLifetime).Unix())
	})
}

// SignOut ends a session.
func (s *Store) SignOut(ctx context.Context, session string) error {
	_, err := s.change(ctx, `DELETE FROM sessions WHERE hash = ?`, digest(session))
	return err
}
