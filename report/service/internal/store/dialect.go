package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"
)

// A dialect is what differs between the databases.
//
// Queries are written with ? or ?N for parameters and "= ANY(?)" for a list.
// Schemas are written for SQLite.
type dialect interface {
	query(query string) string
	list(values any) any // the parameter of ANY
	schema(script string) string

	lock(ctx context.Context, tx *tx, lock int64) error
	version(ctx context.Context, db querier) (int, error)
	setVersion(ctx context.Context, tx *tx, version int) error

	// insertAll inserts rows until next returns nil.
	insertAll(ctx context.Context, tx *tx, table string, columns []string, next func() ([]any, error)) error
}

// A querier runs queries in a pool or a transaction.
type querier struct {
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
	dialect dialect
}

func (q querier) rows(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return q.db.QueryContext(ctx, q.dialect.query(query), q.values(args)...)
}

func (q querier) row(ctx context.Context, query string, args ...any) *sql.Row {
	return q.db.QueryRowContext(ctx, q.dialect.query(query), q.values(args)...)
}

// count runs a statement, and returns how many rows it changed.
func (q querier) count(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := q.db.ExecContext(ctx, q.dialect.query(query), q.values(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (q querier) exec(ctx context.Context, query string, args ...any) error {
	_, err := q.count(ctx, query, args...)
	return err
}

// values returns arguments as both databases take them. A truth is a number,
// and PostgreSQL's text holds neither NUL nor broken UTF-8.
func (q querier) values(args []any) []any {
	values := make([]any, len(args))
	for i, arg := range args {
		if plain, err := driver.DefaultParameterConverter.ConvertValue(arg); err == nil {
			arg = plain
		}
		switch value := arg.(type) {
		case []int64, []string:
			values[i] = q.dialect.list(value)
		case string:
			values[i] = strings.ReplaceAll(strings.ToValidUTF8(value, "\uFFFD"), "\x00", "\uFFFD")
		case bool:
			if values[i] = int64(0); value {
				values[i] = int64(1)
			}
		default:
			values[i] = value
		}
	}
	return values
}

// A tx is a transaction that writes.
type tx struct {
	querier
	transaction *sql.Tx
	connection  *sql.Conn
}

// insertAll inserts many rows, in the database's quickest way.
func (t *tx) insertAll(ctx context.Context, table, columns string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	return t.dialect.insertAll(ctx, t, table, strings.Split(columns, ", "), func() (values []any, _ error) {
		if len(rows) > 0 {
			values, rows = t.values(rows[0]), rows[1:]
		}
		return values, nil
	})
}
