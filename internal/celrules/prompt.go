package celrules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// Prompt is the rendered text of one call.
type Prompt struct {
	System      string
	FixedSystem bool // System is the same in every call
	History     []provider.Message
	User        provider.Message // the prompt, any appended input, and the input's files
	Criteria    string
}

type promptPlan struct {
	system                  []template
	fixedSystem             bool
	user, history, criteria template
	choices                 []choice

	appendsInput bool
	historyReads []check.Read
}

// Render fills in the templates. An error is in plain words, names the line
// of the file and holds no values.
func (p *Program) Render(ctx context.Context, vars Vars) (Prompt, error) {
	s := eval.NewState(ctx, vars.Now)
	defer s.Release()
	prompt, err := p.renderUser(s, vars.Input)
	if err != nil {
		return Prompt{}, err
	}
	prompt.FixedSystem = p.prompt.fixedSystem
	for _, part := range p.prompt.system {
		text, err := part.render(s, 0)
		if err != nil {
			return Prompt{}, err
		}
		prompt.System = paragraphs(prompt.System, text)
	}
	var failure *renderError
	if prompt.Criteria, failure = p.prompt.criteria.render(s, 0); failure == nil {
		prompt.History, failure = p.prompt.history.turns(s)
	}
	if failure != nil {
		return Prompt{}, failure
	}
	return prompt, nil
}

// RenderExample returns the user turn of an example, at [intentfile.DefaultNow].
func (p *Program) RenderExample(ctx context.Context, input jsonval.Value) (provider.Message, error) {
	prompt, err := p.renderUser(eval.NewState(ctx, intentfile.DefaultNow), input)
	return prompt.User, err
}

func (p *Program) renderUser(s *eval.State, input jsonval.Value) (Prompt, error) {
	input, files := p.takeFiles(input)
	p.bind(s, input, jsonval.Value{})
	text, err := p.prompt.user.render(s, 0)
	if err != nil {
		return Prompt{}, err
	}
	if p.prompt.appendsInput {
		text = paragraphs(text, inputBlock(p.prompt.withoutHistory(p.prompt.withoutChoices(s, input))))
	}
	if strings.TrimSpace(text) == "" && len(files) == 0 {
		return Prompt{}, p.prompt.user.failure(hole{}, errors.New("with this input the prompt is empty"))
	}
	return Prompt{User: provider.Message{Role: provider.User, Text: text, Files: files}}, nil
}

func paragraphs(first, second string) string {
	switch {
	case strings.TrimSpace(first) == "":
		return second
	case strings.TrimSpace(second) == "":
		return first
	default:
		return strings.TrimRight(first, "\n") + "\n\n" + second
	}
}

// withoutHistory returns the input less the lists that are sent as earlier turns.
func (p *promptPlan) withoutHistory(input jsonval.Value) jsonval.Value {
	isHistory := func(path check.Path, v jsonval.Value) bool {
		return v.Kind() == jsonval.Array && slices.ContainsFunc(p.historyReads, func(r check.Read) bool { return r.Path == path })
	}
	if isHistory(check.InputPath, input) {
		return jsonval.Value{}
	}
	if len(p.historyReads) == 0 || input.Kind() != jsonval.Object {
		return input
	}
	rest := slices.DeleteFunc(slices.Clone(input.Members()), func(m jsonval.Member) bool {
		return isHistory(check.InputPath.Join(m.Name), m.Value)
	})
	if len(rest) == 0 {
		return jsonval.Value{}
	}
	return jsonval.NewObject(rest...)
}

// turns evaluates a history.
func (t *template) turns(s *eval.State) ([]provider.Message, *renderError) {
	if len(t.holes) == 0 {
		return nil, nil
	}
	refuse := func(format string, args ...any) *renderError {
		return t.failure(t.holes[0], fmt.Errorf(format, args...))
	}
	list, err := evalJSON(s, t.holes[0].code)
	if err != nil {
		return nil, refuse("%w", err)
	}
	if list.Kind() != jsonval.Array && !list.IsNull() {
		return nil, refuse("the history is not a list of turns")
	}
	var turns []provider.Message
	for i, turn := range list.Items() {
		role := provider.Role(turn.Get("role").Text())
		text, hasText := turn.Lookup("text")
		switch {
		case role != provider.User && role != provider.Assistant:
			return nil, refuse("turn %d of the history needs a `role` that is `user` or `assistant`", i+1)
		case text.Kind() != jsonval.String && !text.IsNull(), !hasText && len(turn.Members()) > 1:
			return nil, refuse("turn %d of the history needs its words as text under `text`", i+1)
		case strings.TrimSpace(text.Text()) != "":
			turns = append(turns, provider.Message{Role: role, Text: text.Text()})
		}
	}
	return turns, nil
}

func evalJSON(s *eval.State, code *eval.Expr) (jsonval.Value, error) {
	value, err := code.Eval(s)
	if err != nil {
		return jsonval.Value{}, err
	}
	return s.JSON(value)
}
