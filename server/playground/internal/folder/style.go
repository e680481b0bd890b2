package folder

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var errEncoding = errors.New("is not UTF-8 text, and saving it here would damage it. Save it as UTF-8 in your own editor first")

// style is how a file stores its text. A browser knows only \n and drops a
// byte order mark, so both are put back on saving.
type style struct {
	encoding encoding.Encoding
	lineEnd  string
}

func decode(data []byte) (string, style, error) {
	s := style{encoding: unicode.UTF8, lineEnd: "\n"}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		s.encoding = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		s.encoding = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	case !utf8.Valid(data):
		return "", s, errEncoding
	case bytes.HasPrefix(data, []byte("\ufeff")):
		s.encoding = unicode.UTF8BOM
	}
	stored, err := s.encoding.NewDecoder().String(string(data))
	text := plainLineEnds(stored)
	// In a file that mixes them, most lines decide.
	switch half := strings.Count(text, "\n") / 2; {
	case strings.Count(stored, "\r\n") > half:
		s.lineEnd = "\r\n"
	case strings.Count(stored, "\r") > half:
		s.lineEnd = "\r"
	}
	return text, s, err
}

func (s style) encode(text string) ([]byte, error) {
	return s.encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(plainLineEnds(text), "\n", s.lineEnd)))
}

func plainLineEnds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}
