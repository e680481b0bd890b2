package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/maypok86/otter/v2"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
)

// offerChoices gives the call a pipeline whose output has the values of its choices.
func (c *call) offerChoices(ctx context.Context) *halt {
	p := c.pipeline
	if p.Output == nil || p.Output.Choices() == nil {
		return nil
	}
	lists, failure := p.Program.Choices(ctx, c.vars)
	if failure != nil {
		if stop := c.interrupted(ctx); stop != nil {
			return stop
		}
		stop := badInput(engine.CheckInput, "%s", failure.Message)
		stop.issues[0].Path = failure.Path
		return stop
	}
	choices, known := jsonval.NewArray(lists...).String(), p.byChoices.cache()
	offering, repeated := known.GetIfPresent(choices)
	if repeated {
		offering.repeated.Store(true)
	} else {
		var err error
		if offering, err = p.offering(choices); err != nil {
			return badInput(engine.CheckInput, "The choices cannot be offered: %v.", err)
		}
		known.Set(choices, offering)
	}
	c.pipeline = offering
	return nil
}

// worthCaching is false until the same choices have come twice, since a provider may charge for caching a prompt.
func (p *Pipeline) worthCaching() bool { return p.choices == "" || p.repeated.Load() }

// offering takes the lists as JSON, so that the pipeline keeps nothing else of a call's input alive.
func (p *Pipeline) offering(choices string) (*Pipeline, error) {
	lists, err := jsonval.Parse(choices)
	if err != nil {
		return nil, err
	}
	output, problems := p.Output.WithChoices(lists.Items())
	asked := output
	if output != nil && p.asked() != p.Output {
		asked, problems = p.Asked.WithChoices(lists.Items())
	}
	if asked == nil {
		return nil, errors.New(problems[0].Help)
	}
	offering := &Pipeline{Definition: p.Definition, choices: choices, plainShape: p.OutputShape()}
	offering.Output, offering.Asked = output, asked
	for _, list := range lists.Items() {
		offering.lists = append(offering.lists, list.String())
	}
	return offering, nil
}

// systemText adds the format's instruction to the author's, less any long list of choices that the prompt has already.
func (c *call) systemText(f *format) string {
	const worthLeavingOut = 200 // bytes
	authors, whole := strings.TrimRight(c.prompt.System, "\n"), f.system(c.prompt.System)
	for _, list := range c.pipeline.lists {
		if len(list) >= worthLeavingOut && (strings.Contains(c.prompt.User.Text, list) || strings.Contains(authors, list)) {
			pointer := jsonval.NewString(fmt.Sprintf("One value from the list that begins %.40s", list))
			whole = whole[:len(authors)] + strings.ReplaceAll(whole[len(authors):], `"enum":`+list, `"$comment":`+pointer.String())
		}
	}
	return whole
}

// offerings are the pipelines for the choices that calls have lately brought.
type offerings struct {
	once    sync.Once
	entries *otter.Cache[string, *Pipeline]
}

func (o *offerings) cache() *otter.Cache[string, *Pipeline] {
	// A pipeline takes some ten times the bytes of its choices. However long they are, a few are kept.
	const mostBytes, leastEach, mostEach = 1 << 20, 4 << 10, 256 << 10
	o.once.Do(func() {
		o.entries = otter.Must(&otter.Options[string, *Pipeline]{
			MaximumWeight: mostBytes,
			Weigher:       func(choices string, _ *Pipeline) uint32 { return uint32(min(leastEach+len(choices), mostEach)) },
			Executor:      func(upkeep func()) { upkeep() },
		})
	})
	return o.entries
}
