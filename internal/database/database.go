// Package database opens SQLite and PostgreSQL so that one set of queries,
// with parameters written as $1, runs on both.
package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/lazy"
)

// DB is an open database.
type DB struct {
	// Writer has one connection on SQLite, which takes one writer at a time,
	// so code in a transaction must not use it. On PostgreSQL it is Reader.
	Writer, Reader *sql.DB
	Postgres       bool
	// Name is the file's path, or the server's address without its secrets.
	Name string
}

// Of returns the database inside a *store.Store.
func Of(store hidden.Holder[*DB]) *DB { return hidden.Get(store) }

// IsServer reports whether a location is meant to name a server, and not a file.
func IsServer(location string) bool {
	return strings.Contains(location, "://") || serverSlip().MatchString(location)
}

// serverSlip matches a URL that lacks a slash or its scheme, and psql's other form. As the
// name of a file, each would give a store that no replica shares, with any password in the log.
var serverSlip = lazy.Regexp(`^(?i:postgres(ql)?:|(host|dbname|user|port|password)=|[^/\\:]+:[^/\\]*@)`)

var errBadURL = errors.New("the URL cannot be used. Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, " +
	"with signs such as @, / and # in the password as %40, %2F and %23, and check any settings after `?`")

// Open takes a postgres:// URL, or the path of a file, which it creates for its owner alone.
func Open(location string) (*DB, error) {
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case !IsServer(location):
		return openSQLite(location)
	case !isURL:
		return nil, errBadURL
	case scheme == "postgres", scheme == "postgresql":
		return openPostgres(location)
	default:
		return nil, fmt.Errorf("%s:// is not a kind of store. Give the path of a file, or a postgres:// URL", scheme)
	}
}

func openPostgres(location string) (*DB, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil { // its text may quote part of a password
		return nil, errBadURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	const connections = 16
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(time.Minute)
	return &DB{Writer: pool, Reader: pool, Postgres: true, Name: fmt.Sprintf("postgres://%s:%d/%s", config.Host, config.Port, config.Database)}, nil
}

func openSQLite(location string) (*DB, error) {
	path, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	// SQLite gives its other files the mode of this one. One that exists is not
	// opened, since closing it would drop the locks that this process has on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_busy_timeout=5000"}
	db := &DB{Name: path}
	if db.Reader, err = sql.Open("sqlite", source.String()+"&_query_only=1"); err != nil {
		return nil, err
	}
	db.Reader.SetMaxOpenConns(8)
	db.Reader.SetMaxIdleConns(8)
	if db.Writer, err = sql.Open("sqlite", source.String()+"&_txlock=immediate&_journal_mode=WAL&_synchronous=FULL&_pragma=secure_delete(1)"); err != nil {
		return nil, err
	}
	db.Writer.SetMaxOpenConns(1)
	return db, nil
}

// Close closes every connection.
func (db *DB) Close() error { return errors.Join(db.Reader.Close(), db.Writer.Close()) }

// Write commits what change does, or none of it.
func (db *DB) Write(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := db.Writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit, or for a reason that is already known
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Each runs a query, and has scan read each of its rows.
func (db *DB) Each(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := db.Reader.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
