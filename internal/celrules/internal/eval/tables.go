package eval

import (
	"fmt"

	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/table"
)

// Table is one of an intent's tables.
type Table struct {
	*table.Table
	Name string
}

// LookUp is a use of `find` or `closest`, by the positions of its table and columns.
type LookUp struct {
	Table   int
	Columns []int
	Closest bool
}

// Tables are an intent's tables, ready for its look-ups. They never change.
type Tables struct {
	all        []Table
	indexes    []*table.Index // this and the next are in the order of the look-ups
	likenesses []*table.Likeness
}

// NewTables builds what the look-ups need, so that no call has to.
func NewTables(all []Table, lookUps []LookUp) *Tables {
	t := &Tables{all, make([]*table.Index, len(lookUps)), make([]*table.Likeness, len(lookUps))}
	for i, l := range lookUps {
		if l.Closest {
			t.likenesses[i] = all[l.Table].Likeness(l.Columns[0])
		} else {
			t.indexes[i] = all[l.Table].Index(l.Columns)
		}
	}
	return t
}

// Index returns what serves a look-up by its number, or nil if that is not a `find`.
func (t *Tables) Index(lookUp int) *table.Index { return t.indexes[lookUp] }

// ReadTables returns the variable `tables`.
func ReadTables(s *State, _ *frame, _ operands) Value {
	if s.variables[tables] == nil {
		all := newObject()
		for _, t := range s.Tables.all {
			all.put(s, types.String(t.Name), &list{rows: t.Table})
		}
		s.variables[tables] = all
	}
	return s.variables[tables]
}

func (s *State) row(of *table.Table, position int) Value {
	s.work(4 * len(of.Shape.Items.Fields))
	row := container(of.Row(position), of.Shape.Items).(*object)
	row.isRow = true
	return row
}

// Find returns the row that has its operands in the columns of a look-up, or null. The first of the site's Args is the table.
func Find(site *Site, number int, l LookUp) Op {
	return func(s *State, f *frame, args operands) Value {
		in, values := s.Tables.all[l.Table], make([]jsonval.Value, len(args))
		for i, arg := range args {
			v, column := s.run(f, arg), in.Shape.Items.Fields[l.Columns[i]].Shape
			wanted := SoughtKinds(column)
			if failed(v) || isUnseen(v) || KindOf(v)&wanted == 0 {
				return site.Args[i+1].misfit(v, wanted)
			}
			if v = readAs(v, KindsOf(column)); KindOf(v) == Date && column.Format == formatDay {
				v = s.localDay(v.(date))
			}
			if KindOf(v) != Null {
				values[i] = s.json(v)
			}
			s.work(20 + len(values[i].Text()))
		}
		switch first, second := s.Tables.indexes[number].Find(values); {
		case first < 0:
			return types.NullValue
		case second >= 0:
			return types.WrapErr(site.blaming(site.Args[0], fmt.Sprintf("fits both %s and %s", in.Place(first), in.Place(second))))
		default:
			return s.row(in.Table, first)
		}
	}
}

// SoughtKinds returns what can be looked for in a column.
func SoughtKinds(column *schema.Shape) Kind {
	kinds := KindsOf(column) & Keys
	if kinds&Date != 0 {
		kinds |= Text
	}
	return kinds | Null
}

// Closest returns the rows most like its first operand, and as many as its second.
func Closest(site *Site, number int, l LookUp) Op {
	return func(s *State, f *frame, args operands) Value {
		text, count := s.run(f, args[0]), s.run(f, args[1])
		if failed(text) || KindOf(text)&Text == 0 {
			return site.Args[1].misfit(text, Text)
		} else if KindOf(count)&Number == 0 {
			return site.Args[2].misfit(count, Number)
		}
		most, ok := position(meaningOf(count), table.MostClosest)
		if !ok {
			return types.WrapErr(site.blaming(site.Args[2], fmt.Sprintf("needs a whole number of rows, up to %d", table.MostClosest)))
		}
		in, found := s.Tables.all[l.Table].Table, &list{}
		s.work(in.Len()/2 + 50*min(in.Len(), 400))
		for _, position := range s.Tables.likenesses[number].Closest(s.text(text), most) {
			found.add(s, s.row(in, position))
		}
		return found
	}
}
