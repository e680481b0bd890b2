package store

import (
	"cmp"
	"database/sql"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/internal/callid"
)

// scanSummary reads callColumns.
func scanSummary(rows *sql.Rows) (c Summary, _ error) {
	var failed, warned, tags sql.RawBytes
	u := &c.Usage
	err := rows.Scan(&c.ID, &c.Intent, &c.Revision, &c.Caller, &c.Model, (*string)(&c.Ending), &c.Attempts, &c.ModelCalls, &c.FromCache,
		&u.InputTokens, &u.OutputTokens, &u.CachedTokens, &u.CacheWriteTokens, &u.ReasoningTokens, &c.CostUSD, &c.ElapsedMS, &failed, &warned, &tags)
	c.Time, _ = callid.Time(c.ID)
	c.Outcome = c.Ending.Outcome()
	return c, cmp.Or(err, decode(failed, &c.FailedChecks), decode(warned, &c.WarnedChecks), decode(tags, &c.Tags))
}

// decode leaves the target as it is for a column that is null.
func decode(column []byte, target any) error {
	if len(column) == 0 {
		return nil
	}
	return jsonv2.Unmarshal(column, target)
}
