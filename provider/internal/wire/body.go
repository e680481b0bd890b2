package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Body builds the JSON of a request. Its methods for parameters leave out,
// with a warning, what the model has refused before.
type Body struct {
	JSON []byte
	// WantsJSON says to ask for JSON of any shape, as the schema is in the prompt.
	WantsJSON bool
	// Streams says to ask for the reply piece by piece.
	Streams bool

	model        string
	refused      []choice
	offers       []choice // what the service may yet refuse
	reasoningOff bool
	warnings     []string
}

// newBody returns a Body that as a rule has room for all of req.
func newBody(req *provider.Request, refused []choice) *Body {
	const framing = 64
	size := 4*framing + len(req.Model) + len(req.System) + len(req.Schema)
	for _, message := range req.Messages {
		size += framing + len(message.Text)
		for _, file := range message.Files {
			size += 2*framing + len(file.Base64)
		}
	}
	return &Body{JSON: make([]byte, 0, size+size/8), model: req.Model, refused: refused, offers: make([]choice, 0, 4)} // the eighth is for escapes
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

// Value appends a JSON value after prefix, as in Next.
func (b *Body) Value(prefix string, json []byte) {
	b.Next(prefix)
	b.JSON = append(b.JSON, json...)
}

// takes reports whether a field can be sent with that value, and if so expects it to be.
func (b *Body) takes(f field, value string) bool {
	offer := choice{f, value, b.reasoningOff && (f == temperature || f == topP)}
	if slices.Contains(b.refused, offer) || slices.Contains(b.refused, choice{f, "", offer.reasoningOff}) {
		return false
	}
	b.offers = append(b.offers, offer)
	return true
}

// schemaMode returns the wanted mode, or the next that the model has not refused.
func (b *Body) schemaMode(wanted spec.SchemaMode) spec.SchemaMode {
	wanted = cmp.Or(wanted, spec.SchemaNative)
	mode := spec.SchemaNative
	switch {
	case wanted == spec.SchemaPrompt || !b.takes(anyFormat, ""):
		mode = spec.SchemaPrompt
	case wanted == spec.SchemaJSON || !b.takes(nativeSchema, ""):
		mode = spec.SchemaJSON
	}
	if mode != wanted {
		b.warn("the schema went in the prompt, because %s refuses to be held to one (`response_format` or `json_schema`); "+
			"to say that this is meant, set `schema_mode: %s` for its provider in intentd.yaml", b.model, mode)
	}
	return mode
}

// Limit appends the output limit, if there is one. It is never left out, so
// if the model refuses both of its names, the call fails.
func (b *Body) Limit(tokens int, usualName, otherName string) {
	if tokens == 0 {
		return
	}
	name := usualName
	if !b.takes(limit, "") {
		name = otherName
		b.warn("the output limit was sent as `%s`, because %s refuses `%s`", name, b.model, usualName)
	}
	b.Int(`"`+name+`":`, tokens)
}

// Effort returns the reasoning effort to send, or "". It comes before Sampling.
func (b *Body) Effort(req *provider.Request, knownToRefuse bool) string {
	wanted := req.Params.ReasoningEffort
	if wanted != "" && (knownToRefuse || !b.takes(effort, wanted)) {
		b.leaveOut("reasoning_effort: "+wanted, b.model+" refuses it")
		return ""
	}
	b.reasoningOff = wanted == "none"
	return wanted
}

// Sampling appends the sampling parameters that req sets, top_p after that prefix.
func (b *Body) Sampling(req *provider.Request, topPPrefix string) {
	write := func(f field, param, prefix string, value *float64) {
		if value == nil {
			return
		}
		if number := strconv.FormatFloat(*value, 'f', -1, 64); b.takes(f, number) {
			b.Next(prefix + number)
		} else {
			b.leaveOut(param, b.model+" refuses it")
		}
	}
	write(temperature, "temperature", `"temperature":`, req.Params.Temperature)
	write(topP, "top_p", topPPrefix, req.Params.TopP)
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

// TakesCacheOptions reports whether the request may say which part of it to cache.
func (b *Body) TakesCacheOptions() bool { return b.takesOrWarns(cacheOptions, "prompt_cache_options") }

// TakesStreamOptions reports whether the request may ask for usage in its stream.
func (b *Body) TakesStreamOptions() bool { return b.takesOrWarns(streamOptions, "stream_options") }

// Stream appends whether the reply is to be streamed. Some servers stream
// unless told not to; others need not be told.
func (b *Body) Stream(evenIfNot bool) {
	if b.Streams || evenIfNot {
		b.Next(`"stream":` + strconv.FormatBool(b.Streams))
	}
}

func (b *Body) takesOrWarns(f field, param string) bool {
	takes := b.takes(f, "")
	if !takes {
		b.leaveOut(param, b.model+" refuses it")
	}
	return takes
}

func (b *Body) leaveOut(param, because string) {
	b.warn("`%s` was not sent, because %s", param, because)
}

func (b *Body) warn(format string, args ...any) {
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}
