package service

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/diffgate/diffgate/report/internal/webtest"
	"github.com/diffgate/diffgate/report/service/internal/pgtest"
)

// uploadThroughKills has uploaders send to two instances on one database by
// turns, while one instance is killed after each few uploads. It checks that
// each acknowledged upload is stored once and whole, and returns their number.
func uploadThroughKills(t testing.TB, uploaders, kills int) int {
	database := pgtest.New(t)
	token := newToken(t, database)
	start := func() *process { return serve(t, database, token, "--upload-rate", "0") }
	steady := start()
	var (
		victim       atomic.Pointer[process]
		commits      atomic.Int32
		acknowledged = make(chan string)
		running      sync.WaitGroup
	)
	victim.Store(start())
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for range uploaders {
		running.Go(func() {
			for ctx.Err() == nil {
				n, result := int(commits.Add(1)), webtest.Sample()
				result.Head.Commit, result.Base.Commit, result.Complete = webtest.Commit(n), webtest.Commit(n-1), true
				// An upload that a kill cuts off is sent again to the other, as a balancer would.
				status, id := []*process{steady, victim.Load()}[n%2].post(result)
				if status == 0 {
					status, id = steady.post(result)
				}
				if status != http.StatusCreated && status != http.StatusOK {
					t.Errorf("upload %d: status %d", n, status)
				}
				acknowledged <- id
			}
		})
	}
	go func() {
		running.Wait()
		close(acknowledged)
	}()
	var ids []string
	for id := range acknowledged {
		if ids = append(ids, id); len(ids)%uploaders != 0 || ctx.Err() != nil {
			continue
		}
		time.Sleep(time.Duration(len(ids)%7) * time.Millisecond) // so that kills fall at different moments
		must(0, victim.Load().Process.Kill())
		if kills--; kills == 0 {
			stop()
		} else {
			victim.Store(start())
		}
	}
	stored := steady.runs()
	if len(stored) != len(ids) || len(ids) != int(commits.Load()) {
		t.Errorf("%d uploads, %d acknowledged, %d stored", commits.Load(), len(ids), len(stored))
	}
	for _, id := range ids {
		if got, want := steady.storedFindings(id), len(webtest.Sample().Findings); got != want {
			t.Errorf("run %s has %d of its %d findings", id, got, want)
		}
	}
	return len(ids)
}

func TestInstancesShareADatabase(t *testing.T) { uploadThroughKills(t, 6, 3) }

// releasedDatabase returns a folder with the database in testdata, which the
// first release wrote, and the answers that it gave from it.
func releasedDatabase(t *testing.T) (data string, answers map[string]string) {
	data, answers = t.TempDir(), map[string]string{}
	db := must(sql.Open("sqlite", filepath.Join(data, "diffgate.db")))
	must(db.Exec(string(must(os.ReadFile("testdata/released.sql")))))
	must(0, db.Close())
	for line := range strings.Lines(string(must(os.ReadFile("testdata/released.txt")))) {
		path, answer, _ := strings.Cut(line, " ")
		answers[path] = answer
	}
	return data, answers
}

func TestReleasedDatabaseOpensAndIsCopiedWhole(t *testing.T) {
	const token = "dgt_TOKENOFTHETESTDATABASE" // its hash is in released.sql
	data, answers := releasedDatabase(t)
	database, original := pgtest.New(t), must(os.ReadFile(filepath.Join(data, "diffgate.db")))
	command(t, "copy", "--data", data, "--database", database)
	if string(must(os.ReadFile(filepath.Join(data, "diffgate.db")))) != string(original) {
		t.Error("the copy changed the original")
	}
	var stderr strings.Builder
	if Main(t.Context(), []string{"copy", "--data", data, "--database", database}, &stderr, &stderr) != 2 || !strings.Contains(stderr.String(), "nothing is overwritten") {
		t.Errorf("a second copy: %s", &stderr)
	}
	for _, place := range []string{data, database} {
		p := serve(t, place, token, "--public-url", "https://gate.example.com")
		for path, want := range answers {
			if _, got := p.get(ringAPI + path); !includes(decode(got), decode(want)) {
				t.Errorf("%s from %s:\n got %swant %s", path, place, got, want)
			}
		}
		// New rows take numbers that the old ones have not.
		p.token = newToken(t, place)
		must(p.upload(t.Context(), 7, webtest.Sample()))
		expectWhole(t, p, []string{must(p.upload(t.Context(), 0, webtest.Sample())).ID})
	}
}

func decode(text string) (value any) {
	must(0, json.Unmarshal([]byte(text), &value))
	return value
}

// includes reports whether some JSON says all that other does, in objects that may have more fields.
func includes(value, other any) bool {
	switch other := other.(type) {
	case map[string]any:
		object, _ := value.(map[string]any)
		for name := range other {
			if !includes(object[name], other[name]) {
				return false
			}
		}
		return true
	case []any:
		list, _ := value.([]any)
		return slices.EqualFunc(list, other, includes)
	}
	return value == other
}
