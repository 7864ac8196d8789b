package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// tables lists each table after those that it refers to, with the column that
// numbers its rows, if any.
var tables = []struct{ name, serial string }{
	{"repos", "id"}, {"tokens", "id"}, {"sessions", ""}, {"branches", "id"}, {"commits", "id"}, {"runs", "seq"},
	{"results", ""}, {"findings", ""}, {"rule_counts", ""}, {"changes", ""}, {"raised", ""},
	{"decisions", "id"}, {"marks", ""}, {"triage_log", "id"}, {"cache_entries", ""}, {"cache_sizes", ""},
}

// Import copies the SQLite database of a folder into this empty PostgreSQL
// database, whole or not at all, and returns the number of its runs. It reads
// a snapshot, so the original is neither migrated nor otherwise changed.
func (s *Store) Import(ctx context.Context, dir string) (runs int, err error) {
	path, err := existingFile(dir)
	if err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp("", "diffgate-copy-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	if err := Restore(ctx, path, scratch); err != nil {
		return 0, err
	}
	source, err := Open(scratch)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	err = s.write(ctx, schemaLock, func(tx *tx) error {
		var repos int
		if err := tx.row(ctx, `SELECT count(*) FROM repos`).Scan(&repos); err != nil {
			return err
		}
		if repos > 0 {
			return errors.New("the PostgreSQL database has repositories already, and nothing is overwritten: copy into a new one")
		}
		for _, table := range tables {
			if err := copyTable(ctx, source.reader, tx, table.name, table.serial); err != nil {
				return fmt.Errorf("copying %s from %s: %w", table.name, filepath.Clean(dir), err)
			}
		}
		return errors.Join(tx.row(ctx, `SELECT count(*) FROM runs`).Scan(&runs), tx.exec(ctx, `ANALYZE`))
	})
	return runs, err
}

func copyTable(ctx context.Context, source querier, tx *tx, table, serial string) error {
	rows, err := source.rows(ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	err = tx.dialect.insertAll(ctx, tx, table, columns, func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		err := rows.Scan(targets...)
		return tx.values(values), err
	})
	if err != nil || serial == "" {
		return err
	}
	// The numbers of deleted rows, such as a revoked token's, are not used again.
	var last int64
	err = source.row(ctx, `SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = ?), max(`+serial+`), 0) FROM `+table, table).Scan(&last)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `SELECT setval(pg_get_serial_sequence(?, ?), ?, false)`, table, serial, last+1)
}
