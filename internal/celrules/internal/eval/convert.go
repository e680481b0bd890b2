package eval

import (
	"errors"
	"strconv"

	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/jsonval"
)

// JSON returns a value as JSON.
func (s *State) JSON(v Value) (result jsonval.Value, err error) {
	defer s.catch(&err)
	result = s.json(v)
	if KindOf(v)&(Number|List|Object) != 0 {
		if _, err := jsonval.Parse(result.String()); err != nil {
			return jsonval.Value{}, errors.New("the value is nested too deeply or has too long a number")
		}
	}
	return result, nil
}

func (s *State) text(v Value) string {
	switch v := v.(type) {
	case types.String:
		return string(v)
	case *number:
		s.weigh(v.Number)
		s.work(stepsToWrite(v.Number))
		return v.String()
	case *spelled:
		return s.text(asWritten(v))
	case *absent:
		v.write(s)
		return ""
	case types.Bool:
		return strconv.FormatBool(bool(v))
	case date:
		s.work(5)
		return v.String()
	case types.Duration:
		return spellDuration(v.Duration)
	case *list, *object:
		return s.json(v).String()
	default:
		return ""
	}
}

// json charges for the whole size of the result, shared parts as often as
// they occur, because that is what writing it out will cost.
func (s *State) json(v Value) jsonval.Value {
	switch v := v.(type) {
	case *list:
		if v.json != nil {
			return s.weighed(jsonval.NewArray(v.json...))
		}
		s.build(bytesPerItem * v.len())
		items := make([]jsonval.Value, v.len())
		for i, item := range v.all(s) {
			items[i] = s.json(item)
		}
		return jsonval.NewArray(items...)
	case *object:
		if v.shape != nil {
			return s.weighed(jsonval.NewObject(v.json...))
		}
		members := make([]jsonval.Member, v.len())
		for i := range members {
			s.build(bytesPerItem + len(v.name(i)))
			members[i] = jsonval.Member{Name: v.name(i), Value: s.json(v.at(s, i))}
		}
		return jsonval.NewObject(members...)
	case *number:
		return s.weighed(jsonval.NewNumber(s.text(v)))
	case *spelled:
		return s.weighed(v.json)
	case *absent:
		v.write(s)
		return jsonval.Value{}
	case types.Bool:
		return jsonval.NewBool(bool(v))
	case types.Null:
		return jsonval.Value{}
	default:
		return s.weighed(jsonval.NewString(s.text(v)))
	}
}

func (s *State) weighed(v jsonval.Value) jsonval.Value {
	s.work(2 + len(v.Text())/runeBytesPerStep/2)
	s.build(2 * (1 + len(v.Text()))) // once in a buffer and once as a string
	for _, item := range v.Items() {
		s.weighed(item)
	}
	for _, member := range v.Members() {
		s.build(2 * len(member.Name))
		s.weighed(member.Value)
	}
	return v
}
