package eval

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"golang.org/x/text/cases"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/personaldata"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/textmatch"
)

func (l library) addSearches() {
	l.add("contains", `input.email.contains("order")`, givesBool, contains, Text, Text)
	l.add("quotes", `input.email.quotes("order")`, givesBool, quotes, Text, Text)
	l.add("mentions", `input.email.mentions("order")`, givesBool, mentions, Text, Text|Number|Date)
	l.add("mentionsAmount", `input.email.mentionsAmount(output.total)`, givesBool, mentionsAmount, Text, Number)
	l.add("personalData", "output.personalData()", gives(ListOf(personalDatumShape())), personalData, Text)

	rewrite := func(name string, rewritten func(s *State, text string) string) {
		l.add(name, "output.name."+name+"()", givesText, func(s *State, a []Value) Value {
			s.needRoom(4 * len(str(a[0])))
			s.work(8 + len(str(a[0]))/2)
			text := rewritten(s, str(a[0]))
			s.build(len(text))
			return types.String(text)
		}, Text)
	}
	rewrite("lower", func(s *State, text string) string { return cases.Lower(s.reading.locale).String(text) })
	rewrite("upper", func(s *State, text string) string { return cases.Upper(s.reading.locale).String(text) })
	rewrite("fold", func(_ *State, text string) string { return textmatch.Fold(text) })
}

func contains(s *State, args []Value) Value {
	text := str(args[0])
	d := s.document(text)
	if d.exact == nil {
		d.exact = textmatch.NewIndex(text, s.budgetFor(text))
	}
	return types.Bool(d.exact.Contains(str(args[1])))
}

func (s *State) words(text string) *textmatch.Text {
	d := s.document(text)
	if d.words == nil {
		d.words = textmatch.New(text, s.budgetFor(text))
	}
	return d.words
}

func quotes(s *State, args []Value) Value {
	text, passage := s.words(str(args[0])), str(args[1])
	found := text.Quotes(passage)
	if failed := &s.reading.unquoted; found { // that other texts lack it explains nothing
		*failed = slices.DeleteFunc(*failed, func(u unquoted) bool { return u.passage == passage })
	} else if len(*failed) < mostUnquoted {
		*failed = append(*failed, unquoted{text, passage})
	}
	return types.Bool(found)
}

func mentionsAmount(s *State, args []Value) Value {
	text := str(args[0])
	d := s.document(text)
	if d.amounts == nil {
		d.amounts = textmatch.ReadAmounts(text, s.reading.locale, s.budgetFor(text))
	}
	return s.hasNumber(d.amounts, args[1].(*number))
}

func (s *State) hasNumber(numbers *textmatch.Numbers, sought *number) Value {
	s.work(16)
	return types.Bool(s.accept(numbers.Find(sought.String())))
}

func mentions(s *State, args []Value) Value {
	text := str(args[0])
	switch sought := args[1].(type) {
	case *number:
		d := s.document(text)
		if d.numbers == nil {
			d.numbers = textmatch.ReadNumbers(text, s.reading.locale, s.budgetFor(text))
		}
		return s.hasNumber(d.numbers, sought)
	case date:
		if !sought.wholeDay {
			return problem("looks for a time of day; give it the day alone, with `date(...)`")
		}
		d := s.document(text)
		if d.days == nil {
			d.days = textmatch.ReadDays(text, s.reading.locale, s.budgetFor(text))
		}
		return types.Bool(s.accept(d.days.Find(sought.time.Date())))
	default:
		return types.Bool(s.words(text).Mentions(str(sought)))
	}
}

func personalDatumShape() *schema.Shape {
	kind := &schema.Shape{Types: schema.String}
	for _, name := range personaldata.Kinds {
		kind.Enum = append(kind.Enum, jsonval.NewString(string(name)))
	}
	return &schema.Shape{Types: schema.Object, Fields: []schema.Field{
		{Name: "kind", Shape: kind, Required: true}, {Name: "text", Shape: TextShape, Required: true},
	}}
}

func personalData(s *State, args []Value) Value {
	text := str(args[0])
	d := s.document(text)
	if d.personal == nil {
		found := &list{}
		for _, datum := range personaldata.Find(text, s.reading.locale, s.budgetFor(text)) {
			item := newObject()
			item.put(s, types.String("kind"), types.String(datum.Kind))
			found.add(s, item.put(s, types.String("text"), types.String(datum.Text)))
		}
		d.personal = found
	}
	return d.personal
}
