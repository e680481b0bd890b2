package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

func parse(tb testing.TB, text string) jsonval.Value {
	tb.Helper()
	v, err := jsonval.Parse(text)
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	return v
}

func compile(tb testing.TB, text string) *schema.Schema {
	tb.Helper()
	s, problems := schema.Compile(parse(tb, text), schema.Source{})
	if problems != nil {
		tb.Fatalf("%.300s: %v", text, problems)
	}
	return s
}

// libraryAlone compiles doc with none of this package's code, meta-schema check included.
func libraryAlone(doc jsonval.Value) (*jsonschema.Schema, error) {
	const address = "https://example.com/schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	compiler.UseLoader(nil)
	if err := compiler.AddResource(address, doc.Any()); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// agree holds every part of the package to a verdict that is known to be right.
func agree(t *testing.T, s *schema.Schema, v jsonval.Value, valid bool) {
	t.Helper()
	fail := func(what string) {
		t.Helper()
		t.Errorf("%s\nschema: %.1500s\nvalue:  %.500s\nvalid:  %v", what, s.Document(), v, valid)
	}
	findings := s.Check(v, "answer")
	if (findings == nil) != valid || !valid && len(findings) == 0 {
		fail("Check disagrees")
	}
	for _, finding := range findings {
		if strings.Contains(finding.Message, "%!") || strings.Contains(finding.Message, "could not be checked") {
			fail("poor finding: " + finding.Message)
		}
	}
	if !slices.Equal(findings, s.Check(v, "answer")) {
		fail("findings differ between runs")
	}
	if quick, sure := s.QuickPass(v); sure && quick != valid {
		fail("the quick pass disagrees")
	}
	if s.LibraryAccepts(v) != valid {
		fail("the library disagrees")
	}
	if valid && !admits(s.Shape(), v) {
		fail("the shape refuses a valid value")
	}
	if !s.Arrange(v).Equal(v) {
		fail("Arrange changed the value")
	}
}

func admits(s *schema.Shape, v jsonval.Value) bool {
	if s == nil || !s.Types.Admits(v) || s.Enum != nil && !slices.ContainsFunc(s.Enum, v.Equal) {
		return false
	}
	if s.Format != "" && v.Kind() == jsonval.String {
		format, _ := libraryAlone(jsonval.NewObject(jsonval.Member{Name: "format", Value: jsonval.NewString(s.Format)}))
		return format.Validate(v.Text()) == nil
	}
	for _, item := range v.Items() {
		if !admits(s.Items, item) {
			return false
		}
	}
	for _, member := range v.Members() {
		shape := s.Others
		if field := s.Field(member.Name); field != nil {
			shape = field.Shape
		}
		if !admits(shape, member.Value) {
			return false
		}
	}
	return v.Kind() != jsonval.Object || !slices.ContainsFunc(s.Fields, func(f schema.Field) bool {
		_, present := v.Lookup(f.Name)
		return f.Required && !present
	})
}
