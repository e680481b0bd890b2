package batch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
)

// identity is all that decides what the rows of an output say.
type identity struct {
	Input  string `json:"input"`  // its digest
	Header string `json:"header"` // of the output
	// Keyed says that each row has its Key and Answer, so that it outlasts an edit of the input.
	Keyed bool `json:"keyed,omitzero"`
	// Settings holds the rest. Its keys are in users' journals, so none may ever be reworded.
	Settings map[Setting]string `json:"settings"`
}

// The keys under which a journal has the settings that are fields of a Job.
const (
	factsKey   = "--context"
	decimalKey = "--decimal"
	datesKey   = "--dates"
	centuryKey = "--century"
	zoneKey    = "--timezone"
)

var settingAt = map[Setting]Setting{
	factsKey: SettingFacts, decimalKey: SettingDecimal, datesKey: SettingDates, centuryKey: SettingCentury, zoneKey: SettingZone,
}

func identify(job *Job, in *input, l layout) (identity, error) {
	models, err := loop.Of(job.Revision).Models()
	if err != nil {
		return identity{}, err
	}
	settings := map[Setting]string{
		"the intent":                job.Revision.Name(),
		"its revision":              job.Revision.ID(),
		"the version of its tables": loop.Of(job.Revision).TablesRevision,
		"the model":                 strings.Join(models, ", then "),
		decimalKey:                  string(job.Cells.Decimal),
		datesKey:                    string(job.Cells.Dates),
	}
	if !in.files[0].facts.IsNull() {
		digest := sha256.Sum256(in.files[0].facts.AppendJSON(nil))
		settings[factsKey] = hex.EncodeToString(digest[:6])
	}
	if job.Cells.Century != 0 {
		settings[centuryKey] = strconv.Itoa(job.Cells.Century)
	}
	if job.Cells.Zone != nil {
		settings[zoneKey] = job.Cells.Zone.String()
	}
	if job.Labels != nil {
		settings["scoring"] = "on"
	}
	maps.Copy(settings, job.Settings)
	maps.DeleteFunc(settings, func(_ Setting, value string) bool { return value == "" })
	digest, err := in.digest(job.Labels)
	return identity{digest, l.header(), true, settings}, err
}

// digest covers all that decides which cells the rows have, and how they are scored.
func (in *input) digest(labels *Labels) (string, error) {
	var parts []string
	for _, file := range in.files {
		digest, err := file.Digest()
		if err != nil {
			return "", err
		}
		parts = append(parts, digest+file.Sheet)
	}
	if labels != nil {
		parts = append(parts, fmt.Sprintf("%q %q", labels.Columns, labels.Method))
	}
	return strings.Join(parts, " "), nil
}

// fingerprint is the same for values that differ only in the order of their members and the spelling of their numbers.
func fingerprint(value jsonval.Value) string {
	digest := sha256.Sum256(appendCanonical(nil, value))
	return hex.EncodeToString(digest[:10])
}

func appendCanonical(out []byte, value jsonval.Value) []byte {
	switch value.Kind() {
	case jsonval.Number:
		return append(append(out, value.Rat().RatString()...), ',')
	case jsonval.Array, jsonval.Object:
		out = append(out, value.Kind().String()...)
		for _, item := range value.Items() {
			out = appendCanonical(out, item)
		}
		for _, member := range slices.SortedFunc(slices.Values(value.Members()), func(a, b jsonval.Member) int { return strings.Compare(a.Name, b.Name) }) {
			out = appendCanonical(jsonval.AppendString(out, member.Name), member.Value)
		}
		return append(out, ';')
	default:
		return value.AppendJSON(out)
	}
}

// changesTo returns the settings that differ.
func (old identity) changesTo(now identity) (changes []Change) {
	all := make(map[Setting]string)
	maps.Copy(all, old.Settings)
	maps.Copy(all, now.Settings)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if was, is := old.Settings[key], now.Settings[key]; was != is {
			changes = append(changes, Change{cmp.Or(settingAt[key], key), was, is})
		}
	}
	return changes
}

// hasHeader allows for the mark that a complete output may have gained.
func (old identity) hasHeader(header string) bool {
	return old.Header == header || old.Header == sheet.Mark+header
}
