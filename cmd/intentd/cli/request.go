package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
)

// preview prints the first request of a call: the very bytes where the
// provider can give them, and otherwise its turns.
func (a *app) preview(ctx context.Context, call preparedCall) error {
	request, notStarted := loop.Of(call.revision).Preview(ctx, call.input, call.options...)
	if notStarted != nil {
		return a.reportCall(*notStarted)
	}
	url, body, err := request.Wire()
	if err != nil {
		return err
	}
	switch {
	case a.json && body != nil:
		return a.printJSON(struct {
			URL  string          `json:"url"`
			Body json.RawMessage `json:"body"`
		}{url, body})
	case a.json:
		return a.printJSON(request.Turns())
	case body != nil:
		fmt.Fprintf(a.stdout, "POST %s\n%s\n", url, readable(body))
	default:
		showTurns(a.stdout, request)
	}
	return nil
}

func clockOf(test loader.Test) time.Time {
	if test.Now.IsZero() {
		return intentfile.DefaultNow
	}
	return test.Now
}

func (a *app) requestPrinter(flags *callFlags) []engine.Option {
	if !flags.showRequests {
		return nil
	}
	return []engine.Option{engine.Observe(engine.Observer{OnRequest: func(ctx context.Context, request engine.Request) context.Context {
		purpose := "Request"
		if request.Judge {
			purpose = "Judge request"
		}
		fmt.Fprintln(a.stderr, styleFor(a.stderr).strong(fmt.Sprintf("%s for attempt %d to %s/%s", purpose, request.Attempt, request.Provider, request.Model)))
		showTurns(a.stderr, request)
		fmt.Fprintln(a.stderr)
		return ctx
	}})}
}

func showTurns(w io.Writer, request engine.Request) {
	for _, turn := range request.Turns() {
		fmt.Fprintf(w, "%s\n%s\n", styleFor(w).faint(turn.Role+":"), indented("  ", turn.Text))
	}
}
