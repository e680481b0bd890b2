package since_test

import (
	"testing"
	"time"

	"github.com/intentd/intentd/internal/since"
)

func TestParse(t *testing.T) {
	now := time.Date(2027, 3, 15, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"": "0001-01-01 00:00:00", "7d": "2027-03-08 12:00:00", "2w": "2027-03-01 12:00:00", "1h30m": "2027-03-15 10:30:00", "86400s": "2027-03-14 12:00:00",
		"2027-03-01": "2027-03-01 00:00:00", "2027-03-01T08:00:00+02:00": "2027-03-01 06:00:00",
		"7": "", "-1h": "", "d": "", "last week": "", "01/03/2027": "", "99999999999w": "",
	} {
		if got, err := since.Parse(text, now); (err != nil) != (want == "") || err == nil && got.UTC().Format(time.DateTime) != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}
