package projection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// everyKind stands for a keyword that applies to values of all kinds. Null itself needs no words.
const everyKind = jsonval.Null

// wording returns the kind of value that a keyword constrains, and the
// sentence that says it in a description. It returns "" for other keywords.
func wording(keyword string) (jsonval.Kind, string) {
	switch keyword {
	case "minimum":
		return jsonval.Number, "At least %s."
	case "maximum":
		return jsonval.Number, "At most %s."
	case "exclusiveMinimum":
		return jsonval.Number, "More than %s."
	case "exclusiveMaximum":
		return jsonval.Number, "Less than %s."
	case "multipleOf":
		return jsonval.Number, "A multiple of %s."
	case "minLength":
		return jsonval.String, "At least %s characters."
	case "maxLength":
		return jsonval.String, "At most %s characters."
	case "pattern":
		return jsonval.String, "Must match the regular expression /%s/."
	case "format":
		return jsonval.String, "In the %s format."
	case "minItems":
		return jsonval.Array, "At least %s items."
	case "maxItems":
		return jsonval.Array, "At most %s items."
	case "uniqueItems":
		return jsonval.Array, "No two items may be equal."
	case "contains":
		return jsonval.Array, "Must contain an item that fits %s."
	case "minContains":
		return jsonval.Array, "At least %s such items."
	case "maxContains":
		return jsonval.Array, "At most %s such items."
	case "minProperties":
		return jsonval.Object, "At least %s fields must be given."
	case "maxProperties":
		return jsonval.Object, "At most %s fields may be given."
	case "propertyNames":
		return jsonval.Object, "Each field's name must fit %s."
	case "dependentRequired":
		return jsonval.Object, "When a field named here is given, so must be those listed for it: %s."
	case "dependentSchemas":
		return jsonval.Object, "When a field named here is given, the object must fit the schema for it: %s."
	case "anyOf":
		return jsonval.Object, "Must fit at least one of %s."
	case "oneOf":
		return jsonval.Object, "Must fit exactly one of %s."
	case "not":
		return everyKind, "Must not fit %s."
	case "if":
		return everyKind, "Must fit %s."
	case "default":
		return everyKind, "The default is %s."
	case "examples":
		return everyKind, "Examples: %s."
	}
	return everyKind, ""
}

// isCondition reports a constraint whose value is a schema or names fields.
func isCondition(keyword string) bool {
	return slices.Contains([]string{"contains", "propertyNames", "dependentRequired", "dependentSchemas", "anyOf", "oneOf", "not", "if"}, keyword)
}

// constrains reports whether p has a constraint, rather than only hints and unions of forms.
func (p part) constrains() bool {
	return p.has("properties", "items", "required", "additionalProperties", "patternProperties", "prefixItems") ||
		slices.ContainsFunc(p.text.Members(), func(m jsonval.Member) bool {
			_, sentence := wording(m.Name)
			return sentence != "" && m.Name != "default" && m.Name != "examples" && !isVacuous(m)
		})
}

// constraints returns what the parts ask of a value of that kind, beyond its structure.
func (ps parts) constraints(kind jsonval.Kind) []jsonval.Member {
	var found []jsonval.Member
	for _, p := range ps {
		for _, c := range p.text.Members() {
			applies, sentence := wording(c.Name)
			if sentence == "" || kind == jsonval.Null || applies != kind && applies != everyKind || isVacuous(c) {
				continue
			}
			if c.Name == "if" {
				c.Value = jsonval.NewObject(slices.DeleteFunc(slices.Clone(p.text.Members()), func(m jsonval.Member) bool {
					return m.Name != "if" && m.Name != "then" && m.Name != "else"
				})...)
			}
			if !slices.ContainsFunc(found, func(m jsonval.Member) bool { return m.Name == c.Name && m.Value.Equal(c.Value) }) {
				found = append(found, c)
			}
		}
	}
	return found
}

// isVacuous reports a keyword that adds nothing to a form.
func isVacuous(c jsonval.Member) bool {
	switch c.Name {
	case "anyOf", "oneOf":
		return !onlyRequires(c.Value) // its branches became the forms
	case "uniqueItems":
		return !c.Value.Bool()
	case "minLength", "minItems", "minProperties":
		return c.Value.Text() == "0"
	case "default":
		return c.Value.IsNull()
	case "examples":
		return len(c.Value.Items()) == 0
	}
	return false
}

// covers reports whether a condition can be quoted in f's description: it
// must refer to no other schema, and name no field that the wire lacks.
func (f *form) covers(condition jsonval.Member) bool {
	subject := f
	if f.kind == jsonval.Array && condition.Name == "contains" && f.items != nil && len(f.items.forms) == 1 {
		subject = f.items.forms[0]
	}
	return subject.declaresAll(condition, false)
}

// declaresAll checks the names in one keyword of a condition. The fields of
// a nested value are not followed, so there any name counts as undeclared.
func (f *form) declaresAll(keyword jsonval.Member, nested bool) bool {
	declared := func(name string) bool { return !nested && (f.field(name, 0) != nil || f.others != nil) }
	names := keyword.Name == "properties" || keyword.Name == "dependentRequired" || keyword.Name == "dependentSchemas"
	if keyword.Name == "$ref" || keyword.Name == "patternProperties" {
		return false
	}
	for _, item := range keyword.Value.Items() {
		if keyword.Name == "required" && !declared(item.Text()) || !f.declaresAll(jsonval.Member{Value: item}, nested) {
			return false
		}
	}
	for _, m := range keyword.Value.Members() {
		if names {
			if !declared(m.Name) {
				return false
			}
			if m.Name = ""; keyword.Name == "dependentRequired" {
				m.Name = "required"
			}
		}
		if !f.declaresAll(m, nested || keyword.Name == "properties" || keyword.Name == "items") {
			return false
		}
	}
	return true
}

// inWords returns a constraint as a sentence.
func inWords(c jsonval.Member) string {
	_, sentence := wording(c.Name)
	value := c.Value.String()
	switch {
	case !strings.Contains(sentence, "%s"):
		return sentence
	case c.Name == "format" && schema.DescribeFormat(c.Value.Text()) != "":
		wanted := schema.DescribeFormat(c.Value.Text())
		return strings.ToUpper(wanted[:1]) + wanted[1:] + "."
	case c.Name == "pattern" || c.Name == "format":
		value = c.Value.Text()
	case value == "1":
		sentence = strings.NewReplacer("characters", "character", "items", "item", "fields", "field").Replace(sentence)
	}
	return fmt.Sprintf(sentence, value)
}

// sentences joins two pieces of a description.
func sentences(first, second string) string {
	switch {
	case first == "" || second == "":
		return first + second
	case strings.ContainsAny(first[len(first)-1:], ".!?"):
		return first + " " + second
	default:
		return first + ". " + second
	}
}
