package replay

import (
	"fmt"
	"time"

	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/loop"
)

// AsTest returns a logged call as an item for its intent's `tests:`.
func AsTest(entry calllog.Entry, find Finder) ([]byte, error) {
	_, offset := entry.Time.Zone()
	revision, err := find(entry.Result.Intent, offset)
	if err != nil {
		return nil, err
	} else if revision == nil {
		return nil, fmt.Errorf("the call on line %d is to `%s`, and there is no such intent now", entry.Line, entry.Result.Intent)
	}
	withAnswers(&entry, loop.Of(revision).Pipeline)
	return revision.FormatTest("the call of "+entry.Time.Format(time.DateTime), entry.Call(), entry.Result)
}
