package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// A Page selects a part of a list.
type Page struct {
	Cursor int64 // 0, or the Next of the part before
	Limit  int
}

// A List is a part of a list.
type List[T any] struct {
	Items []T   // never nil
	Next  int64 // the cursor of the next part; 0 after the last
}

// below returns the cursor of a list whose keys fall.
func (p Page) below() int64 {
	if p.Cursor == 0 {
		return math.MaxInt64
	}
	return p.Cursor
}

// A row lists its fields in the order of its query's columns.
type row[T any] interface {
	*T
	fields() []any
}

func all[T any, R row[T]](ctx context.Context, db querier, query string, args ...any) ([]T, error) {
	rows, err := db.rows(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	items := []T{}
	for rows.Next() {
		var item T
		if err := rows.Scan(R(&item).fields()...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

func one[T any, R row[T]](ctx context.Context, db querier, query string, args ...any) (*T, error) {
	var item T
	err := db.row(ctx, query, args...).Scan(R(&item).fields()...)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return &item, nil
}

// paged runs a query that starts after the page's cursor, which is the key of
// an item. With a nil key, the cursor is an offset, which paged applies.
func paged[T any, R row[T]](ctx context.Context, db querier, page Page, key func(*T) int64, query string, args ...any) (List[T], error) {
	query += fmt.Sprintf(" LIMIT %d", page.Limit+1)
	if key == nil {
		query += fmt.Sprintf(" OFFSET %d", page.Cursor)
		key = func(*T) int64 { return page.Cursor + int64(page.Limit) }
	}
	items, err := all[T, R](ctx, db, query, args...)
	if len(items) <= page.Limit {
		return List[T]{Items: items}, err
	}
	return List[T]{items[:page.Limit], key(&items[page.Limit-1])}, err
}

// asJSON is a column of JSON. It scans into a pointer.
type asJSON struct{ value any }

func (j asJSON) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.value)
	return string(encoded), err
}

func (j asJSON) Scan(value any) error {
	text, _ := value.(string) // anything else is no JSON
	return json.Unmarshal([]byte(text), j.value)
}

// words is a column of names between spaces.
type words []string

func (w words) Value() (driver.Value, error) { return strings.Join(w, " "), nil }

func (w *words) Scan(value any) error {
	text, _ := value.(string)
	if *w = nil; text != "" {
		*w = strings.Fields(text)
	}
	return nil
}

// seconds scans a column of seconds since 1970 into a time.
type seconds struct{ *time.Time }

func (s seconds) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	*s.Time = time.Unix(n, 0).UTC()
	return nil
}
