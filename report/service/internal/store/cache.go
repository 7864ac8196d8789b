package store

import (
	"context"
	"time"
)

const (
	// entryOverhead is what an entry counts besides its value, so that empty
	// ones cannot pile up without bound.
	entryOverhead = 256

	// useInterval is the precision of an entry's last use. A finer one would
	// make each read a write.
	useInterval = 24 * time.Hour
)

// A CacheEntry is a value in a repository's shared cache.
type CacheEntry struct {
	Value []byte
	name  string
	size  int64
	used  time.Time
}

func (e *CacheEntry) fields() []any { return []any{&e.name, &e.size, seconds{&e.used}, &e.Value} }

// Cached returns an entry.
func (s *Store) Cached(ctx context.Context, repo *Repo, name string) (*CacheEntry, error) {
	return one[CacheEntry](ctx, s.reader, `SELECT name, size, used_at, value FROM cache_entries WHERE repo = ? AND name = ?`, repo.ID, name)
}

// NoteUse keeps an entry from being among the first to go.
func (s *Store) NoteUse(ctx context.Context, repo *Repo, entry *CacheEntry) error {
	if s.now().Sub(entry.used) < useInterval {
		return nil
	}
	_, err := s.change(ctx, `UPDATE cache_entries SET used_at = ? WHERE repo = ? AND name = ?`, s.now().Unix(), repo.ID, entry.name)
	return err
}

// PutCached stores an entry, and deletes the least recently used others that
// take the repository's cache past a limit in bytes.
func (s *Store) PutCached(ctx context.Context, repo *Repo, name string, value []byte, limit int64) error {
	size := int64(len(value)) + entryOverhead
	return s.write(ctx, -repo.ID, func(tx *tx) error {
		var total int64
		err := tx.row(ctx, `SELECT coalesce((SELECT size FROM cache_sizes WHERE repo = ?1), 0)
			- coalesce((SELECT size FROM cache_entries WHERE repo = ?1 AND name = ?2), 0)`, repo.ID, name).Scan(&total)
		if err != nil {
			return err
		}
		if total, err = evict(ctx, tx, repo, name, total+size, limit); err != nil {
			return err
		}
		err = tx.exec(ctx, `INSERT INTO cache_entries VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (repo, name) DO UPDATE SET size = excluded.size, used_at = excluded.used_at, value = excluded.value`,
			repo.ID, name, size, s.now().Unix(), append([]byte{}, value...))
		if err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO cache_sizes VALUES (?, ?) ON CONFLICT (repo) DO UPDATE SET size = excluded.size`, repo.ID, total)
	})
}

// evict returns the total that is left.
func evict(ctx context.Context, tx *tx, repo *Repo, spared string, total, limit int64) (int64, error) {
	for total > limit {
		oldest, err := all[CacheEntry](ctx, tx.querier,
			`SELECT name, size, used_at, NULL FROM cache_entries WHERE repo = ? AND name != ? ORDER BY used_at LIMIT 100`, repo.ID, spared)
		if len(oldest) == 0 {
			return total, err
		}
		var names []string
		for i := 0; i < len(oldest) && total > limit; i++ {
			names, total = append(names, oldest[i].name), total-oldest[i].size
		}
		if err := tx.exec(ctx, `DELETE FROM cache_entries WHERE repo = ? AND name = ANY(?)`, repo.ID, names); err != nil {
			return total, err
		}
	}
	return total, nil
}

// ClearCache empties a repository's shared cache.
func (s *Store) ClearCache(ctx context.Context, repo *Repo) error {
	return s.write(ctx, -repo.ID, func(tx *tx) error {
		if err := tx.exec(ctx, `DELETE FROM cache_entries WHERE repo = ?`, repo.ID); err != nil {
			return err
		}
		return tx.exec(ctx, `DELETE FROM cache_sizes WHERE repo = ?`, repo.ID)
	})
}
