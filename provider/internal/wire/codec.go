package wire

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// PDF is the media type of the one kind of file that is no image.
const PDF = "application/pdf"

// OnlyReasoning is the Detail of a reply that has reasoning and no text.
const OnlyReasoning = "the model wrote only reasoning, and no answer"

// Body builds the JSON of a request.
type Body struct {
	JSON     []byte
	Warnings []string
}

// NewBody returns a Body that as a rule has room for all of req.
func NewBody(req *provider.Request) Body {
	const framing = 64
	size := 4*framing + len(req.Model) + len(req.System) + len(req.Schema)
	for _, message := range req.Messages {
		size += framing + len(message.Text)
		for _, file := range message.Files {
			size += 2*framing + len(file.Base64)
		}
	}
	return Body{JSON: make([]byte, 0, size+size/8)} // the eighth is for escapes
}

// Raw appends JSON text.
func (b *Body) Raw(json string) { b.JSON = append(b.JSON, json...) }

// Next appends JSON text that starts a member or item, after a comma if one is due.
func (b *Body) Next(json string) {
	if last := b.JSON[len(b.JSON)-1]; last != '{' && last != '[' {
		b.Raw(",")
	}
	b.Raw(json)
}

// String appends a value after prefix, as in Next.
func (b *Body) String(prefix, value string) {
	b.Next(prefix)
	b.JSON = jsonval.AppendString(b.JSON, value)
}

// Int appends a value after prefix, as in Next.
func (b *Body) Int(prefix string, value int) {
	b.Next(prefix)
	b.JSON = strconv.AppendInt(b.JSON, int64(value), 10)
}

// Float appends a value after prefix, as in Next, unless it is nil.
func (b *Body) Float(prefix string, value *float64) {
	if value != nil {
		b.Next(prefix)
		b.JSON = strconv.AppendFloat(b.JSON, *value, 'f', -1, 64)
	}
}

// Value appends a JSON value after prefix, as in Next.
func (b *Body) Value(prefix string, json []byte) {
	b.Next(prefix)
	b.JSON = append(b.JSON, json...)
}

// LeaveOutSampling warns of each sampling parameter that req sets.
func (b *Body) LeaveOutSampling(req *provider.Request, because string) {
	if req.Params.Temperature != nil {
		b.leaveOut("temperature", because)
	}
	if req.Params.TopP != nil {
		b.leaveOut("top_p", because)
	}
}

// LeaveOutEffort warns that the model does not take req's reasoning effort.
func (b *Body) LeaveOutEffort(req *provider.Request) {
	b.leaveOut("reasoning_effort: "+req.Params.ReasoningEffort, req.Model+" refuses it")
}

func (b *Body) leaveOut(param, because string) {
	b.Warnings = append(b.Warnings, fmt.Sprintf("`%s` was not sent, because %s", param, because))
}

var opening = []provider.Message{{Role: provider.User, Text: "(The conversation begins.)"}}

// Turns groups messages into turns that alternate and start with the user's,
// as many APIs and chat templates demand. With each turn comes the index of
// its first message, or -1 for the opening that is made up where needed.
func Turns(messages []provider.Message) iter.Seq2[int, []provider.Message] {
	return func(yield func(int, []provider.Message) bool) {
		if len(messages) > 0 && messages[0].Role == provider.Assistant && !yield(-1, opening) {
			return
		}
		for start, end := 0, 0; start < len(messages); start = end {
			for end < len(messages) && messages[end].Role == messages[start].Role {
				end++
			}
			if !yield(start, messages[start:end]) {
				return
			}
		}
	}
}

// Part is a piece of a message: text, or else a file.
type Part struct {
	Text string
	File *provider.File
}

// Parts returns a message's files and then its text. Where there are several
// files, each follows its name, so that a model can tell them apart.
func Parts(message provider.Message) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		for i := range message.Files {
			file := &message.Files[i]
			if len(message.Files) > 1 && !yield(Part{Text: "File " + strconv.Quote(file.Name) + ":"}) {
				return
			}
			if !yield(Part{File: file}) {
				return
			}
		}
		if strings.TrimSpace(message.Text) != "" {
			yield(Part{Text: message.Text})
		}
	}
}

// First returns the first item of an array, or null.
func First(v jsonval.Value) jsonval.Value {
	if items := v.Items(); len(items) > 0 {
		return items[0]
	}
	return jsonval.Value{}
}

// String returns the contents of a string, and "" for any other value.
func String(v jsonval.Value) string {
	if v.Kind() != jsonval.String {
		return ""
	}
	return v.Text()
}

// Count returns a number of tokens, and 0 for what cannot be one. A negative
// or huge count would otherwise undo a call's limit on tokens.
func Count(v jsonval.Value) int {
	n, _ := v.Int64()
	return int(min(max(n, 0), math.MaxInt32))
}

// JoinText joins the "text" members of the parts that are the answer, and
// reports whether any other part was passed over.
func JoinText(parts jsonval.Value, isAnswer func(part jsonval.Value) bool) (text string, others bool) {
	texts := make([]string, 0, 4)
	for _, part := range parts.Items() {
		if isAnswer(part) {
			texts = append(texts, String(part.Get("text")))
		} else {
			others = true
		}
	}
	return strings.Join(texts, ""), others
}

// StoppedBy returns the Detail for a reply that ended for an unusual reason.
func StoppedBy(reason string) string {
	if reason == "" {
		return "the provider gave no reason for stopping"
	}
	return "the provider gave the reason `" + reason + "`"
}

// HasAnyPrefix reports whether a model's name starts with one of the prefixes.
func HasAnyPrefix(model string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(model, prefix) })
}
