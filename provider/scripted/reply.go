package scripted

import (
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// Reply scripts one model call.
type Reply struct {
	fits  callKind
	reply provider.Reply
	err   *provider.Error
}

// callKind is what a model call asks for, as it is called in messages.
type callKind string

const (
	either  callKind = ""
	answer  callKind = "an answer"
	verdict callKind = "the judge's verdict"
)

// Answer is a complete answer. It does not fit a judge's call.
func Answer(json string) Reply {
	return Reply{fits: answer, reply: provider.Reply{Text: json, Stop: provider.Complete}}
}

// Text is a complete reply of any text, for an answer or a judge alike.
func Text(text string) Reply {
	return Reply{reply: provider.Reply{Text: text, Stop: provider.Complete}}
}

// Refusal is a model that declines, for that reason.
func Refusal(reason string) Reply {
	return Reply{reply: provider.Reply{Detail: reason, Stop: provider.Refused}}
}

// CutOff is a reply that reached the output limit after text.
func CutOff(text string) Reply {
	return Reply{reply: provider.Reply{Text: text, Stop: provider.CutOff}}
}

// Error is a service that is unavailable.
func Error(message string) Reply {
	return Reply{err: &provider.Error{Fault: provider.Unavailable, Message: message}}
}

// Verdict is a judge's reply. With no problems it passes the answer.
func Verdict(problems ...string) Reply {
	listed := make([]jsonval.Value, len(problems))
	for i, problem := range problems {
		listed[i] = jsonval.NewString(problem)
	}
	text := jsonval.NewObject(
		jsonval.Member{Name: "passes", Value: jsonval.NewBool(len(problems) == 0)},
		jsonval.Member{Name: "problems", Value: jsonval.NewArray(listed...)},
	).String()
	return Reply{fits: verdict, reply: provider.Reply{Text: text, Stop: provider.Complete}}
}

func (r Reply) play(req *provider.Request) (provider.Reply, error) {
	if r.err != nil {
		err := *r.err
		return provider.Reply{}, &err
	}
	sent := len(req.System)
	for _, message := range req.Messages {
		sent += len(message.Text)
	}
	reply := r.reply
	if req.Watcher != nil {
		for word := range strings.SplitAfterSeq(reply.Text, " ") {
			req.Watcher.Append(word)
		}
	}
	reply.Model = Model
	reply.Usage = provider.Usage{InputTokens: tokens(sent), OutputTokens: tokens(len(reply.Text))}
	return reply, nil
}

// tokens makes up a count that is never zero and grows as a real one would.
func tokens(bytes int) int { return 1 + bytes/4 }
