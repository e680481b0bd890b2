package loop

import (
	"context"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/draft"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

const noDrafts = "No drafts were sent. To turn them on, add `stream: true` to the intent's file."

// watch tells a caller the events of its call. The telling runs on a goroutine
// of its own, so a slow caller holds up neither a provider's slot nor the calls
// that wait for this one's answer. What waits is the reply's text, which is
// smaller than its drafts. A nil watch is a call that nobody watches.
type watch struct {
	call *call

	lock    sync.Mutex
	waiting []func()
	running bool
	closed  bool
	done    sync.WaitGroup

	// Only the steps in waiting touch these.
	attempt int
	reader  *draft.Reader // of the latest reply, unless that is void
	sent    bool          // there are drafts that no reset has voided
	broken  bool          // the caller's function has panicked
}

// later runs a step after those before it, and never waits.
func (w *watch) later(step func()) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.closed {
		return
	}
	if w.waiting = append(w.waiting, step); !w.running {
		w.running = true
		w.done.Go(w.work)
	}
}

func (w *watch) work() {
	for {
		w.lock.Lock()
		steps := w.waiting
		w.waiting, w.running = nil, len(steps) > 0
		w.lock.Unlock()
		if len(steps) == 0 {
			return
		}
		for _, step := range steps {
			w.take(step)
		}
	}
}

func (w *watch) take(step func()) {
	defer func() {
		if panicked := recover(); panicked != nil {
			w.broken = true
			w.call.logger().Error("a watcher panicked", "panic", panicked)
		}
	}()
	if !w.broken {
		step()
	}
}

func (w *watch) tell(event engine.Event) {
	event.Attempt = w.attempt
	w.call.options.Watcher(event)
}

// Append, Set and Reset make w a [draft.Sink].
func (w *watch) Append(path, text string) {
	w.sent = true
	w.tell(engine.Event{Kind: engine.EventDraft, Path: path, Text: text})
}

func (w *watch) Set(path string, value jsonval.Value) {
	w.sent = true
	w.tell(engine.Event{Kind: engine.EventDraft, Path: path, Value: value.AppendJSON(nil)})
}

func (w *watch) Reset() {
	if w.sent {
		w.sent = false
		w.tell(engine.Event{Kind: engine.EventReset})
	}
}

// void drops the latest reply with its drafts.
func (w *watch) void() {
	w.reader = nil
	w.Reset()
}

// observer follows the attempts.
func (w *watch) observer() engine.Observer {
	return engine.Observer{
		OnAttempt: func(ctx context.Context, number int) context.Context {
			w.later(func() {
				w.attempt = number
				w.tell(engine.Event{Kind: engine.EventAttempt})
			})
			return ctx
		},
		OnAttemptEnd: func(_ context.Context, attempt engine.Attempt) {
			w.later(func() {
				if len(attempt.Issues) > 0 {
					w.tell(engine.Event{Kind: engine.EventFindings, Issues: attempt.Issues})
				}
				if !attempt.Passed {
					w.void()
				}
			})
		},
	}
}

// step tells that a step begins, and returns what tells of each of its calls that is answered.
func (w *watch) step(name string, calls int) (answered func()) {
	done := -1 // only the steps in waiting touch it
	answered = func() {
		if w != nil && calls > 0 {
			w.later(func() {
				done++
				w.tell(engine.Event{Kind: engine.EventStep, Step: name, Done: done, Of: calls})
			})
		}
	}
	answered()
	return answered
}

// finish returns once the caller has had every event. After a pass the drafts
// add up to the answer, however that came: in a stream or whole, by edit or from the cache.
func (w *watch) finish(h *history) {
	if w == nil {
		return
	}
	w.later(func() {
		if h.ending != engine.EndPassed {
			w.void()
		} else if w.call.pipeline.Stream {
			if w.reader == nil {
				w.reader = draft.NewReader(draft.Want{Projection: w.call.pipeline.format(provider.PromptOnly).projection}, w)
			}
			w.reader.Settle(h.last.read.value)
		}
	})
	w.lock.Lock()
	w.closed = true
	w.lock.Unlock()
	w.done.Wait()
}

// replyWatch is the [provider.Watcher] of one request.
type replyWatch struct {
	*watch
	model *model
	want  draft.Want
	over  bool // set by a step; a provider may be late with its last pieces
}

func (w *watch) reply(m *model, mayEdit bool) *replyWatch {
	want := draft.Want{Projection: w.call.pipeline.format(m.dialect()).projection, MayEdit: mayEdit}
	return &replyWatch{watch: w, model: m, want: want}
}

func (r *replyWatch) Append(text string) {
	r.later(func() {
		if r.over {
			return
		}
		if r.reader == nil {
			r.want.Unmarked = r.model.reasonsUnmarked.Load()
			r.reader = draft.NewReader(r.want, r.watch)
		}
		r.reader.Add(text)
	})
}

func (r *replyWatch) Restart() {
	r.later(func() {
		if !r.over {
			r.void()
		}
	})
}

// end takes what came of the request.
func (r *replyWatch) end(stop provider.Stop, err error) {
	r.later(func() {
		switch r.over = true; {
		case err != nil:
			r.void()
		case r.reader == nil:
		case r.reader.Unmarked():
			r.model.reasonsUnmarked.Store(true)
		case stop == provider.Complete:
			r.model.reasonsUnmarked.Store(false)
		}
	})
}
