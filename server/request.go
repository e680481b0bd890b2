package server

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/server/internal/problem"
)

// callRequest is the body of a call. The engine takes the parsed values as they are.
type callRequest struct {
	action         action
	input, context jsonval.Value
	judge          bool
	tags           map[string]string
	timeout        time.Duration
	reply          string
	key            string // from its header
}

var callData = [][]string{{"input"}, {"context"}}

func shapeOf(act action) intake.Shape {
	if act == verify { // the reply is parsed in its turn, and the result holds it four times
		return intake.Shape{Data: callData, Copies: 24}
	}
	return intake.Shape{Data: callData, Copies: 4} // for the prompt and the request to the model
}

func readObject(body, example string) (jsonval.Value, *problem.Problem) {
	fields, err := jsonval.ParseWrapper(body)
	switch {
	case err != nil && strings.TrimSpace(body) == "":
		return fields, badRequest("The body is empty. Send a JSON object such as %s.", example)
	case err != nil && !utf8.ValidString(body):
		return fields, badRequest("The body is not UTF-8%s. Save or send it in that encoding.", whereIn(err))
	case err != nil:
		return fields, badRequest("The body is not usable JSON: %v%s. Send one JSON object, such as %s.", err, whereIn(err), example)
	case fields.Kind() != jsonval.Object:
		return fields, badRequest("The body is a JSON %s. Send an object such as %s.", fields.Kind(), example)
	}
	return fields, nil
}

func readCall(body string, act action) (callRequest, *problem.Problem) {
	request := callRequest{action: act}
	fields, refusal := readObject(body, `{"input": ...}`)
	if refusal != nil {
		return request, refusal
	}
	for _, field := range fields.Members() {
		switch value := field.Value; {
		case field.Name == "input":
			request.input = value
		case field.Name == "context":
			request.context = value
		case field.Name == "judge":
			if request.judge = value.Bool(); value.Kind() != jsonval.Bool && !value.IsNull() {
				return request, badRequest("`judge` is %s. Write true or false, without quotes.", value.Brief())
			}
		case field.Name == "tags":
			hasNull := slices.ContainsFunc(value.Members(), func(tag jsonval.Member) bool { return tag.Value.IsNull() })
			if hasNull || gotype.Decode(value, &request.tags) != nil {
				return request, badRequest("`tags` is %s. Write names with texts, as in {\"customer\": \"c-17\"}.", value.Brief())
			}
		case field.Name == "timeout":
			if request.timeout, _ = time.ParseDuration(value.Text()); request.timeout <= 0 && !value.IsNull() {
				return request, badRequest("`timeout` is %s. Write a length of time above zero with its unit, such as \"8s\" or \"500ms\".", value.Brief())
			}
		case field.Name == "reply" && act == verify:
			request.reply = value.Text()
		default:
			return request, unknownField(field.Name, act)
		}
	}
	if act == verify && fields.Get("reply").Kind() != jsonval.String {
		return request, badRequest("`reply` must be the model's reply as one string. If the reply is JSON, send its text, quoted.")
	}
	return request, nil
}

func whereIn(err error) string {
	syntax, ok := errors.AsType[*jsonval.SyntaxError](err)
	switch {
	case !ok:
		return ""
	case syntax.Pointer == "" || errors.Is(err, jsonval.ErrTooDeep):
		return fmt.Sprintf(" (after %d bytes)", syntax.Offset)
	default:
		return fmt.Sprintf(" (at `%.200s`, after %d bytes)", jsonval.Dotted(syntax.Pointer), syntax.Offset)
	}
}

func unknownField(name string, act action) *problem.Problem {
	if name == "reply" {
		return badRequest("`reply` has no place in a run. To check a reply that you have, end the path with /verify.")
	}
	known := []string{"input", "context", "judge", "tags", "timeout"}
	if act == verify {
		known = append(known, "reply")
	}
	name = fmt.Sprintf("%.80s", name)
	if closest := diag.Closest(name, known); closest != "" {
		return badRequest("The body has the unknown field `%s`. Did you mean `%s`?", name, closest)
	}
	return badRequest("The body has the unknown field `%s`. It takes %s; the intent's own fields go inside `input`.", name, strings.Join(known, ", "))
}

func badRequest(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusBadRequest, format, args...)
}
