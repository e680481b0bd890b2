package spec

import (
	"slices"
	"strings"
	"time"
)

// Token is a named caller of the HTTP service.
type Token struct {
	Name string
	// One of these three gives the bearer token. To replace it without a gap,
	// give the old and the new, separated by a comma or a line break.
	Secret     string
	SecretEnv  string // the variable that holds it
	SecretFile string // the file that holds it

	Intents Scope
	May     []Permission // none means MayCall
	Budget  Budget       // the zero value sets no limit
}

// Permission is something that a token may do with its intents.
type Permission string

// The permissions.
const (
	MayCall    Permission = "call"    // run and verify, and read its own calls
	MayReview  Permission = "review"  // read everyone's calls, and decide held answers
	MayOperate Permission = "operate" // stats, revisions, rollback and promote
)

// Scope is a set of intents. Each item is a name, or the start of names
// followed by *, as in orders/*. The nil Scope is every intent.
type Scope []string

// Includes reports whether an intent of that name is in the scope.
func (s Scope) Includes(intent string) bool {
	return s == nil || slices.ContainsFunc(s, func(item string) bool {
		start, open := strings.CutSuffix(item, "*")
		return item == intent || open && strings.HasPrefix(intent, start)
	})
}

// IsAll reports whether the scope includes every intent that there could be.
func (s Scope) IsAll() bool { return s == nil || slices.Contains(s, "*") }

// Budget is what a token's calls may cost in each period.
type Budget struct {
	USD float64
	Per Period
}

// Period is a span of the calendar, in UTC.
type Period string

// The periods.
const (
	Hour  Period = "hour"
	Day   Period = "day"
	Week  Period = "week" // from Monday
	Month Period = "month"
)

// Around returns the bounds of the period that holds t. They are zero for an unknown Period.
func (p Period) Around(t time.Time) (start, end time.Time) {
	t = t.UTC()
	midnight := t.Truncate(24 * time.Hour)
	switch p {
	case Hour:
		start = t.Truncate(time.Hour)
		end = start.Add(time.Hour)
	case Day:
		start, end = midnight, midnight.AddDate(0, 0, 1)
	case Week:
		start = midnight.AddDate(0, 0, -(int(t.Weekday())+6)%7)
		end = start.AddDate(0, 0, 7)
	case Month:
		start = midnight.AddDate(0, 0, 1-t.Day())
		end = start.AddDate(0, 1, 0)
	}
	return start, end
}
