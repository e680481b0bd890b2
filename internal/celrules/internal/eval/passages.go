package eval

import (
	"math"

	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/textmatch"
)

var (
	wholeShape = &schema.Shape{Types: schema.Integer}
	chunkShape = &schema.Shape{Types: schema.Object, Fields: []schema.Field{
		{Name: "text", Shape: TextShape, Required: true}, {Name: "start", Shape: wholeShape, Required: true},
	}}
	locationShape = &schema.Shape{Types: schema.Object | schema.Null, Fields: []schema.Field{
		{Name: "start", Shape: wholeShape, Required: true}, {Name: "end", Shape: wholeShape, Required: true}, {Name: "page", Shape: wholeShape, Required: true},
	}}
)

func (l library) addPassages() {
	l.add("chunks", "input.text.chunks(8000)", gives(ListOf(chunkShape)), chunks, Text, Number)
	l.add("chunks", "", gives(ListOf(chunkShape)), chunks, Text, Number, Number)
	l.add("locate", "input.text.locate(output.quote)", gives(locationShape), locate, Text, Text)
	l.add("locate", "", gives(locationShape), locate, Text, Text, Number)
}

func chunks(s *State, args []Value) Value {
	size, ok := position(args[1], math.MaxInt32)
	if !ok || size == 0 {
		return problemWith(1, "needs a size that is a whole number above 0")
	}
	overlap := 0
	if len(args) > 2 {
		if overlap, ok = position(args[2], size/2); !ok {
			return problemWith(2, "needs an overlap that is a whole number, and at most half of the size")
		}
	}
	made := &list{}
	for start, text := range textmatch.Chunks(str(args[0]), size, overlap) {
		s.work(len(text))
		s.build(2 * bytesPerItem)
		made.add(s, container(jsonval.Builder{}.Text("text", text).With("start", jsonval.NewInt(int64(start))).Value(), chunkShape))
	}
	return made
}

func locate(s *State, args []Value) Value {
	from := 0
	if len(args) > 2 {
		var ok bool
		if from, ok = position(args[2], math.MaxInt32); !ok {
			return problemWith(2, "needs a position that is a whole number, from 0")
		}
	}
	at, found := s.words(str(args[0])).LocateFrom(str(args[1]), from)
	if !found {
		return types.NullValue
	}
	s.build(3 * bytesPerItem)
	number := func(n int) jsonval.Value { return jsonval.NewInt(int64(n)) }
	return container(jsonval.Builder{}.With("start", number(at.Start)).With("end", number(at.End)).With("page", number(at.Page)).Value(), locationShape)
}
