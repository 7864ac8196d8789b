package web

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/diffgate/diffgate/internal/cache"
)

// fillingBudget is how many bytes of entries may be received at a time.
const fillingBudget = 2 * cache.MaxEntry

// cacheName returns the entry that a request names. As in Bazel's protocol, one
// under ac/ is named by a key's hash, and one under cas/ by its own.
func (s *server) cacheName(r *request) (string, error) {
	kind, hash := r.PathValue("kind"), r.PathValue("hash")
	switch {
	case s.CacheSize == 0:
		return "", refuse(http.StatusNotImplemented, "this service keeps no cache (--cache-size)")
	case kind != "ac" && kind != "cas" || len(hash) != 2*sha256.Size || strings.Trim(hash, "0123456789abcdef") != "":
		return "", refuse(http.StatusBadRequest, "an entry's address ends in ac/HASH or cas/HASH, with a SHA-256 hash in hexadecimal")
	}
	return kind + "/" + hash, nil
}

func (s *server) getCached(w http.ResponseWriter, r *request) error {
	name, err := s.cacheName(r)
	if err != nil {
		return err
	}
	entry, err := s.Store.Cached(r.Context(), r.repo, name)
	if err != nil {
		return missing(err, "the cache has no such entry")
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(entry.Value)))
	_, _ = w.Write(entry.Value) // a client that has left cannot be told
	_ = http.NewResponseController(w).Flush()
	if err := s.Store.NoteUse(r.Context(), r.repo, entry); err != nil && r.Context().Err() == nil {
		s.Log.Warn("a cache entry's use was not noted", "error", err)
	}
	return nil
}

func (s *server) putCached(w http.ResponseWriter, r *request) error {
	name, err := s.cacheName(r)
	if err != nil {
		return err
	}
	largest := min(cache.MaxEntry, s.CacheSize/2)
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "an entry may have %d KiB (--cache-size)", largest>>10)
	if r.ContentLength > largest {
		return tooLarge
	}
	size := r.ContentLength
	if size < 0 {
		size = largest
	}
	if err := s.filling.Acquire(r.Context(), size); err != nil {
		return err
	}
	defer s.filling.Release(size)
	value, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largest))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge
	} else if err != nil {
		return refuse(http.StatusBadRequest, "the body is cut short: %v", err)
	}
	if hash, isContent := strings.CutPrefix(name, "cas/"); isContent {
		if sum := sha256.Sum256(value); hex.EncodeToString(sum[:]) != hash {
			return refuse(http.StatusBadRequest, "the body does not have the hash in its address")
		}
	}
	return s.Store.PutCached(r.Context(), r.repo, name, value, s.CacheSize)
}
