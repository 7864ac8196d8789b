package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Scope is what a token allows. Who may write may also read.
type Scope string

// The scopes.
const (
	Read  Scope = "read"
	Write Scope = "write"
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
func (g Grants) Allow(repo string, scope Scope) bool {
	return slices.ContainsFunc(g, func(t Token) bool {
		return strings.EqualFold(t.Repo, repo) && (t.Scope == scope || t.Scope == Write)
	})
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
	if scope != Read && scope != Write {
		return "", fmt.Errorf("the scope %q is not read or write", scope)
	}
	secret := "dgt_" + rand.Text()
	return secret, s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT INTO repos (name) VALUES (?) ON CONFLICT DO NOTHING`, repo); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO tokens (repo, scope, hash, note, created_at) SELECT id, ?, ?, ?, ? FROM repos WHERE name = ?`,
			scope, digest(secret), note, s.now().Unix(), repo)
		return err
	})
}

// Tokens lists the tokens of a repository, or of all if repo is empty.
func (s *Store) Tokens(ctx context.Context, repo string) ([]Token, error) {
	return all[Token](ctx, s.reader, selectTokens+`WHERE ?1 = '' OR r.name = ?1 ORDER BY t.id`, repo)
}

// RevokeToken ends a token and what browsers hold through it.
func (s *Store) RevokeToken(ctx context.Context, id int64) error {
	result, err := s.writer.ExecContext(ctx, `DELETE FROM tokens WHERE id = ?`, id)
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); err != nil || n > 0 {
		return err
	}
	return ErrNotFound
}

// TokenGrants returns the token with a secret, or none.
func (s *Store) TokenGrants(ctx context.Context, secret string) (Grants, error) {
	return all[Token](ctx, s.reader, selectTokens+`WHERE t.hash = ?`, digest(secret))
}

// SessionGrants returns the tokens of a session, cut down to reading.
func (s *Store) SessionGrants(ctx context.Context, session string) (Grants, error) {
	grants, err := all[Token](ctx, s.reader, selectTokens+`JOIN sessions s ON s.token = t.id WHERE s.hash = ? AND s.expires_at > ?`,
		digest(session), s.now().Unix())
	for i := range grants {
		grants[i].Scope = Read
	}
	return grants, err
}

// SignIn returns a new session that holds a token, and takes over those of
// the browser's former session, which may be empty.
func (s *Store) SignIn(ctx context.Context, token Token, former string) (string, error) {
	session := rand.Text()
	return session, s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`UPDATE sessions SET hash = ? WHERE hash = ?`, digest(session), digest(former)); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)`, digest(session), token.ID, s.now().Add(SessionLifetime).Unix())
		return err
	})
}

// SignOut ends a session.
func (s *Store) SignOut(ctx context.Context, session string) error {
	_, err := s.writer.ExecContext(ctx, `DELETE FROM sessions WHERE hash = ?`, digest(session))
	return err
}
