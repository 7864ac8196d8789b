package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup writes a copy of a SQLite database to a new file, while others use it.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.reader.dialect != (sqliteDialect{}) {
		return errors.New("a PostgreSQL database is backed up with its own tools: use pg_dump")
	}
	return copyDatabase(ctx, s.writers, path)
}

// Restore makes the database of a folder that has none from a backup.
func Restore(ctx context.Context, backup, dir string) error {
	if _, err := os.Stat(backup); err != nil {
		return err
	}
	db, err := connect(backup, "mode=ro", 1)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := checkBackup(ctx, db); err != nil {
		return fmt.Errorf("%s cannot be restored: %w", backup, err)
	}
	// A log that an earlier database left would be replayed into this one.
	path := filepath.Join(dir, fileName)
	if err := errors.Join(mustNotExist(path+"-wal"), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	return copyDatabase(ctx, db, path)
}

func checkBackup(ctx context.Context, db *sql.DB) error {
	version, err := schemaVersion(ctx, querier{db, sqliteDialect{}}, len(builtInMigrations()))
	if err != nil {
		return err
	}
	if version == 0 {
		return errors.New("it is no backup of diffgate-server")
	}
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("it is damaged: %s", verdict)
}

// copyDatabase makes a file that is whole or not there.
func copyDatabase(ctx context.Context, db *sql.DB, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := mustNotExist(path); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = db.ExecContext(ctx, `VACUUM INTO ?`, partial.Name())
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

func mustNotExist(path string) error {
	_, err := os.Lstat(path)
	switch {
	case err == nil:
		return fmt.Errorf("%s exists and is not overwritten: move it away or choose another place", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}
