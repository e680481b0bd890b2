package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/loop"
)

// identity is all that decides what the rows of an output say.
type identity struct {
	Input  string `json:"input"`  // its digest
	Header string `json:"header"` // of the output
	// Settings holds the rest, by the words that a message uses for each.
	Settings map[string]string `json:"settings"`
}

func identify(job *Job, in *input, l layout) (identity, error) {
	models, err := loop.Of(job.Revision).Models()
	if err != nil {
		return identity{}, err
	}
	settings := map[string]string{
		"the intent":   job.Revision.Name(),
		"its revision": job.Revision.ID(),
		"the model":    strings.Join(models, ", then "),
		"--decimal":    string(job.Cells.Decimal),
		"--dates":      string(job.Cells.Dates),
	}
	if !job.Context.IsNull() {
		digest := sha256.Sum256(job.Context.AppendJSON(nil))
		settings["--context"] = hex.EncodeToString(digest[:6])
	}
	if job.Cells.Century != 0 {
		settings["--century"] = strconv.Itoa(job.Cells.Century)
	}
	if job.Cells.Zone != nil {
		settings["--timezone"] = job.Cells.Zone.String()
	}
	maps.Copy(settings, job.Settings)
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	digest, err := in.Digest()
	return identity{digest, l.header(), settings}, err
}

// changesTo says in words how the settings differ.
func (old identity) changesTo(now identity) (changes []string) {
	shown := func(value string) string {
		if value == "" {
			return "not set"
		}
		return value
	}
	all := make(map[string]string)
	maps.Copy(all, old.Settings)
	maps.Copy(all, now.Settings)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if was, is := old.Settings[name], now.Settings[name]; was != is {
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", name, shown(was), shown(is)))
		}
	}
	return changes
}
