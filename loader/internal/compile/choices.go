package compile

import (
	"context"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// typeChoices finds the enums that get their values with each call, and gives the output their types.
func (c *compiler) typeChoices() {
	output := c.Schemas.Output
	if output.Choices() == nil || c.incomplete {
		return
	}
	for _, choice := range output.Choices() {
		c.Schemas.Choices = append(c.Schemas.Choices, celrules.Choice{Template: c.templateOf(choice, c.Spec.Output), Types: choice.Types})
	}
	typed, problems := output.WithChoiceTypes(celrules.ChoiceTypes(c.Spec, c.Schemas))
	if c.reportSchema(c.Spec.Output, jsonval.Value{}, problems); typed != nil {
		c.Schemas.Output = typed
	}
}

func (c *compiler) refuseChoices(data *intentfile.Data, s *schema.Schema) {
	if s == nil {
		return
	}
	for _, choice := range s.Choices() {
		c.report(diag.Errorf(c.templateOf(choice, data).Span, "only in `output` can an `enum` take its values from the input").
			WithHelp("list the values in square brackets, with commas between them"))
	}
}

func (c *compiler) templateOf(choice schema.Choice, in *intentfile.Data) intentfile.Text {
	if choice.File != "" {
		in = c.referred[choice.File]
	}
	return textAt(in, choice.Pointer, choice.Template)
}

// textAt gives a text in a schema its place in the file.
func textAt(in *intentfile.Data, pointer, value string) intentfile.Text {
	text := intentfile.Text{Value: value}
	_, text.Span = in.Locate(pointer)
	if before := text.Span.File.Text[text.Span.Start-1]; before == '\'' || before == '"' {
		text.Quote = before
	}
	return text
}

// fitsOwnChoices reports whether an example's answer is among the choices that its own input gives.
func (c *compiler) fitsOwnChoices(ctx context.Context, example *intentfile.Example, vars celrules.Vars) bool {
	if c.Schemas.Choices == nil {
		return true
	}
	lists, failure := c.program.Choices(ctx, vars)
	if failure != nil {
		_, span := example.Input.Locate(failure.Path)
		c.report(diag.Errorf(span, "the example's input gives no choices").WithHelp("%s", failure.Message))
		return false
	}
	output, problems := c.asked.WithChoices(lists)
	c.reportSchema(c.Spec.Output, jsonval.Value{}, problems)
	return c.fits(&example.Output, output, "the example's output", "output")
}
