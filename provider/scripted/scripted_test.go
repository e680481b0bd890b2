package scripted_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/scripted"
)

func request(judge bool) *provider.Request {
	return &provider.Request{Judge: judge, Messages: []provider.Message{{Role: provider.User, Text: "Well?"}}}
}

func TestRepliesPlayInOrder(t *testing.T) {
	p := scripted.New(scripted.Answer(`{"a":1}`), scripted.Verdict(), scripted.Verdict(`Not "a".`),
		scripted.Text("hm"), scripted.CutOff("{"), scripted.Refusal("no"), scripted.Error("down"))
	for i, want := range []provider.Reply{
		{Stop: provider.Complete, Text: `{"a":1}`},
		{Stop: provider.Complete, Text: `{"passes":true,"problems":[]}`},
		{Stop: provider.Complete, Text: `{"passes":false,"problems":["Not \"a\"."]}`},
		{Stop: provider.Complete, Text: "hm"},
		{Stop: provider.CutOff, Text: "{"},
		{Stop: provider.Refused, Detail: "no"},
	} {
		got, err := p.Complete(t.Context(), request(i > 0))
		if err != nil || got.Stop != want.Stop || got.Text != want.Text || got.Detail != want.Detail ||
			got.Model != "scripted" || got.Usage.InputTokens == 0 || got.Usage.OutputTokens == 0 {
			t.Errorf("reply %d is %+v with the error %v, want %+v", i+1, got, err, want)
		}
	}
	_, err := p.Complete(t.Context(), request(false))
	if failed, ok := errors.AsType[*provider.Error](err); !ok || failed.Fault != provider.Unavailable || failed.Message != "down" {
		t.Errorf("the last reply is %#v", err)
	}
	if err := p.Err(); err != nil {
		t.Error(err)
	}
}

func TestErrSaysHowTheCallsMissedTheScript(t *testing.T) {
	for want, judged := range map[string][]bool{
		"the script has 2 replies, of which 1 went unused":                                   {false},
		"model call 1 asked for the judge's verdict, but reply 1 of the script is an answer": {true},
		"model call 2 asked for an answer, but reply 2 of the script is the judge's verdict": {false, false},
		"model call 3 asked for an answer, but the script has only 2 replies":                {false, true, false, true},
	} {
		p := scripted.New(scripted.Answer("1"), scripted.Verdict())
		for _, judge := range judged {
			_, _ = p.Complete(t.Context(), request(judge))
		}
		if got := fmt.Sprint(p.Err()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRequestsAreCopies(t *testing.T) {
	p, req := scripted.New(scripted.Text("hm")), request(false)
	if _, err := p.Complete(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	req.Messages[0].Text = "changed"
	if got := p.Requests(); len(got) != 1 || got[0].Messages[0].Text != "Well?" {
		t.Errorf("got %+v", got)
	}
}

func TestEndedContextUsesNoReply(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := scripted.New(scripted.Text("hm"))
	if _, err := p.Complete(ctx, request(false)); !errors.Is(err, context.Canceled) || p.Err() == nil {
		t.Errorf("got the errors %v and %v", err, p.Err())
	}
}
