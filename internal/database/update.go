package database

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// UpdateEach changes the rows that have those ids and meet a condition. It passes
// over rows that another transaction is changing, so it cannot deadlock with one.
func UpdateEach[ID any](ctx context.Context, db *DB, table, set, condition string, ids []ID, args ...any) error {
	for some := range slices.Chunk(ids, 1000) {
		all, places := slices.Clone(args), make([]string, len(some))
		for i, id := range some {
			all = append(all, id)
			places[i] = fmt.Sprint("$", len(all))
		}
		chosen := fmt.Sprintf("SELECT id FROM %s WHERE id IN (%s) AND %s", table, strings.Join(places, ","), condition)
		if db.Postgres {
			chosen += " FOR UPDATE SKIP LOCKED"
		}
		if _, err := db.Writer.ExecContext(ctx, fmt.Sprintf("UPDATE %s SET %s WHERE id IN (%s)", table, set, chosen), all...); err != nil {
			return err
		}
	}
	return nil
}
