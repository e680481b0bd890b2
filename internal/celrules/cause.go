package celrules

import (
	"errors"
	"strconv"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
)

// cause is why a rule or adjustment could not be worked out. The zero cause is none.
type cause struct {
	err     error
	failure *eval.Failure // err, if it is the failure of a part of an expression
	fact    check.Path    // the part of the input or context that is at fault, or ""
}

// copiedFact is a field of the answer that an adjustment always sets from a fact.
type copiedFact struct {
	target, fact check.Path
	optional     bool // the call goes on without it
}

func (p *Program) causeOf(err error) cause {
	failure, ok := errors.AsType[*eval.Failure](err)
	if !ok {
		return cause{err: err}
	}
	c := cause{err, failure, check.Path(failure.Culprit.Fact)}
	for _, copied := range p.copiedFacts {
		if check.Path(failure.Culprit.Path).Within(copied.target) {
			c.fact = copied.fact
		}
	}
	return c
}

// obstacle says why asking the model again would be to blame it for what it did not do.
func (c cause) obstacle() Obstacle {
	switch {
	case errors.Is(c.err, eval.ErrBudget):
		return SpentBudget
	case c.fact != "" || c.failure != nil && !c.failure.Culprit.Answer:
		return MissingFact
	}
	return NoObstacle
}

func (c cause) readsContext() bool { return c.failure != nil && c.failure.ReadsContext }

// lookedUpIn returns the facts among which the answer picked one that is not there or does not fit, or "".
func (c cause) lookedUpIn() check.Path {
	if c.failure == nil || !c.failure.Culprit.Answer {
		return ""
	}
	return c.fact.Fixed()
}

// describe returns the cause as the end of a sentence, and what the app can do about it.
func (c cause) describe() string {
	text := check.OneLine(c.err.Error())
	switch {
	case c.obstacle() == NoObstacle:
		return text + "."
	case c.failure == nil:
		return text + ". Send less in one call, or make the rules cheaper: work out once under `let` what a loop repeats, " +
			"and use `in`, `isUnique()` or `isSubsetOf()` in place of a loop inside a loop."
	case c.fact == "":
		return text + ". Correct the expression in the intent's file."
	}
	if c.failure.Key != "" {
		text += " for " + strconv.Quote(eval.Shorten(c.failure.Key, longestSource))
	}
	text += ". " + checkFact(c.fact)
	if c.failure.Key != "" && c.lookedUpIn() != "" {
		text += " If it is the answer that is wrong, add a rule that says so, as in `... in " + c.fact.String() + "`."
	} else if name := c.fact.Table(); name != "" && c.failure.Absent {
		text += " If it is the answer that may be wrong, add a rule that says so, as in `has(tables." + name + ".find(...))`."
	}
	return text
}

func checkFact(fact check.Path) string {
	if name := fact.Table(); name != "" {
		return "That is not the model's to repair: check the rows of the table `" + name + "`."
	}
	return "That is not the model's to repair: check `" + fact.Fixed().String() + "` in what the app sends."
}
