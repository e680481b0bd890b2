package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

// Migrate applies the scripts, named as 1_calls.sql is, that the database has not had.
// They are written for SQLite, with the types TEXT, BIGINT, DOUBLE PRECISION, BOOLEAN and BLOB.
func (db *DB) Migrate(ctx context.Context, scripts fs.FS) error {
	dialect, adapt := goose.DialectSQLite3, strings.NewReplacer()
	if db.Postgres {
		dialect, adapt = goose.DialectPostgres, strings.NewReplacer(" WITHOUT ROWID", "", " BLOB", " BYTEA", " TEXT", ` TEXT COLLATE "C"`)
	}
	names, err := fs.Glob(scripts, "*/*.sql")
	if err != nil {
		return err
	}
	var migrations []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return err
		}
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			script, err := fs.ReadFile(scripts, name)
			if err == nil {
				_, err = tx.ExecContext(ctx, adapt.Replace(string(script)))
			}
			return err
		}}, nil))
	}
	migrator, err := goose.NewProvider(dialect, db.Writer, nil,
		goose.WithGoMigrations(migrations...), goose.WithTableName("intentd_migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	return db.Alone(ctx, func() error {
		if err := db.Writer.PingContext(ctx); err != nil {
			return err
		}
		has, knows, err := migrator.GetVersions(ctx)
		if err != nil {
			return err
		} else if has > knows {
			return fmt.Errorf("a newer intentd has used it: its version is %d, and this program knows up to %d. Upgrade this program, or name another store", has, knows)
		}
		_, err = migrator.Up(ctx)
		return err
	})
}

// Alone runs a change of the schema while no other process runs one.
func (db *DB) Alone(ctx context.Context, change func() error) error {
	if !db.Postgres {
		lock := flock.New(db.Name + "-lock")
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			return err
		}
		defer lock.Close()
		return change()
	}
	return db.Write(ctx, func(tx *sql.Tx) error {
		var hasSchema bool
		const lock = `SELECT current_schema() IS NOT NULL FROM pg_advisory_xact_lock(hashtext('intentd ' || coalesce(current_schema(), '')))`
		if err := tx.QueryRowContext(ctx, lock).Scan(&hasSchema); err != nil {
			return err
		} else if !hasSchema {
			return errors.New("its `search_path` names no schema that this user may use. Check the spelling, or make the schema with CREATE SCHEMA")
		}
		return change()
	})
}
