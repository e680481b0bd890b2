package reply

import (
	"cmp"
	"strconv"

	"github.com/intentd/intentd/internal/jsonval"
)

// Lists remembers how long the lists of cut-off replies were, so that a model
// cannot make its answer fit by leaving entries out. The zero value is ready.
type Lists struct {
	cutOff []*outline
}

// Shrinkage is a list that came back shorter. Had and Has count distinct
// entries, since a model that loops writes the same one until it is cut off.
type Shrinkage struct {
	Path     string // JSON Pointer
	Had, Has int
}

// Note counts the complete entries of each list in a reply that was cut off.
func (l *Lists) Note(cutOffReply string) {
	if source := scan(cutOffReply, Want{}).longest; source != "" {
		l.cutOff = append(l.cutOff, outlineOf(source))
	}
}

// Shrunk returns the lists that have fewer entries in answer, as Read gave it,
// than in a reply that was noted. A list that is gone has none.
func (l *Lists) Shrunk(answer jsonval.Value) []Shrinkage {
	if len(l.cutOff) == 0 {
		return nil
	}
	now := outlineOf(answer.String())
	c := comparison{reported: map[string]int{}}
	for _, before := range l.cutOff {
		c.moved = map[uint64]*outline{}
		c.findMoved(before, now)
		c.compare(before, now)
	}
	return c.shrunk
}

type comparison struct {
	path     []string
	moved    map[uint64]*outline // the answer's lists in places that had none, by first entry
	shrunk   []Shrinkage
	reported map[string]int // indexes of shrunk, by path
}

// findMoved finds where a list may have gone that the cut-off reply had under a wrong name or wrapping.
func (c *comparison) findMoved(before, now *outline) {
	if now.isList {
		if !before.isList && now.distinct > 0 {
			c.moved[now.first] = now
		}
		return
	}
	for _, member := range now.parts {
		c.findMoved(before.counterpart(member), member)
	}
}

func (c *comparison) compare(before, now *outline) {
	if moved := c.moved[before.first]; moved != nil && before.isList && !now.isList {
		now = moved
	}
	short := now.distinct < before.distinct
	if short {
		c.report(before.distinct, now.distinct)
	}
	for _, part := range before.parts {
		found := now.counterpart(part)
		if short && found == absent {
			continue // one of the entries just reported
		}
		step := part.step
		if found != absent {
			step = found.step
		}
		c.path = append(c.path, step)
		c.compare(part, found)
		c.path = c.path[:len(c.path)-1]
	}
}

func (c *comparison) report(had, has int) {
	path := ""
	for _, step := range c.path {
		path = jsonval.Join(path, step)
	}
	if i, again := c.reported[path]; again {
		c.shrunk[i].Had = max(c.shrunk[i].Had, had)
		return
	}
	c.reported[path] = len(c.shrunk)
	c.shrunk = append(c.shrunk, Shrinkage{path, had, has})
}

// absent stands for a part that a reply does not have.
var absent = &outline{}

// counterpart finds the part of o that stands for a part of another reply: a
// member by its name, and an entry by its heading, as entries may change
// places, or failing that by its position.
func (o *outline) counterpart(other *outline) *outline {
	switch alike := o.byHeading[other.heading]; {
	case alike != nil:
		return alike
	case o.isList:
		return cmp.Or(o.byStep[strconv.Itoa(other.rank)], absent)
	default:
		return cmp.Or(o.byStep[other.step], absent)
	}
}
