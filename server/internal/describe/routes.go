package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// Operation is what OpenAPI says of a route.
type Operation struct {
	ID, Summary string
	Query       []Parameter
	// Body and Answer name schemas in the folder schemas. Body is "" for a request that has none.
	Body, Answer string
	// Unprocessable names the schema of the problem with status 422, if that says more than others do.
	Unprocessable string
}

// Parameter is a part of a query.
type Parameter struct {
	Name, Description string
	Schema            string // as JSON, or "" for any text
	Required          bool
}

// Route is an operation and where it is served. Path may hold one {parameter}.
type Route struct {
	Method, Path string
	Operation
}

func pathsOf(routes []Route) (paths Object) {
	for _, route := range routes {
		i := slices.IndexFunc(paths, func(path jsonval.Member) bool { return path.Name == route.Path })
		if i < 0 {
			i, paths = len(paths), paths.Nest(route.Path, nil)
		}
		paths[i].Value = paths[i].Value.With(strings.ToLower(route.Method), route.describe().Value())
	}
	return paths
}

func (r Route) describe() Object {
	var parameters []jsonval.Value
	if _, rest, has := strings.Cut(r.Path, "{"); has {
		name, _, _ := strings.Cut(rest, "}")
		parameters = append(parameters, Parameter{Name: name, Required: true}.in("path"))
	}
	for _, parameter := range r.Query {
		parameters = append(parameters, parameter.in("query").With("allowEmptyValue", jsonval.NewBool(!parameter.Required)))
	}
	operation := Object{}.Text("operationId", r.ID).Text("summary", r.Summary).With("parameters", jsonval.NewArray(parameters...))
	if r.Body != "" {
		operation = operation.Nest("requestBody", requestBody(reference(r.Body)))
	}
	responses := Object{}.Nest("200", Object{}.Text("description", "OK").Nest("content", content("application/json", reference(r.Answer))))
	if r.Unprocessable != "" {
		responses = responses.Nest("422", Object{}.Text("description", "A check refuses it.").Nest("content", content("application/problem+json", reference(r.Unprocessable))))
	}
	return operation.Nest("responses", orRefused(responses))
}

func (p Parameter) in(place string) jsonval.Value {
	return Object{}.Text("name", p.Name).Text("in", place).Text("description", p.Description).
		With("required", jsonval.NewBool(p.Required)).With("schema", mustParse(cmp.Or(p.Schema, `{"type": "string"}`))).Value()
}

func content(mediaType string, schema Object) Object {
	return Object{}.Nest(mediaType, Object{}.Nest("schema", schema))
}

func requestBody(schema Object) Object {
	return Object{}.With("required", jsonval.NewBool(true)).Nest("content", content("application/json", schema))
}

func orRefused(responses Object) Object {
	return responses.Nest("default", Object{}.Text("$ref", "#/components/responses/Refused"))
}
