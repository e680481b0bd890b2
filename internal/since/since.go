// Package since reads the start of a span that ends now.
package since

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

var units = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}

// Parse takes a length of time such as 7d, a date in UTC, or a time as in RFC 3339. No text gives the zero time.
func Parse(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if count, err := strconv.ParseUint(text[:len(text)-1], 10, 13); err == nil && units[text[len(text)-1:]] > 0 {
		return now.Add(-time.Duration(count) * units[text[len(text)-1:]]), nil
	}
	if span, err := time.ParseDuration(text); err == nil && span > 0 {
		return now.Add(-span), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if start, err := time.Parse(layout, text); err == nil {
			return start, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time. Write how far to go back, such as 30m, 12h or 7d, or a date such as %s", text, now.UTC().Format(time.DateOnly))
}
