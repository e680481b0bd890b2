package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
)

// Case is a logged call, and today's revision of its intent.
type Case struct {
	entry    calllog.Entry
	Revision *loader.Revision
}

// CaseOf finds the intent of a logged call.
func CaseOf(entry calllog.Entry, find Finder) (*Case, error) {
	_, offset := entry.Time.Zone()
	revision, err := find(entry.Result.Intent, offset)
	if err != nil {
		return nil, err
	} else if revision == nil {
		return nil, fmt.Errorf("the call is to `%s`, and there is no such intent now", entry.Result.Intent)
	}
	withAnswers(&entry, loop.Of(revision).Pipeline)
	return &Case{entry, revision}, nil
}

// Answer returns the model's last answer that could be read, or null.
func (c *Case) Answer() (last jsonval.Value) {
	for _, attempt := range c.entry.Result.Attempts {
		if answer := hidden.Get(attempt.Answer); !answer.IsNull() {
			last = answer
		}
	}
	return last
}

// AsTest returns an item for the intent's `tests:` that expects what happened.
func (c *Case) AsTest() ([]byte, error) { return c.format(c.entry.Result) }

// AsCorrectedTest returns an item for the intent's `tests:` that expects the
// right answer, and passes today. The model's own answer is scripted before
// the right one only if a check sends it back, which repaired reports.
func (c *Case) AsCorrectedTest(ctx context.Context, right jsonval.Value) (test []byte, repaired bool, err error) {
	if loop.Of(c.Revision).Steps != nil {
		return nil, false, errors.New("the answer is put together from steps, so keep the call as it is, and then correct the steps' answers in the test")
	}
	alone := c.play(ctx, right)
	if alone.Outcome == engine.Failed {
		return nil, false, fmt.Errorf("the corrected answer does not pass today's checks: %s", alone.FailureSummary)
	}
	if wrong := c.Answer(); !wrong.IsNull() {
		if both := c.play(ctx, wrong, right); len(both.Attempts) == 2 {
			if test, err := c.format(both); err == nil { // unless the file allows one attempt only
				return test, true, nil
			}
		}
	}
	test, err = c.format(alone)
	return test, false, err
}

func (c *Case) play(ctx context.Context, answers ...jsonval.Value) loop.Result {
	var script engine.Report
	for _, answer := range answers {
		script.Attempts = append(script.Attempts, engine.Attempt{Stop: provider.Complete, Answer: loop.Data(answer)})
	}
	return loop.Of(c.Revision).Replayer().Replay(ctx, c.entry.Call(), &script)
}

func (c *Case) format(result loop.Result) ([]byte, error) {
	name := "the call of " + c.entry.Time.Format(time.DateTime)
	// Tests need different names, and a batch makes many calls in a second.
	for n, plain := 2, name; slices.ContainsFunc(c.Revision.Tests(), func(t loader.Test) bool { return t.Name == name }); n++ {
		name = fmt.Sprintf("%s, number %d", plain, n)
	}
	return c.Revision.FormatTest(name, c.entry.Call(), result)
}
