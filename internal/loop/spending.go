package loop

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

// spending is what some requests cost.
type spending struct {
	modelCalls int
	usage      provider.Usage
	costUSD    float64 // of the models that have a price
	unpriced   bool    // one has none
}

func (s spending) plus(more spending) spending {
	s.usage.Add(more.usage)
	return spending{s.modelCalls + more.modelCalls, s.usage, s.costUSD + more.costUSD, s.unpriced || more.unpriced}
}

func (m *model) bill(usage provider.Usage, replies int) spending {
	usage.InputTokens, usage.OutputTokens = max(0, usage.InputTokens), max(0, usage.OutputTokens) // a count below zero buys no room
	spent := spending{modelCalls: replies, usage: usage, unpriced: m.price == nil}
	if m.price == nil {
		return spent
	}
	const usualWriteRate = 1.25
	read, write := m.price.Input, m.price.Input*usualWriteRate
	if m.price.CachedInput != nil {
		read = *m.price.CachedInput
	}
	if m.price.CacheWrite != nil {
		write = *m.price.CacheWrite
	}
	spent.costUSD = (float64(usage.InputTokens-usage.CachedTokens-usage.CacheWriteTokens)*m.price.Input +
		float64(usage.CachedTokens)*read + float64(usage.CacheWriteTokens)*write + float64(usage.OutputTokens)*m.price.Output) / 1e6
	return spent
}

// billReply does not let a server that reports no usage answer for free.
func (c *call) billReply(m *model, built *request, got *modelReply) spending {
	if got.Usage.InputTokens > 0 || got.Usage.OutputTokens > 0 {
		return m.bill(got.Usage, 1)
	}
	if c.limits.Tokens == 0 && c.limits.CostUSD == 0 {
		return spending{modelCalls: 1, unpriced: true}
	}
	const bytesPerToken = 4
	sent := len(built.System)
	for _, message := range built.Messages {
		sent += len(message.Text)
	}
	got.Usage = provider.Usage{InputTokens: sent / bytesPerToken, OutputTokens: len(got.Text) / bytesPerToken}
	got.Warnings = append(slices.Clip(got.Warnings), m.fullName+" did not say how many tokens it used, so they are estimated for the limits.")
	return m.bill(got.Usage, 1)
}

func overLimit(check, format string, args ...any) *halt {
	return haltf(engine.EndOverLimit, engine.FromGuardrail, check, format+" Raise limits."+check+" to allow more.", args...)
}

// exhausted stops a model call that the limits leave no room for.
func (c *call) exhausted(spent spending) *halt {
	switch limits := c.limits; {
	case spent.modelCalls >= limits.ModelCalls:
		return overLimit(engine.CheckModelCalls, "The call reached its limit of %d model calls.", limits.ModelCalls)
	case limits.Tokens > 0 && spent.usage.Total() >= limits.Tokens:
		return c.outOfTokens(spent)
	case limits.CostUSD > 0 && spent.costUSD >= limits.CostUSD:
		return c.outOfMoney(spent)
	}
	return nil
}

// overspent stops an answer from passing if getting it broke a limit. What a
// reply costs is known only once it has come.
func (c *call) overspent(ctx context.Context, spent spending) *halt {
	switch limits := c.limits; {
	case limits.Tokens > 0 && spent.usage.Total() > limits.Tokens:
		return c.outOfTokens(spent)
	case limits.CostUSD > 0 && spent.costUSD > limits.CostUSD:
		return c.outOfMoney(spent)
	}
	return c.interrupted(ctx)
}

func (c *call) outOfTokens(spent spending) *halt {
	return overLimit(engine.CheckTokens, "The call used %d tokens, and its limit is %d.", spent.usage.Total(), c.limits.Tokens)
}

func (c *call) outOfMoney(spent spending) *halt {
	return overLimit(engine.CheckCost, "The call cost $%.6f, and its limit is $%.6f.", spent.costUSD, c.limits.CostUSD)
}

// unaffordable stops a request whose text alone would break a limit, so that no reply to it could pass.
func (c *call) unaffordable(m *model, built *request, spent spending) *halt {
	if c.limits.Tokens == 0 && c.limits.CostUSD == 0 {
		return nil
	}
	tokens := fewestTokens(built.System)
	for _, message := range built.Messages {
		tokens += fewestTokens(message.Text)
	}
	least := m.bill(provider.Usage{InputTokens: tokens, CachedTokens: tokens}, 0)
	switch total := spent.plus(least); {
	case c.limits.Tokens > 0 && total.usage.Total() > c.limits.Tokens:
		return overLimit(engine.CheckTokens, "The request was not sent: it has at least %d tokens, and the call has %d left.",
			tokens, c.limits.Tokens-spent.usage.Total())
	case c.limits.CostUSD > 0 && total.costUSD > c.limits.CostUSD:
		return overLimit(engine.CheckCost, "The request was not sent: it would cost at least $%.6f, and the call has $%.6f left.",
			least.costUSD, c.limits.CostUSD-spent.costUSD)
	}
	return nil
}

// fewestTokens errs low for any tokenizer and script: a word is at least one
// token, and few tokens hold more than twelve bytes of letters and digits.
func fewestTokens(text string) (tokens int) {
	const longestToken = 12
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '\'' }) {
		tokens += max(1, len(word)/longestToken)
	}
	return tokens
}
