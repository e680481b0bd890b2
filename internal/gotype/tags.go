package gotype

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// Both reflect and the jsonschema library skip what they do not understand in
// a tag, which would leave a field unchecked. This file refuses it instead.

// keyword is one part of a jsonschema tag, such as minimum=1.
type keyword struct{ name, value string }

type keywords []keyword

func (k keywords) has(name string) bool {
	return slices.ContainsFunc(k, func(k keyword) bool { return k.name == name })
}

var (
	// Other libraries take these as tags of their own, as in `enum:"a,b"`.
	commonKeywords = []string{
		"description", "enum", "pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	}
	flagKeywords = []string{"required", "nullable"}
	allKeywords  = slices.Concat(commonKeywords, flagKeywords, []string{"format", "type", "title", "default", "example"})
	schemaTags   = []string{"jsonschema", "jsonschema_description", "jsonschema_extras"}

	tagPair = regexp.MustCompile(`([^\s:"]+):"(?:[^"\\]|\\.)*"`)
	// strayKeyword finds one where nothing reads it: in another tag, or inside the value of another keyword.
	strayKeyword = regexp.MustCompile(`(?:^|[ ,;"])(` + strings.Join(commonKeywords, "|") + `)=`)
	tagPart      = regexp.MustCompile(`(?s)(?:\\,|[^,])+`)
)

// readTag returns the keywords of a field's tag.
func (d *deriver) readTag(tag reflect.StructTag) (read keywords) {
	if strings.TrimSpace(tagPair.ReplaceAllString(string(tag), "")) != "" {
		d.refuse(fmt.Sprintf("Go cannot read the tag `%s`", tag), "write it as key:\"value\" pairs, with spaces only between pairs")
		return nil
	}
	for _, part := range tagPart.FindAllString(tag.Get("jsonschema"), -1) {
		name, value, hasValue := strings.Cut(strings.ReplaceAll(part, `\,`, ","), "=")
		read = append(read, keyword{name, value})
		isFlag := slices.Contains(flagKeywords, name)
		switch known, similar := slices.Contains(allKeywords, name), diag.Closest(name, allKeywords); {
		case !known && !hasValue && similar == "":
			d.refuse(fmt.Sprintf("`%s` in the jsonschema tag is not a keyword", part),
				"a description starts with `description=`, a comma in a value is written `\\\\,`, and each choice has its own `enum=`")
		case !known:
			d.refuse(fmt.Sprintf("`%s` in the jsonschema tag is not a keyword", name), diag.Suggest(name, "keywords", allKeywords))
		case name != "pattern" && strayKeyword.MatchString(value):
			d.refuse(fmt.Sprintf("`%s` is read as a part of the %s", strayKeyword.FindStringSubmatch(value)[1], name), "put a comma before it")
		case isFlag && hasValue:
			d.refuse(fmt.Sprintf("`%s` takes no value", name), "write it alone, or leave it out")
		case !isFlag && !hasValue:
			d.refuse(fmt.Sprintf("`%s` needs a value", name), "write `"+name+"=...`")
		}
	}
	var keys []string
	for _, pair := range tagPair.FindAllStringSubmatch(string(tag), -1) {
		key := pair[1]
		_, readable := tag.Lookup(key)
		switch ours := slices.Contains(schemaTags, key); {
		case ours && !readable:
			d.refuse(fmt.Sprintf("Go cannot read the tag `%s`", pair[0]), "write each backslash twice")
		case ours && slices.Contains(keys, key):
			d.refuse(fmt.Sprintf("Go reads only the first `%s` tag", key), "join them with a comma")
		case !ours && diag.Closest(key, schemaTags) != "":
			d.refuse(fmt.Sprintf("the tag `%s` is not read", key), diag.Suggest(key, "tags", schemaTags))
		case !ours && strayKeyword.MatchString(pair[0]):
			d.refuse(fmt.Sprintf("`%s` is not read in the tag `%s`", strayKeyword.FindStringSubmatch(pair[0])[1], key), "move it to the `jsonschema` tag")
		case slices.Contains(commonKeywords, key) && !read.has(key) && tag.Get("jsonschema_"+key) == "":
			d.refuse(fmt.Sprintf("the tag `%s` is not read", key), fmt.Sprintf("write `jsonschema:\"%s=...\"`", key))
		}
		keys = append(keys, key)
	}
	return read
}

// vet checks that each keyword has reached s, the schema of a field of type t, and makes sense there.
func (d *deriver) vet(read keywords, s *jsonschema.Schema, t reflect.Type) {
	before := len(d.problems)
	if d.lint(s); len(d.problems) > before {
		return
	}
	written, _ := marshalSchema(s) // lint has reported a failure
	for _, k := range read {
		if !slices.Contains(flagKeywords, k.name) && !k.in(written) && !k.in(written.Get("items")) {
			d.refuse(fmt.Sprintf("`%s=%s` would check nothing on the type %s", k.name, k.value, t),
				"give it once, with a value and on a type that suit it")
		}
	}
}

func (k keyword) in(s jsonval.Value) bool {
	found := s.Get(k.name)
	if k.name == "example" {
		found = s.Get("examples")
	}
	return slices.ContainsFunc(append([]jsonval.Value{found}, found.Items()...), func(v jsonval.Value) bool {
		return v.Kind() == jsonval.String && v.Text() == k.value || !v.IsNull() && v.String() == k.value
	})
}
