package loop

import (
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// hint names the way out of a schema's finding, in a sentence with a leading space, or returns "".
func hint(f schema.Finding, answer jsonval.Value, shape *schema.Shape) string {
	written, present := answer.At(f.Path)
	switch {
	case !present || f.AtKey || f.Path == "":
		return ""
	case meansNothing(written):
		return howToSayNothing(f.Path, written, shape)
	}
	if date := respelt(written.Text(), f.Format); date != "" && date != written.Text() {
		return ` Did you mean "` + date + `"?`
	}
	return ""
}

func meansNothing(v jsonval.Value) bool {
	placeholders := []string{"", "-", "n/a", "none", "null", "unknown", "not specified"}
	return v.IsNull() || v.Kind() == jsonval.String && slices.Contains(placeholders, strings.ToLower(strings.TrimSpace(v.Text())))
}

// howToSayNothing keeps a model that found no value from inventing one that passes.
func howToSayNothing(path string, written jsonval.Value, shape *schema.Shape) string {
	if shape.At(path).Types&schema.Null != 0 && !written.IsNull() {
		return " If there is none, write null."
	}
	last := strings.LastIndexByte(path, '/')
	if field := shape.At(path[:last]).Field(jsonval.Tokens(path[last:])[0]); field != nil && !field.Required {
		return " If there is none, leave it out."
	}
	return ""
}

// respelt returns a date in the format that is wanted, or "" unless it has exactly one reading.
// Offered two, a model picks the wrong one about as often as the right one.
func respelt(text, format string) string {
	read := func(format string, o cell.Options) string {
		date, _ := cell.Convert(text, &schema.Shape{Types: schema.String, Format: format}, o)
		return date.Text()
	}
	switch format {
	case "date-time":
		return read(format, cell.Options{})
	case "date":
		day, _, _ := strings.Cut(read("date-time", cell.Options{Zone: time.UTC}), "T")
		return day
	}
	return ""
}
