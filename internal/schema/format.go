package schema

import (
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/lazy"
)

// assertedFormat is a format that is checked, with how a finding asks for it.
type assertedFormat struct{ name, wanted, example string }

var formats = []assertedFormat{
	{"date", "a real date written YYYY-MM-DD", "2026-03-31"},
	{"date-time", "a date and time with its offset from UTC, written YYYY-MM-DDThh:mm:ss+hh:mm", "2026-03-31T14:30:00+01:00"},
	{"time", "a time with its offset from UTC, written hh:mm:ss+hh:mm", "14:30:00+01:00"},
	{"duration", "an ISO 8601 duration", "P3DT1H30M"},
	{"period", "an ISO 8601 period", "2026-03-31T14:30:00Z/P3D"},
	{"email", "an email address", "name@example.com"},
	{"hostname", "a host name", "www.example.com"},
	{"ipv4", "an IPv4 address", "192.0.2.1"},
	{"ipv6", "an IPv6 address", "2001:db8::1"},
	{"uri", "a whole URI", "https://example.com/page"},
	{"uri-reference", "a URI or a relative reference", "/page"},
	{"uri-template", "a URI template", "/orders/{id}"},
	{"iri", "a whole IRI", "https://example.com/page"},
	{"iri-reference", "an IRI or a relative reference", "/page"},
	{"uuid", "a UUID: hexadecimal digits in groups of 8-4-4-4-12", ""},
	{"json-pointer", "a JSON Pointer", "/lines/0"},
	{"relative-json-pointer", "a relative JSON Pointer", "1/name"},
	{"regex", "a regular expression", ""},
	{"semver", "a semantic version", "1.4.0"},
	{FormatFile, "a PNG, JPEG, GIF or WebP image or a PDF, given as a base64 data: URL (data:image/png;base64,...)", ""},
}

func formatNamed(name string) assertedFormat {
	for _, format := range formats {
		if format.name == name {
			return format
		}
	}
	return assertedFormat{}
}

// DescribeFormat says what text of a format is, with no example. It returns "" for a format that is not asserted.
func DescribeFormat(name string) string { return formatNamed(name).wanted }

// format returns the name of the format that the node asserts, or "".
func (n *node) format() string {
	if n.Format == nil {
		return ""
	}
	return n.Format.Name
}

// hasFormat asks the library, except about the commonest values, which it
// cannot be handed without an allocation.
func (n *node) hasFormat(text string) bool {
	switch n.Format.Name {
	case "date":
		if isDate(text) {
			return true
		}
	case "date-time":
		if len(text) > 10 && isDate(text[:10]) && plainTime().MatchString(text[10:]) {
			return true
		}
	case "uuid":
		if plainUUID().MatchString(text) {
			return true
		}
	}
	return n.Format.Validate(text) == nil
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

var (
	plainTime = lazy.Regexp(`^T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)
	plainUUID = lazy.Regexp(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

var errNotFile = errors.New("not an image or PDF in a base64 data: URL")

var fileFormat = jsonschema.Format{Name: FormatFile, Validate: func(v any) error {
	text, isText := v.(string)
	if !isText {
		return nil
	}
	if _, _, ok := SplitDataURL(text); !ok {
		return errNotFile
	}
	return nil
}}

// SplitDataURL returns the lower-case media type and the base64 content of a
// data: URL. It reports false unless s holds a PNG, JPEG, GIF, WebP or PDF
// type and content that decodes.
func SplitDataURL(s string) (mediaType, content string, ok bool) {
	const longestHeader = 512
	header, content, _ := strings.Cut(s, ",")
	if len(header) > longestHeader || content == "" || strings.Contains(content, "\n") || strings.Contains(content, "\r") {
		return "", "", false
	}
	header, isData := strings.CutPrefix(strings.ToLower(header), "data:")
	if !isData || !strings.HasSuffix(header, ";base64") {
		return "", "", false
	}
	mediaType, _, _ = strings.Cut(header, ";")
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf":
		if _, err := io.Copy(io.Discard, base64.NewDecoder(base64.StdEncoding, strings.NewReader(content))); err == nil {
			return mediaType, content, true
		}
	}
	return "", "", false
}
