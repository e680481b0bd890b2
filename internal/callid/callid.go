// Package callid makes the ids of calls, which are unguessable and sort by time.
package callid

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"time"
)

// encoding keeps the order of the bytes that it encodes.
var encoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")

// raw is the time, to the nanosecond, and then 96 random bits.
type raw [20]byte

// New returns an id for a call that starts at that time.
func New(start time.Time) string {
	var id raw
	binary.BigEndian.PutUint64(id[:], uint64(start.UnixNano()))
	_, _ = rand.Read(id[8:]) // it never fails
	return encoding.EncodeToString(id[:])
}

// Floor returns a text that sorts after the ids of earlier calls, and before all others.
func Floor(t time.Time) string {
	var id raw
	if t.Unix() > 0 {
		binary.BigEndian.PutUint64(id[:], uint64(t.UnixNano()))
	}
	return encoding.EncodeToString(id[:])
}

// Time returns when a call started, in UTC. It reports false for a text that is no id.
func Time(text string) (time.Time, bool) {
	var id raw
	if len(text) != encoding.EncodedLen(len(id)) {
		return time.Time{}, false
	}
	n, err := encoding.Decode(id[:], []byte(text))
	return time.Unix(0, int64(binary.BigEndian.Uint64(id[:]))).UTC(), err == nil && n == len(id)
}
