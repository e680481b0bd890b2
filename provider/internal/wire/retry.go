package wire

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/intentd/intentd/provider"
)

const (
	maxTries     = 3
	firstBackoff = 500 * time.Millisecond
)

// failure is one request that gave no reply.
type failure struct {
	err   provider.Error
	retry bool
	// complaint is what the service said, if it said anything.
	complaint *complaint
	// hinted tells a wish for no pause from no wish at all.
	hinted bool
}

func transient(message string) *failure {
	return &failure{err: provider.Error{Fault: provider.Unavailable, Message: message}, retry: true}
}

func final(fault provider.Fault, message string) *failure {
	return &failure{err: provider.Error{Fault: fault, Message: message}}
}

// heed takes in what the response's headers say about trying again.
func (f *failure) heed(response *http.Response) {
	f.err.Status = response.StatusCode
	switch response.Header.Get("X-Should-Retry") {
	case "true":
		f.retry = f.err.Fault != provider.OutOfQuota && response.StatusCode/100 != 3
	case "false":
		f.retry = false
	}
	after := response.Header.Get("Retry-After")
	if f.hint(response.Header.Get("Retry-After-Ms"), time.Millisecond) || f.hint(after, time.Second) {
		return
	}
	if date, err := http.ParseTime(after); err == nil && time.Until(date) > 0 {
		f.err.RetryAfter, f.hinted = time.Until(date), true
	}
}

// hint sets the wait to a number of units, and reports whether it was one.
func (f *failure) hint(number string, unit time.Duration) bool {
	const longest = 365 * 24 * time.Hour // keeps the product from overflowing
	n, err := strconv.ParseFloat(number, 64)
	if err == nil && n >= 0 {
		f.err.RetryAfter, f.hinted = time.Duration(min(n*float64(unit), float64(longest))), true
		return true
	}
	return false
}

// pause waits until the next try is due, or returns the error to give up with.
func (f *failure) pause(ctx context.Context, tries int, hasFallback bool) error {
	if err := ctx.Err(); err != nil && f.err.Fault != provider.Busy {
		return err
	}
	if !f.retry || hasFallback && f.err.RetryAfter > firstBackoff || tries == maxTries {
		if tries > 1 {
			f.err.Message += fmt.Sprintf(" (tried %d times)", tries)
		}
		return &f.err
	}

	// Jitter keeps calls that failed together from returning together.
	backoff := firstBackoff << (tries - 1)
	wait := backoff - rand.N(backoff/4)
	if f.hinted {
		wait = f.err.RetryAfter + rand.N(f.err.RetryAfter/10+1)
	}
	deadline, limited := ctx.Deadline()
	if f.err.RetryAfter > provider.MaxPause || limited && wait >= time.Until(deadline) {
		if f.err.RetryAfter > 0 {
			f.err.Message += fmt.Sprintf(" (it asks for a pause of %s, longer than this call can wait)", f.err.RetryAfter.Round(time.Millisecond))
		}
		return &f.err
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		f.err.Cause = ctx.Err()
		return &f.err // why the call was still waiting
	}
}
