package wire

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/provider"
)

// PDF is the media type of the one kind of file that is no image.
const PDF = "application/pdf"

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

// Parts appends a message's files and then its text. Where there are several
// files, each follows its name, so that a model can tell them apart. Write
// leaves each part's object open, so that the last can take the member mark, if any.
func (b *Body) Parts(message provider.Message, write func(*Body, Part), mark string) {
	parts := make([]Part, 0, 4)
	for i := range message.Files {
		file := &message.Files[i]
		if len(message.Files) > 1 {
			parts = append(parts, Part{Text: "File " + strconv.Quote(file.Name) + ":"})
		}
		parts = append(parts, Part{File: file})
	}
	if strings.TrimSpace(message.Text) != "" {
		parts = append(parts, Part{Text: message.Text})
	}
	for i, part := range parts {
		write(b, part)
		if mark != "" && i == len(parts)-1 {
			b.Next(mark)
		}
		b.Raw("}")
	}
}

// JoinedText returns the texts of a turn as one.
func JoinedText(turn []provider.Message) string {
	texts := make([]string, 0, 4)
	for _, message := range turn {
		if message.Text != "" {
			texts = append(texts, message.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// HasFiles reports whether any of the messages has a file.
func HasFiles(messages []provider.Message) bool {
	return slices.ContainsFunc(messages, func(m provider.Message) bool { return len(m.Files) > 0 })
}

// RefusePDF returns the error for a server that takes none, if req has one.
func RefusePDF(req *provider.Request) error {
	for _, message := range req.Messages {
		for _, file := range message.Files {
			if file.MediaType == PDF {
				return &provider.Error{Fault: provider.Rejected, Message: fmt.Sprintf(
					"the file `%s` is a PDF, which this server cannot take; send its pages as images or its text, or use another provider", file.Name)}
			}
		}
	}
	return nil
}

// PromptBytes measures the system text and the messages, with a file as the
// text that takes about as many tokens.
func PromptBytes(system string, messages []provider.Message) int {
	const fileBytes = 4 << 10
	size := len(system)
	for _, message := range messages {
		size += len(message.Text) + len(message.Files)*fileBytes
	}
	return size
}

// WorthCaching reports whether the part that every call shares is long enough
// to be cached. The rest is never marked: writing it would only cost extra.
func WorthCaching(req *provider.Request) bool {
	// About 512 tokens. No model caches a shorter prefix, and one that needs
	// a longer ignores the mark at no charge.
	const minBytes = 2048
	return req.Stable >= 0 && PromptBytes(req.System, req.Messages[:min(req.Stable, len(req.Messages))]) >= minBytes
}

// HasAnyPrefix reports whether a model's name starts with one of the prefixes.
func HasAnyPrefix(model string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(model, prefix) })
}
