package store

import (
	"context"
	"database/sql"
	"encoding/json"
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

// Create opens the SQLite database in a folder, and makes both if need be.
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

// Open opens the SQLite database in a folder and brings its schema up to date.
func Open(dir string) (*Store, error) {
	path, err := existingFile(dir)
	if err != nil {
		return nil, err
	}
	// One connection, so that writers queue instead of polling a lock.
	writer, err := connect(path, "_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=journal_size_limit(67108864)&_txlock=immediate", 1)
	if err != nil {
		return nil, err
	}
	reader, err := connect(path, "_pragma=query_only(1)&_pragma=cache_size(-8192)", 4)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	s, err := newStore(context.Background(), sqliteDialect{}, reader, writer)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func existingFile(dir string) (string, error) {
	path := filepath.Join(dir, fileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s holds no database: check --data", dir)
	}
	return path, nil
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

type sqliteDialect struct{}

func (sqliteDialect) query(query string) string {
	return strings.ReplaceAll(query, "= ANY(?)", "IN (SELECT value FROM json_each(?))")
}

func (sqliteDialect) list(values any) any {
	encoded, _ := json.Marshal(values) // numbers or strings
	return string(encoded)
}

func (sqliteDialect) schema(script string) string { return script }

// lock has nothing to do, since each transaction holds the whole database.
func (sqliteDialect) lock(context.Context, *tx, int64) error { return nil }

func (sqliteDialect) version(ctx context.Context, db querier) (version int, err error) {
	err = db.row(ctx, `PRAGMA user_version`).Scan(&version)
	return version, err
}

func (sqliteDialect) setVersion(ctx context.Context, tx *tx, version int) error {
	return tx.exec(ctx, fmt.Sprintf(`PRAGMA user_version = %d`, version))
}

func (sqliteDialect) insertAll(ctx context.Context, tx *tx, table string, columns []string, next func() ([]any, error)) error {
	statement, err := tx.transaction.PrepareContext(ctx,
		fmt.Sprintf(`INSERT INTO %s (%s) VALUES (?%s)`, table, strings.Join(columns, ", "), strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return err
	}
	defer statement.Close()
	for {
		values, err := next()
		if values == nil || err != nil {
			return err
		}
		if _, err := statement.Exec(values...); err != nil {
			return err
		}
	}
}
