// Package store keeps the service's data in SQLite or PostgreSQL.
//
// A run is stored twice over: whole, as compressed JSON from which its report
// is rendered, and as rows from which lists and charts are read. One
// transaction writes both, and is on the disk before an upload is acknowledged.
//
// There is one schema and one set of queries, in the SQL that both databases
// speak; a [dialect] bridges the rest. Transactions that change a repository's
// history take its lock first, so that several instances may share a database.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// ErrNotFound says that what was asked for does not exist.
var ErrNotFound = errors.New("not found")

// A Store is an open database. Several processes may have it open at once.
type Store struct {
	reader           querier
	readers, writers *sql.DB
	now              func() time.Time
}

// newStore brings the schema up to date, or closes the database.
func newStore(ctx context.Context, d dialect, readers, writers *sql.DB) (*Store, error) {
	s := &Store{reader: querier{readers, d}, readers: readers, writers: writers, now: time.Now}
	if err := s.migrate(ctx, builtInMigrations()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writers.Close()) }

// Check reports whether the database answers.
func (s *Store) Check(ctx context.Context) error {
	return s.reader.row(ctx, `SELECT count(*) FROM repos`).Scan(new(int))
}

//go:embed migrations/*.sql
var migrationFiles embed.FS

// builtInMigrations returns the scripts that lead from each version of the
// schema to the next. A released script is never edited.
func builtInMigrations() []string {
	var scripts []string
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // built in, and sorted
	for _, name := range names {
		script, _ := migrationFiles.ReadFile(name)
		scripts = append(scripts, string(script))
	}
	return scripts
}

func (s *Store) migrate(ctx context.Context, scripts []string) error {
	return s.write(ctx, schemaLock, func(tx *tx) error {
		version, err := schemaVersion(ctx, tx.querier, len(scripts))
		if err != nil || version == len(scripts) {
			return err
		}
		for ; version < len(scripts); version++ {
			if _, err := tx.transaction.ExecContext(ctx, tx.dialect.schema(scripts[version])); err != nil {
				return fmt.Errorf("migration %d: %w", version+1, err)
			}
		}
		return tx.dialect.setVersion(ctx, tx, version)
	})
}

func schemaVersion(ctx context.Context, db querier, newest int) (int, error) {
	version, err := db.dialect.version(ctx, db)
	if version > newest {
		err = fmt.Errorf("the schema has version %d and this release knows up to %d: upgrade diffgate-server", version, newest)
	}
	return version, err
}

// A lock is what transactions take turns on. That of a repository's history
// and triage is the repository's id, and that of its cache the negative.
const (
	noLock     int64 = 0
	schemaLock int64 = 1 << 40
)

// write runs f in a transaction that holds a lock.
func (s *Store) write(ctx context.Context, lock int64, f func(*tx) error) error {
	connection, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	// A cancelled context would close the connection under the dialect's feet.
	transaction, err := connection.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer func() { _ = transaction.Rollback() }() // after an error, which says more
	t := &tx{querier{transaction, s.reader.dialect}, transaction, connection}
	if lock != noLock {
		if err := t.dialect.lock(ctx, t, lock); err != nil {
			return err
		}
	}
	if err := f(t); err != nil {
		return err
	}
	return transaction.Commit()
}

// change runs one statement, and returns how many rows it changed.
func (s *Store) change(ctx context.Context, query string, args ...any) (int64, error) {
	return querier{s.writers, s.reader.dialect}.count(ctx, query, args...)
}
