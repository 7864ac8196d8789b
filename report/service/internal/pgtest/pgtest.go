// Package pgtest gives tests a real PostgreSQL: a cluster of their own in a
// temporary folder, which listens only on a socket there.
package pgtest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/diffgate/diffgate/internal/test/testkit"
)

var (
	dir       string
	server    *exec.Cmd
	start     = sync.OnceValue(startCluster)
	databases atomic.Int32
)

// Main runs a package's tests, and ends the cluster if they started it.
func Main(m *testing.M) int {
	defer func() {
		if server != nil {
			_ = server.Process.Signal(os.Interrupt) // a fast shutdown; it may have ended
			_ = server.Wait()
		}
		if dir != "" {
			_ = os.RemoveAll(dir)
		}
	}()
	return m.Run()
}

// Both runs a test on each database. Its address is empty for SQLite, and
// otherwise that of an empty database.
func Both(t *testing.T, test func(t *testing.T, address string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, New(t)) })
}

// New returns the address of an empty database.
func New(t testing.TB) string {
	t.Helper()
	if programs() == "" {
		testkit.Missing(t, "PostgreSQL")
	}
	name := fmt.Sprint("test", databases.Add(1))
	err := start()
	if err == nil {
		err = execute("CREATE DATABASE " + name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return address(name)
}

func address(database string) string {
	return "postgres://diffgate@/" + database + "?host=" + url.QueryEscape(dir)
}

func execute(statement string) error {
	ctx := context.Background()
	connection, err := pgx.Connect(ctx, address("postgres"))
	if err != nil {
		return err
	}
	defer connection.Close(ctx)
	_, err = connection.Exec(ctx, statement)
	return err
}

// programs returns the folder of the server's programs, which Debian keeps off the PATH.
func programs() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		return ""
	}
	path, _ := filepath.EvalSymlinks(found[len(found)-1])
	return filepath.Dir(path)
}

func startCluster() (err error) {
	// A socket's path must be short, and the server's user must be able to reach it.
	if dir, err = os.MkdirTemp("/tmp", "diffgate-pg-"); err != nil {
		return err
	}
	data := filepath.Join(dir, "data")
	initdb := exec.Command(filepath.Join(programs(), "initdb"), "--no-sync", "--auth=trust", "--username=diffgate", "--encoding=UTF8", "--locale=C", data)
	postgres := exec.Command(filepath.Join(programs(), "postgres"), "-D", data, "-k", dir, "-c", "listen_addresses=")
	if err := prepare(dir, initdb, postgres); err != nil {
		return err
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, output)
	}
	if err := postgres.Start(); err != nil {
		return err
	}
	server = postgres
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err := execute("SELECT 1"); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
