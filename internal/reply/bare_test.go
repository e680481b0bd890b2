package reply_test

import (
	"slices"
	"testing"

	"github.com/intentd/intentd/internal/reply"
)

func TestAnAnswerThatLacksOnlyItsQuotes(t *testing.T) {
	const levels, date = `{"enum":["low","very high","1","[x]"]}`, `{"type":"string","format":"date"}`
	for _, c := range []struct{ schema, reply, want string }{
		{levels, "low", "low"},
		{levels, " very high\n", "very high"},
		{levels, "1", "1"},
		{levels, "[x]", "[x]"},
		{levels, "<think>Or very high?</think>low", "low"},
		{levels, "Low", ""},
		{levels, "not low", ""},
		{levels, "low\nvery high", ""},
		{levels, "<think>low", ""},
		{`{"enum":["1",1]}`, "1", ""},
		{`{"enum":["null",null]}`, "null", ""},
		{date, "2027-01-05", "2027-01-05"},
		{date, "2027-01-05 or 2027-01-06", ""},
		{date, "Unknown", ""},
		{`{"type":"string","format":"hostname"}`, "Sorry", ""},
		{`{"type":["string","null"]}`, "Sorry", ""},
	} {
		_, want := compile(t, c.schema)
		value, warnings, _ := reply.Read(c.reply, want)
		got := ""
		if slices.Contains(warnings, "The reply had no quotes around it, and was read as text.") {
			got = value.Text()
		}
		if got != c.want {
			t.Errorf("for %s, %q was read without quotes as %q, want %q", c.schema, c.reply, got, c.want)
		}
	}
}
