// Package intake reads the JSON bodies of HTTP requests within a bound on
// memory. It weighs a body before anything parses it, since a list of small
// numbers takes eight times its text once parsed.
package intake

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
)

// The default limits of a server.
const (
	DefaultMaxInFlight = 8192
	// DefaultMaxBodyBytes leaves room for the largest input beside the largest reply.
	DefaultMaxBodyBytes = 2 * engine.MaxInputBytes
)

// LargestBodyBytes is the most that the limit on a body can be set to.
const LargestBodyBytes = 1 << 30

// Shape says what a route takes.
type Shape struct {
	// Data are the paths of the members that hold a call's input or context.
	Data [][]string
	// Wrapping is the size of what such a member may have around the input.
	Wrapping int
	// Copies is how many times its own length a body takes in serving, apart from its parsed values.
	Copies int64
}

// Refusal is why a body was not taken.
type Refusal struct {
	Status int
	Detail string // what is wrong and how to fix it
}

func refuse(status int, format string, args ...any) *Refusal {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}

// Busy is the refusal of a server that is at a limit.
func Busy(limit string) *Refusal {
	return refuse(http.StatusServiceUnavailable, "The server is at its limit of %s. No model was called; try again in a second.", limit)
}

// Room is the memory that the requests under way share.
type Room struct {
	maxBody      int64
	text, parsed Allowance
}

// NewRoom returns room for bodies of up to maxBody bytes. For the default, all
// that it lets in fits in 2 GiB, with the garbage that Go allows beside it.
func NewRoom(maxBody int64) *Room {
	unit := max(maxBody, DefaultMaxBodyBytes)
	return &Room{maxBody: maxBody, text: Allowance{Limit: 4 * unit}, parsed: Allowance{Limit: 6 * unit}}
}

// Serve calls serve with the request's body, and holds room for it until that returns.
func (room *Room) Serve(w http.ResponseWriter, r *http.Request, shape Shape, serve func(body string)) *Refusal {
	body, held, err := room.read(w, r, shape)
	if err != nil {
		return room.explain(err)
	}
	defer room.text.GiveBack(held)

	body = strings.TrimPrefix(body, "\ufeff")
	weight := jsonval.Weigh(body)
	if refusal := shape.check(body, weight); refusal != nil {
		return refusal
	}
	share := room.parsed.shareFor(int64(len(body)))
	need := min(weight.Memory+shape.Copies*int64(len(body)), share) // the heaviest go one at a time
	if !room.parsed.takeWithin(need, share) {
		return room.explain(errNoRoomToParse)
	}
	defer room.parsed.GiveBack(need)
	if need == share {
		runtime.GC() // Go would let this body pile up on the garbage of the last one like it
	}
	serve(body)
	return nil
}

// check refuses JSON that is past a limit, without parsing it.
func (s Shape) check(text string, whole jsonval.Weight) *Refusal {
	const maxOtherValues = 100_000
	if whole.Size <= engine.MaxInputBytes && whole.Values <= maxOtherValues {
		return nil
	}
	var names []string
	for _, path := range s.Data {
		name, data := path[len(path)-1], jsonval.Weigh(text, path...)
		if data.Size > engine.MaxInputBytes+s.Wrapping {
			return refuse(http.StatusRequestEntityTooLarge,
				"`%s` is larger than the limit of %s. Send less, or split it over several calls.", name, inWords(engine.MaxInputBytes))
		}
		names, whole.Values = append(names, "`"+name+"`"), whole.Values-data.Values
	}
	if whole.Values > maxOtherValues {
		return refuse(http.StatusRequestEntityTooLarge,
			"The body has more than the limit of 100,000 values outside %s. Put the data in %s.", strings.Join(names, " and "), names[0])
	}
	return nil
}

var (
	errNoRoomToRead  = errors.New("no room for the text")
	errNoRoomToParse = errors.New("no room for the values")
)

// read takes room as the bytes arrive, so a length that is only claimed takes
// none from others. Unless it fails, the caller gives back what is held.
func (room *Room) read(w http.ResponseWriter, r *http.Request, shape Shape) (body string, held int64, err error) {
	const firstStep = 16 << 10
	limit := room.maxBody
	if r.ContentLength > limit {
		if r.Header.Get("Expect") == "" && r.ContentLength <= room.text.Limit {
			discard(r.Body)
		}
		return "", 0, &http.MaxBytesError{Limit: limit}
	} else if r.ContentLength >= 0 {
		limit = r.ContentLength
	}
	source := http.MaxBytesReader(w, r.Body, limit)
	for err == nil {
		grown := min(max(4*held, firstStep), limit)
		// A body that is read only to be refused is garbage, and a flood of that would fill the memory too.
		if length := max(r.ContentLength, held); !room.parsed.couldTake(shape.Copies*length, length) {
			err = errNoRoomToParse
			break
		}
		if !room.text.takeWithin(grown-held, room.text.shareFor(grown)) {
			err = errNoRoomToRead
			break
		}
		var text strings.Builder
		text.Grow(int(grown))
		text.WriteString(body)
		wanted := grown - held
		if grown == limit {
			wanted++ // to find the end
		}
		_, err = io.CopyN(&text, source, wanted)
		body, held = text.String(), grown
	}
	if !errors.Is(err, io.EOF) {
		room.text.GiveBack(held)
		discard(source)
		return "", 0, err
	}
	return body, held, nil
}

// discard takes the rest of a refused body, since most clients read no answer until they have sent it all.
func discard(body io.Reader) { _, _ = io.Copy(io.Discard, body) }

func (room *Room) explain(err error) *Refusal {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return refuse(http.StatusRequestEntityTooLarge,
			"The body is larger than the limit of %s. Send less, or split it over several calls.", inWords(room.maxBody))
	case errors.Is(err, errNoRoomToParse):
		return Busy(inWords(room.parsed.Limit) + " of memory for the calls in flight")
	case errors.Is(err, errNoRoomToRead):
		return Busy(inWords(room.text.Limit) + " of request bodies in flight")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "The body took too long to arrive. Send it again.")
	default:
		return refuse(http.StatusBadRequest, "The body could not be read: %v. Send it again.", err)
	}
}

func inWords(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes, " bytes")
}
