package replay

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/provider"
)

type result = engine.Result[json.RawMessage]

// difference is how one call would end today.
type difference struct {
	kind    Kind
	outcome engine.Outcome
	reply   string
	value   json.RawMessage
	issues  []engine.Issue // found today or, if relaxed, at the time
	relaxed bool
}

// compare returns nil if a call would end today as it did.
func compare(ctx context.Context, entry *calllog.Entry, replayer loop.Replayer) *difference {
	then := &entry.Result
	now := replayer.Replay(ctx, entry.Call(), &then.Report)
	found := &difference{kind: OtherOutcome, outcome: now.Outcome, reply: now.RawOutput, value: answerOf(&now), issues: now.Issues}
	if last := len(now.Attempts) - 1; last >= 0 {
		found.reply, found.issues = then.Attempts[last].RawOutput, now.Attempts[last].Issues
		if now.Outcome == engine.Passed || now.Outcome == engine.Review && !then.Success {
			found.issues, found.relaxed = then.Attempts[last].Issues, true
		}
	}
	switch {
	case now.Outcome != then.Outcome:
	case now.Outcome == engine.Failed:
		return nil
	case len(now.Attempts) < len(then.Attempts):
		found.kind = EarlierReply
	case sameJSON(found.value, answerOf(then)):
		return nil
	default:
		found.kind, found.issues, found.relaxed = OtherValue, nil, false
	}
	return found
}

// isWhole is false for a refusal and for a reply that was cut off.
func isWhole(attempt engine.Attempt) bool { return attempt.Stop == provider.Complete }

func answerOf(r *result) json.RawMessage {
	if r.Held != nil {
		return *r.Held
	}
	return r.Value
}

func sameJSON(a, b json.RawMessage) bool { return bytes.Equal(a, b) || valueOf(a).Equal(valueOf(b)) }

func valueOf(raw json.RawMessage) jsonval.Value {
	value, _ := jsonval.Parse(string(raw)) // the engine has already accepted it; what is absent is null
	return value
}
