// Package storetest gives tests empty databases.
package storetest

import (
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/database"
)

// Each runs a test on SQLite and on PostgreSQL, with the location of an empty store.
func Each(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns the path for a new store.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "store.db") }

// Postgres returns the URL of a new schema on the server that
// INTENTD_POSTGRES_URL names. Without one it skips the test.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("INTENTD_POSTGRES_URL")
	if server == "" {
		t.Skip("INTENTD_POSTGRES_URL is not set")
	}
	location, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { Exec(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	query := location.Query()
	query.Set("search_path", schema)
	location.RawQuery = query.Encode()
	return location.String()
}

// Exec runs a statement on a connection of its own.
func Exec(t testing.TB, location, statement string, args ...any) {
	t.Helper()
	db, err := database.Open(location)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Writer.Exec(statement, args...); err != nil {
		t.Fatal(err)
	}
}
