package projection_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// checker judges a wire schema by each provider's published rules. It shares
// no table with the package, so that a mistake there is not repeated here.
type checker struct {
	dialect string
	root    jsonval.Value
	faults  []string

	properties, optional, unions, enumValues, characters int
}

func checkDialect(dialect string, wire jsonval.Value) []string {
	c := &checker{dialect: dialect, root: wire}
	_, union := wire.Lookup("anyOf")
	c.expect(wire.Get("type").Text() == "object" && !union, "", "the root is not a plain object")
	c.schema(wire, "", 0)
	if c.strict() {
		c.expect(c.properties <= 5000 && c.enumValues <= 1000 && c.characters <= 120_000, "", "too large")
	}
	if dialect == "anthropic" {
		c.expect(c.optional <= 24 && c.unions <= 16, "", "too many optional fields or unions")
	}
	return c.faults
}

func (c *checker) strict() bool { return c.dialect == "openai" || c.dialect == "compatible" }

func (c *checker) expect(ok bool, at, fault string) {
	if !ok {
		c.faults = append(c.faults, at+": "+fault)
	}
}

func (c *checker) keywords() []string {
	const common = "type description properties required additionalProperties items enum anyOf format minItems "
	return strings.Fields(common + map[string]string{
		"openai":     "$ref $defs minimum maximum exclusiveMinimum exclusiveMaximum multipleOf pattern maxItems",
		"compatible": "$ref $defs minimum maximum exclusiveMinimum exclusiveMaximum pattern maxItems",
		"anthropic":  "pattern",
		"gemini":     "minimum maximum maxItems",
	}[c.dialect])
}

func (c *checker) formats() []string {
	const nine = "date-time time date duration email hostname ipv4 ipv6 uuid"
	return strings.Fields(map[string]string{"openai": nine, "compatible": nine, "anthropic": nine + " uri", "gemini": "date-time date time"}[c.dialect])
}

var fancyPattern = regexp.MustCompile(`\\[1-9bB]|\(\?[=!<]|\{\d*,?\d{4,}`)

func (c *checker) schema(s jsonval.Value, at string, depth int) {
	has := func(keyword string) bool { _, found := s.Lookup(keyword); return found }
	c.expect(s.Kind() == jsonval.Object, at, "not an object")
	for _, m := range s.Members() {
		c.expect(slices.Contains(c.keywords(), m.Name), at, "keyword "+m.Name)
	}
	c.expect(c.dialect == "gemini" || has("type") || has("anyOf") || has("$ref"), at, "any value")
	if has("$ref") {
		_, found := c.root.At(strings.TrimPrefix(s.Get("$ref").Text(), "#"))
		c.expect(found && len(s.Members()) == 1, at, "$ref dangles or has a sibling")
	}
	if has("anyOf") || s.Get("type").Kind() == jsonval.Array {
		c.unions++
		c.expect(!has("enum") && !has("properties") && has("anyOf") != has("type"), at, "a union has siblings")
	}
	c.expect(!has("format") || slices.Contains(c.formats(), s.Get("format").Text()), at, "format")
	if pattern := s.Get("pattern").Text(); pattern != "" {
		c.expect(!fancyPattern.MatchString(pattern), at, "pattern "+pattern)
		anchored := strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$")
		c.expect(c.dialect != "compatible" || anchored && !strings.Contains(pattern, `\d`), at, "pattern "+pattern)
	}
	if least, _ := s.Get("minItems").Int64(); c.dialect == "anthropic" {
		c.expect(least <= 1, at, "minItems")
	}
	c.enum(s.Get("enum").Items(), at)

	switch s.Get("type").Text() {
	case "object":
		depth++
		c.object(s, at, depth)
	case "array":
		depth++
		c.schema(s.Get("items"), at+"/items", depth)
	}
	c.expect(!c.strict() || depth <= 10, at, "too deep")
	for i, branch := range s.Get("anyOf").Items() {
		c.schema(branch, fmt.Sprintf("%s/anyOf/%d", at, i), depth)
	}
	for _, definition := range s.Get("$defs").Members() {
		c.schema(definition.Value, "/$defs/"+definition.Name, 0)
	}
}

func (c *checker) enum(values []jsonval.Value, at string) {
	characters := 0
	for _, v := range values {
		characters += len([]rune(v.Text()))
		c.expect(v.Kind() < jsonval.Array, at, "enum of containers")
		c.expect(c.dialect != "gemini" || v.Kind() == jsonval.String || v.Kind() == jsonval.Number, at, "enum member")
	}
	c.enumValues += len(values)
	c.characters += characters
	c.expect(!c.strict() || len(values) <= 250 || characters <= 15_000, at, "long enum")
}

func (c *checker) object(s jsonval.Value, at string, depth int) {
	others, stated := s.Lookup("additionalProperties")
	c.expect(c.dialect == "gemini" || stated && others.Equal(jsonval.NewBool(false)), at, "open object")
	if others.Kind() == jsonval.Object {
		c.schema(others, at+"/additionalProperties", depth)
	}
	required := s.Get("required").Items()
	for _, name := range required {
		_, declared := s.Get("properties").Lookup(name.Text())
		c.expect(declared, at, "required but not declared: "+name.Text())
	}
	for _, property := range s.Get("properties").Members() {
		c.properties++
		c.characters += len([]rune(property.Name))
		if !slices.ContainsFunc(required, jsonval.NewString(property.Name).Equal) {
			c.optional++
			c.expect(!c.strict(), at, "optional: "+property.Name)
		}
		c.schema(property.Value, at+"/properties/"+property.Name, depth)
	}
}
