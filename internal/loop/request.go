package loop

import (
	"slices"

	"github.com/intentd/intentd/provider"
)

// answerRequest builds the request of an attempt: the first request, then the
// latest answer and its findings if there are any.
func (c *call) answerRequest(m *model, coached *coaching, forEdit bool) *request {
	format := c.pipeline.format(m.dialect())
	built := &request{
		Model: m.name, System: c.systemText(format), Schema: format.native,
		Messages:        slices.Concat(format.examples, c.prompt.History, []provider.Message{c.prompt.User}, coached.turns(format, forEdit)),
		Stable:          len(format.examples),
		MaxOutputTokens: c.limits.OutputTokens, Params: c.pipeline.Params,
	}
	if forEdit {
		built.Schema = c.pipeline.nativeEdit(m.dialect(), coached.editRoom)
	}
	if !c.prompt.FixedSystem {
		built.Stable = -1
	}
	return built
}
