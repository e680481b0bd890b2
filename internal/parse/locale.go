package parse

import (
	"strings"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/jsonval"
)

// locale reads a BCP 47 tag, and returns it in its standard spelling.
func (r *reader) locale(e entry) string {
	if e.Kind == jsonval.Array {
		r.Fail(e.Span, "a file has one `locale`", "name one, or leave it out if your texts come from several countries")
		return ""
	}
	written := r.word(e).Value
	if written == "" {
		return ""
	}
	tag, err := language.Parse(written)
	_, certainty := tag.Base()
	known := err == nil && certainty == language.Exact
	help := "write the codes of a language and a country, such as `de-DE`, `en-GB` or `pt-BR`"
	// A country's code can be another language's: `UK` is Ukrainian, and `CH` Chamorro.
	if country, err := language.ParseRegion(written); err == nil && (!known || written == strings.ToUpper(written)) {
		country = country.Canonicalize()
		home, _ := tag.Region()
		known = known && home == country
		anyLanguage, _ := language.Compose(country)
		spoken, _ := anyLanguage.Base()
		help = "that is a country: put the language in front, as in " + code(spoken.String()+"-"+country.String())
	}
	if !known {
		r.mismatch(e, "a language tag", help)
		return ""
	}
	return tag.String()
}
