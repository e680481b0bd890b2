package compile

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

// fits reports the ways in which a value in a file breaks a schema. what says whose value it is.
func (c *compiler) fits(data *intentfile.Data, s *schema.Schema, what, subject string) bool {
	if s == nil {
		return true
	}
	findings := s.Check(asAdmitted(data.Value, s), subject)
	for _, finding := range findings {
		key, span := data.Locate(finding.Path)
		fault, fix := firstSentence(strings.TrimSuffix(finding.Message, "."))
		switch {
		case finding.AtKey:
			span = key
		case fix == "" && finding.Wanted == schema.Array:
			fix = "put the items in brackets, as in `[first, second]`"
		}
		c.report(diag.Errorf(span, "%s does not fit its schema: %s", what, lowerFirst(fault)).WithHelp("%s", lowerFirst(fix)))
	}
	return len(findings) == 0
}

// firstSentence splits text at the first full stop that is not within a quoted value.
func firstSentence(text string) (first, rest string) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case quoted && text[i] == '\\':
			i++
		case text[i] == '"':
			quoted = !quoted
		case !quoted && strings.HasPrefix(text[i:], ". "):
			return text[:i], text[i+2:]
		}
	}
	return text, ""
}

func lowerFirst(sentence string) string {
	first, size := utf8.DecodeRuneInString(sentence)
	if !unicode.IsUpper(first) {
		return sentence
	}
	return string(unicode.ToLower(first)) + sentence[size:]
}

// asAdmitted returns a value as a call sees it: nothing at all counts as an object without fields.
func asAdmitted(value jsonval.Value, s *schema.Schema) jsonval.Value {
	if s == nil {
		return value
	}
	if shape := s.Shape(); value.IsNull() && shape.Is(schema.Object) && shape.Types&schema.Null == 0 {
		return jsonval.NewObject()
	}
	return s.Arrange(value)
}

// isAnswer reports what keeps a value in a file from being an answer of the intent.
func (c *compiler) isAnswer(data *intentfile.Data, output *schema.Schema, what, subject string) bool {
	_, span := data.Locate("")
	switch {
	case data.Value.IsNull() || data.Value.Kind() == jsonval.String && isText(output) && strings.TrimSpace(data.Value.Text()) == "":
		c.report(diag.Errorf(span, "%s is empty", what).WithHelp("write an answer that the intent would accept"))
		return false
	case output == nil && data.Value.Kind() != jsonval.String:
		c.report(diag.Errorf(span, "%s must be text, because the intent has no `output` schema", what).
			WithHelp("write it as text, or describe the answer under `output`"))
		return false
	}
	return c.fits(data, output, what, subject)
}

func isText(output *schema.Schema) bool { return output == nil || output.IsText() }

func (c *compiler) arranged(answer jsonval.Value) jsonval.Value {
	return asAdmitted(answer, c.Schemas.Output)
}

func (c *compiler) checkFallback() {
	if c.Spec.Fallback != nil {
		c.isAnswer(c.Spec.Fallback, c.Schemas.Output, "the fallback", "fallback")
	}
}

func (c *compiler) checkExamples() {
	for _, example := range c.Spec.Examples {
		inputFits := c.fits(&example.Input, c.Schemas.Input, "the example's input", "input")
		if c.leavesOutDerived(&example.Output) && c.isAnswer(&example.Output, c.asked, "the example's output", "output") && inputFits && c.program != nil {
			c.addExample(example)
		}
	}
}

func (c *compiler) addExample(example intentfile.Example) {
	ctx := context.Background()
	input, answer := asAdmitted(example.Input.Value, c.Schemas.Input), c.arranged(example.Output.Value)
	vars := celrules.Vars{Input: input, Now: intentfile.DefaultNow}
	if !c.fitsOwnChoices(ctx, &example, vars) {
		return
	}
	for _, finding := range c.program.Begin(ctx, vars).StaticRules(answer) {
		_, span := example.Output.Locate(finding.Path)
		problem := diag.Errorf(span, "the example breaks the rule `%s`", finding.Check).
			WithHelp("the rule says: %s\na model copies its examples, so correct the example or the rule", finding.Message)
		if finding.OnFail == spec.Warn {
			problem.Severity = diag.Warning
		}
		c.report(problem)
	}
	request, err := c.program.RenderExample(ctx, input)
	if err != nil {
		span, _ := example.Input.Locate("")
		c.report(diag.Errorf(span, "the prompt cannot be filled in from this example's input").WithHelp("%v", err))
	}
	c.examples = append(c.examples, loop.Example{Request: request, Answer: answer})
}
