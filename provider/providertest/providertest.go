// Package providertest checks that a provider for an HTTP service keeps the
// contract that the engine relies on. It uses no network and does not sleep.
//
// The suite needs to know how the service spells each outcome. It reads that
// from files which each hold one HTTP response: a status line, any headers,
// an empty line and the body.
//
//	answer.http         a complete reply with the text "forty-two", 12 tokens in and 5 out
//	cut-off.http        a billed reply that reached the output limit
//	refusal.http        a billed refusal, if the service has a way to say so
//	no-answer.http      status 200 and well-formed, but with no reply in it
//	error-in-200.http   status 200, with a passing fault such as a rate limit in the body
//	rate-limit.http     too many requests, with no hint of how long to wait
//	quota.http          spent credit or quota
//	bad-key.http        a refused key
//	unknown-model.http  a model that does not exist
//	too-long.http       a request that is too long for the model
package providertest

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/transport"
)

// Service is a provider under test, and how its service answers.
type Service struct {
	// New returns a provider that uses the BaseURL, APIKey and HTTPClient of
	// the Config. It runs in a testing/synctest bubble.
	New func(transport.Config) provider.Provider
	// Model is the model to ask for.
	Model string
	// Replies holds the files that the package's documentation lists.
	Replies fs.FS
}

const (
	baseURL    = "https://service.test"
	key        = "key-0123456789abcdefghijklmn"
	answerText = "forty-two"
)

// Run runs each check as a subtest.
func Run(t *testing.T, service Service) {
	checks := []struct {
		name string
		run  func(*trial)
	}{
		{"an answer is read", readsAnswer},
		{"a cut-off or refusal is a billed reply", readsOtherStops},
		{"the whole request is sent", sendsRequest},
		{"a preview shows what is sent", previews},
		{"calls can run at once", runsConcurrently},
		{"a passing fault is retried", retriesPassingFaults},
		{"a lasting fault is not retried", sortsLastingFaults},
		{"Retry-After is heeded", heedsRetryAfter},
		{"the context ends a call", endsWithContext},
		{"a reply's size is limited", limitsSize},
		{"an echoed key is redacted", redactsKey},
		{"a redirect to another host is not followed", staysOnHost},
	}
	for _, check := range checks {
		t.Run(check.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { check.run(&trial{t, service}) })
		})
	}
}

// trial is one check's view of the service.
type trial struct {
	*testing.T
	service Service
}

func (t *trial) load(scenario string) playback.Response {
	return playback.Load(t, t.service.Replies, scenario+".http")
}

func (t *trial) connect(responses ...playback.Response) (provider.Provider, *playback.Service) {
	server := playback.New(responses...)
	return t.service.New(transport.Config{BaseURL: baseURL, APIKey: key, HTTPClient: server.Client()}), server
}

func (t *trial) request() *provider.Request {
	return &provider.Request{
		Model:  t.service.Model,
		System: "the system text",
		Messages: []provider.Message{
			{Role: provider.User, Text: "the first question"},
			{Role: provider.Assistant, Text: "the first reply"},
			{Role: provider.User, Text: "the second question \"}]\n"},
		},
	}
}

// outcome is how one call went.
type outcome struct {
	reply    provider.Reply
	err      error
	requests []playback.Request
}

func (t *trial) call(ctx context.Context, responses ...playback.Response) outcome {
	p, server := t.connect(responses...)
	reply, err := p.Complete(ctx, t.request())
	if err != nil && strings.Contains(err.Error(), key) {
		t.Errorf("the error holds the key: %v", err)
	}
	return outcome{reply, err, server.Requests()}
}

func (t *trial) wantAnswer(scenario string, got outcome) {
	t.Helper()
	if got.err != nil || got.reply.Stop != provider.Complete || got.reply.Text != answerText {
		t.Errorf("%s: got %+v and the error %v, want the complete answer %q", scenario, got.reply, got.err, answerText)
	}
}

func (t *trial) wantFault(scenario string, got outcome, want provider.Fault) {
	t.Helper()
	failed, ok := errors.AsType[*provider.Error](got.err)
	if !ok || failed.Fault != want || failed.Message == "" {
		t.Errorf("%s: got the error %#v, want a *provider.Error with a message and the fault %q", scenario, got.err, want)
	}
}

func (t *trial) wantRequests(scenario string, got outcome, want int) {
	t.Helper()
	if len(got.requests) != want {
		t.Fatalf("%s: %d requests were made, want %d", scenario, len(got.requests), want)
	}
}
