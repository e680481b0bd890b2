package personaldata

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"github.com/intentd/intentd/internal/lazy"
)

// plansFile has libphonenumber's numbering plans, as `go test -update` writes them from
// github.com/nyaruka/phonenumbers. That library is not linked, because it unpacks all
// of its data whenever a program starts, which would make each command a third slower.
//
//go:embed plans.tsv
var plansFile string

// plan is the phone numbers of one region.
type plan struct {
	// trunk is what may be dialled before a number from within the region, such as 0.
	trunk string
	// writesTrunk is whether people there always write it.
	writesTrunk bool
	numbers     func() *regexp.Regexp
}

type planIndex struct {
	byRegion, byCode map[string][]plan
}

var plans = sync.OnceValue(func() planIndex {
	index := planIndex{map[string][]plan{}, map[string][]plan{}}
	codes := map[string]string{}
	for line := range strings.Lines(plansFile) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		columns := strings.Split(strings.TrimSpace(line), "\t")
		region, code, trunk, pattern := columns[0], columns[1], columns[2], columns[4]
		numbers := lazy.Regexp(`^(?:` + pattern + `)$`)
		codes[region], index.byCode[code] = code, append(index.byCode[code], plan{trunk, columns[3] == "true", numbers})
	}
	for region, code := range codes { // regions that share a code dial each other as their own
		index.byRegion[region] = index.byCode[code]
	}
	return index
})
