package batch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
)

// identity is all that decides what the rows of an output say.
type identity struct {
	Input  string `json:"input"`  // its digest
	Header string `json:"header"` // of the output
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
		"the intent":   job.Revision.Name(),
		"its revision": job.Revision.ID(),
		"the model":    strings.Join(models, ", then "),
		decimalKey:     string(job.Cells.Decimal),
		datesKey:       string(job.Cells.Dates),
	}
	if !in.facts.IsNull() {
		digest := sha256.Sum256(in.facts.AppendJSON(nil))
		settings[factsKey] = hex.EncodeToString(digest[:6])
	}
	if job.Cells.Century != 0 {
		settings[centuryKey] = strconv.Itoa(job.Cells.Century)
	}
	if job.Cells.Zone != nil {
		settings[zoneKey] = job.Cells.Zone.String()
	}
	maps.Copy(settings, job.Settings)
	maps.DeleteFunc(settings, func(_ Setting, value string) bool { return value == "" })
	digest, err := in.Digest()
	return identity{digest, l.header(), settings}, err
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
