package wire

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// events splits a stream into the data of its events.
type events struct {
	body  *bufio.Reader
	lines bool // each line of JSON is an event; otherwise they are server-sent events
	err   error
	// stray is what belongs to no event: the whole reply of a server that
	// does not stream, or an error as Gemini writes it.
	stray strings.Builder
}

// next returns io.EOF at the end of the body. An event that the end cuts short counts.
func (e *events) next() (string, error) {
	var data []string
	for e.err == nil {
		var line string
		line, e.err = e.body.ReadString('\n')
		trimmed := strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\ufeff")
		switch name, value, _ := strings.Cut(trimmed, ":"); {
		case trimmed == "" && len(data) > 0:
			return strings.Join(data, "\n"), nil
		case name == "data":
			if value = strings.TrimSpace(value); value != "" {
				data = append(data, value)
			}
		case name == "" || name == "event" || name == "id" || name == "retry":
		case e.lines && e.stray.Len() == 0 && strings.HasPrefix(trimmed, `{"`):
			return trimmed, nil
		default:
			e.stray.WriteString(line)
		}
	}
	if len(data) > 0 && errors.Is(e.err, io.EOF) {
		return strings.Join(data, "\n"), nil
	}
	return "", e.err
}
