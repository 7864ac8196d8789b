// Package store keeps the service's data in one SQLite database.
//
// A run is stored twice over: whole, as compressed JSON from which its report
// is rendered, and as rows from which lists and charts are read. One
// transaction writes both, and is on the disk before an upload is acknowledged.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

const fileName = "diffgate.db"

// ErrNotFound says that what was asked for does not exist.
var ErrNotFound = errors.New("not found")

// A Store is an open database. Several processes may have it open at once.
type Store struct {
	reader *sql.DB
	writer *sql.DB // one connection, so that writers queue instead of polling a lock
	now    func() time.Time
}

// Create opens the database in a folder, and makes both if need be.
func Create(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Results hold source code. SQLite gives its other files this one's mode.
	file, err := os.OpenFile(filepath.Join(dir, fileName), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return Open(dir)
}

// Open opens the database in a folder and brings its schema up to date.
func Open(dir string) (*Store, error) {
	path := filepath.Join(dir, fileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no database: check --data", dir)
	}
	writer, err := connect(path, "_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=journal_size_limit(67108864)&_txlock=immediate", 1)
	if err != nil {
		return nil, err
	}
	s := &Store{writer: writer, now: time.Now}
	if err = s.migrate(builtInMigrations()); err == nil {
		s.reader, err = connect(path, "_pragma=query_only(1)&_pragma=cache_size(-8192)", 4)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), writer.Close())
	}
	return s, nil
}

func connect(path, options string, connections int) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "_pragma=busy_timeout(30000)&" + options,
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	// Of two processes that start on a new file, one is refused without a wait.
	for range 100 {
		err = db.Ping()
		if failure, ok := errors.AsType[*sqlite.Error](err); !ok || failure.Code() != sqlitelib.SQLITE_BUSY {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// Check reports whether the database answers.
func (s *Store) Check(ctx context.Context) error {
	return s.reader.QueryRowContext(ctx, `SELECT count(*) FROM repos`).Scan(new(int))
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

func (s *Store) migrate(scripts []string) error {
	return s.write(context.Background(), func(tx *sql.Tx) error {
		version, err := schemaVersion(tx, len(scripts))
		if err != nil {
			return err
		}
		for ; version < len(scripts); version++ {
			if _, err := tx.Exec(fmt.Sprintf("%s;\nPRAGMA user_version = %d", scripts[version], version+1)); err != nil {
				return fmt.Errorf("migration %d: %w", version+1, err)
			}
		}
		return nil
	})
}

func schemaVersion(db querier, newest int) (version int, err error) {
	err = db.QueryRowContext(context.Background(), `PRAGMA user_version`).Scan(&version)
	if version > newest {
		err = fmt.Errorf("the schema has version %d and this release knows up to %d: upgrade diffgate-server", version, newest)
	}
	return version, err
}

// write runs f in a transaction.
func (s *Store) write(ctx context.Context, f func(*sql.Tx) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := f(tx); err != nil {
		_ = tx.Rollback() // the first error says more
		return err
	}
	return tx.Commit()
}
