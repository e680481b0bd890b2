package parse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/yamlsrc"
)

func (r *reader) rollout(section entry) (rollout intentfile.Rollout) {
	if section.Kind != jsonval.Object {
		if !slices.Contains([]string{"guarded", "immediate"}, section.Value) {
			r.mismatch(section, "`guarded`, `immediate` or a share of calls", "for a share, write `rollout: {start: 10%}`")
		}
		return intentfile.Rollout{Immediate: section.Value == "immediate"}
	}
	for _, e := range r.keys(section, &rolloutKeys) {
		digits, marked := strings.CutSuffix(e.Value, "%")
		if percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); marked && err == nil && percent > 0 && percent <= 100 {
			rollout.Start = percent / 100
		} else {
			r.mismatch(e, "a share above 0% and up to 100%", "write a number and a percent sign, as in `start: 10%`")
		}
	}
	return rollout
}

var (
	keyLine    = lazy.Regexp(`(?m)^([ \t]*)["']?\w+["']?[ \t]*:`)
	switchLine = lazy.Regexp(`(?im)^([ \t]*)\{?["']?disabled["']?[ \t]*:[ \t]*["']?(true|yes|on)\b`)
)

// SwitchedOff reports whether an intent file says `disabled: true`, whatever else is wrong with it.
func SwitchedOff(name string, data []byte) bool {
	file, _ := yamlsrc.Open(name, data, MaxFileBytes)
	if !strings.Contains(strings.ToLower(file.Text), "disabled") {
		return false
	}
	if intent, problems := Intent(name, data); intent != nil && (intent.Disabled || !problems.HasErrors()) {
		return intent.Disabled
	}
	// Only the layout is left to go by. A line that is indented further than the first key may be a test's input.
	first := keyLine().FindStringSubmatch(file.Text)
	return slices.ContainsFunc(switchLine().FindAllStringSubmatch(file.Text, -1), func(line []string) bool {
		return first == nil || len(line[1]) <= len(first[1])
	})
}
