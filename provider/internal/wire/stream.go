package wire

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// maxStreamBytes leaves room for a million tokens, each in an event of its own.
const maxStreamBytes = 4 * maxEnvelopeBytes

// Stream is how an API sends a reply piece by piece.
type Stream struct {
	Path         string // "" if it is the call's own
	Lines        bool   // one JSON object a line, in place of server-sent events
	EndsWithDone bool   // the event [DONE] says that the reply is whole
	Join         func() Joiner
}

// Joiner turns the events of one stream back into the envelope that the API
// sends when it does not stream, so that one [Decoder] reads both.
type Joiner interface {
	// Add takes in an event, and returns the part of the answer that it holds.
	Add(event jsonval.Value) (text string, reached Stage)
	// Envelope returns all the events so far, whose parts of the answer come to text.
	Envelope(text string) jsonval.Value
}

// Reasoning stands for the reasoning in a joined envelope, since a [Decoder] only asks if there was any.
const Reasoning = "…"

// Stage is how far a stream has come.
type Stage int

// The stages.
const (
	Writing Stage = iota // to end here is to break off
	MayEnd
	Ended
)

// Keep returns the object kept, with the named members of event that say something.
func Keep(kept, event jsonval.Value, names ...string) jsonval.Value {
	for _, name := range names {
		value := event.Get(name)
		if blank := value.IsNull() || value.Kind() == jsonval.String && value.Text() == ""; !blank && !value.Equal(kept.Get(name)) {
			kept = kept.With(name, value)
		}
	}
	return kept
}

var (
	errNoEnd   = errors.New("the stream closed before its end")
	errGarbled = errors.New("an event of the stream is not complete JSON")
)

// joining is a stream that is being read.
type joining struct {
	exchange
	*parcel
	joiner Joiner

	events  int
	stage   Stage
	problem jsonval.Value
	mended  bool
	text    strings.Builder
	shown   int  // how much of text the watcher has
	leaks   bool // text holds a credential
}

func (x exchange) readStream(body io.Reader, p *parcel) (provider.Reply, *failure) {
	j := &joining{exchange: x, parcel: p, joiner: p.stream.Join()}
	reply, failed := j.finish(body)
	switch rest, continues := strings.CutPrefix(reply.Text, j.text.String()[:j.shown]); {
	case j.shown > 0 && (failed != nil || !continues):
		p.watcher.Restart()
	case failed == nil && rest != "":
		p.watcher.Append(rest)
	}
	return reply, failed
}

func (j *joining) finish(body io.Reader) (provider.Reply, *failure) {
	limited := &io.LimitedReader{R: body, N: maxStreamBytes}
	source := &events{body: bufio.NewReader(limited), lines: j.stream.Lines}
	err := j.join(source)
	if errors.Is(err, io.EOF) && limited.N > 0 {
		if j.events == 0 {
			return j.exchange.decode(source.stray.String(), j.parcel.decode)
		}
		if source.stray.Len() > 0 && j.add(source.stray.String()) != nil || j.stage == Writing {
			err = errNoEnd
		} else {
			err = nil
		}
	}

	envelope := j.joiner.Envelope(j.text.String())
	if isComplaint(j.problem) {
		envelope = envelope.With("error", j.problem)
	}
	reply, failed := j.open(envelope, j.mended, j.parcel.decode)
	switch {
	case limited.N == 0 || j.text.Len() > provider.MaxReplyBytes:
		failed = tooLarge()
	case err != nil:
		failed = j.brokeOff(err)
	}
	return reply, failed
}

// join returns nil once there is no need to read on.
func (j *joining) join(source *events) error {
	for j.stage != Ended && j.text.Len() <= provider.MaxReplyBytes {
		data, err := source.next()
		switch {
		case err != nil:
			return err
		case data == "[DONE]" && j.stream.EndsWithDone:
			j.stage = Ended
		case data == "[DONE]": // a gateway's habit
			return io.EOF
		default:
			if err := j.add(data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *joining) add(data string) error {
	event, mended, err := parseEnvelope(data)
	if err != nil {
		return errGarbled
	}
	text, stage := j.joiner.Add(event)
	j.events, j.stage, j.mended = j.events+1, max(j.stage, stage), j.mended || mended
	if j.problem = event.Get("error"); isComplaint(j.problem) {
		j.stage = Ended
	}
	if j.text.WriteString(text); text != "" {
		j.show()
	}
	return nil
}

// show passes on the new text, up to where a credential may be starting.
func (j *joining) show() {
	fresh := j.text.String()[j.shown:]
	if j.leaks = j.leaks || j.leaksKey(fresh); j.leaks {
		return
	}
	if size := j.keyStart(fresh); size > 0 {
		j.shown += size
		j.watcher.Append(fresh[:size])
	}
}
