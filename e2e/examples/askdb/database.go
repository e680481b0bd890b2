package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	maxRows       = 100
	maxValueBytes = 1 << 20
	maxTableBytes = 4 << 20
	maxQueryTime  = 5 * time.Second
)

// database is a SQLite file that is only ever opened read-only. Each use has
// its own connection, since a validator may run concurrently with itself.
type database struct {
	path      string
	queryTime time.Duration
}

type table struct {
	Columns []string
	Rows    [][]string
	More    bool // rows were left out
}

// complaint is a fault of the statement, not of the database. It arises before
// any row is read, so it is safe to show to a model.
type complaint string

func (c complaint) Error() string { return string(c) }

const (
	notAQuery       complaint = "Only reading is allowed. Write a SELECT statement."
	secondStatement complaint = "Write one statement, with nothing after it."
	hasParameters   complaint = "Write values into the statement, in place of its parameters."
)

// schema returns the statements that made the tables and views.
func (d database) schema(ctx context.Context) (string, error) {
	t, err := d.query(ctx, `SELECT coalesce(group_concat(sql || ';', char(10)), '') FROM sqlite_schema
		WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'`)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", d.path, err)
	}
	return t.Rows[0][0], nil
}

// vet has SQLite compile the statement, and runs nothing.
func (d database) vet(ctx context.Context, sql string) error {
	return d.prepare(ctx, sql, func(*sqlite3.Stmt) error { return nil })
}

// query vets the statement and returns its first rows.
func (d database) query(ctx context.Context, sql string) (table, error) {
	limited, cancel := context.WithTimeout(ctx, d.queryTime)
	defer cancel()

	var t table
	err := d.prepare(limited, sql, t.fill)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the query was stopped after %v", d.queryTime)
	}
	return t, err
}

// prepare is the only way to the database: use gets a single query or is not called.
func (d database) prepare(ctx context.Context, sql string, use func(*sqlite3.Stmt) error) (err error) {
	defer func() { // the driver panics when a connection has used up its 256 MB
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the query was stopped: %v", cause)
		}
	}()
	conn, err := sqlite3.OpenFlags(d.path, sqlite3.OPEN_READONLY)
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.SetInterrupt(ctx)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	if err := errors.Join(conn.BusyTimeout(d.queryTime), conn.SetAuthorizer(onlyReading)); err != nil {
		return err
	}

	stmt, rest, err := conn.Prepare(sql)
	switch {
	case errors.Is(err, sqlite3.AUTH):
		return notAQuery
	case errors.Is(err, sqlite3.ERROR), errors.Is(err, sqlite3.TOOBIG):
		return complaint(fmt.Sprintf("The database refused the statement (%v). Correct it.", err))
	case err != nil:
		return err
	}
	defer stmt.Close()
	switch {
	case stmt == nil, !stmt.ReadOnly(), stmt.ColumnCount() == 0: // VACUUM asks no authorizer
		return notAQuery
	case stmt.BindCount() > 0: // they would all be NULL, and the rows quietly wrong
		return hasParameters
	case !isBlank(conn, rest):
		return secondStatement
	}
	return use(stmt)
}

// onlyReading is asked while a statement compiles. A read-only connection is
// not enough: it still allows ATTACH, and some PRAGMAs act as they are compiled.
func onlyReading(action sqlite3.AuthorizerActionCode, name, _, _, _ string) sqlite3.AuthorizerReturnCode {
	if strings.HasPrefix(strings.ToLower(name), "pragma_") { // a PRAGMA as a table, which would be denied only once it runs
		return sqlite3.AUTH_DENY
	}
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	default:
		return sqlite3.AUTH_DENY
	}
}

// isBlank reports whether sql is only comments and space. SQLite reads no further than a NUL.
func isBlank(conn *sqlite3.Conn, sql string) bool {
	stmt, _, err := conn.Prepare(sql)
	if err != nil {
		return false
	}
	defer stmt.Close()
	return stmt == nil && !strings.Contains(sql, "\x00")
}

func (t *table) fill(stmt *sqlite3.Stmt) error {
	for i := range stmt.ColumnCount() {
		t.Columns = append(t.Columns, stmt.ColumnName(i))
	}
	for size := 0; stmt.Step(); {
		if len(t.Rows) == maxRows || size > maxTableBytes {
			t.More = true
			break
		}
		row := make([]string, len(t.Columns))
		for i := range row {
			row[i] = "NULL"
			if stmt.ColumnType(i) != sqlite3.NULL {
				row[i] = stmt.ColumnText(i)
			}
			size += len(row[i])
		}
		t.Rows = append(t.Rows, row)
	}
	return stmt.Err()
}
