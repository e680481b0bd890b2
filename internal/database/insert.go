package database

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// Insert runs a statement for rows of equal length, which take the place of its %s.
func (db *DB) Insert(ctx context.Context, tx *sql.Tx, statement string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	if db.Postgres { // a round trip costs more than a row
		for some := range slices.Chunk(rows, 250) {
			if _, err := tx.ExecContext(ctx, fmt.Sprintf(statement, numbered(some)), slices.Concat(some...)...); err != nil {
				return err
			}
		}
		return nil
	}
	prepared, err := tx.PrepareContext(ctx, fmt.Sprintf(statement, "(?"+strings.Repeat(",?", len(rows[0])-1)+")"))
	if err != nil {
		return err
	}
	defer prepared.Close()
	for _, row := range rows {
		// The transaction has the lock, and ends with ctx. Watching ctx for each row would cost more than the row.
		if _, err := prepared.ExecContext(context.Background(), row...); err != nil {
			return err
		}
	}
	return nil
}

// numbered returns "($1,$2),($3,$4)" for two rows of two.
func numbered(rows [][]any) string {
	var text []byte
	for i := range len(rows) * len(rows[0]) {
		separator := ","
		if i%len(rows[0]) == 0 {
			separator = "),("
		}
		text = fmt.Appendf(text, "%s$%d", separator, i+1)
	}
	return string(text[len("),"):]) + ")"
}
