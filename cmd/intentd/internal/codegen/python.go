package codegen

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/intentd/intentd/internal/loop"
)

//go:embed runtime/client.py
var pythonRuntime string

// pythonReserved are the keywords, and the names that a class's annotations need or that its base has.
var pythonReserved = reserve(`False None True and as assert async await break class continue def del elif else except finally for
	from global if import in is lambda nonlocal not or pass raise return try while with yield
	Any AsyncIntent Config DataUrl Decimal Intent Nullable bool dict dt functools int list pydantic str self
	close construct copy from_orm json parse_file parse_obj parse_raw schema schema_json update_forward_refs validate
	model_computed_fields model_config model_construct model_copy model_dump model_dump_json model_extra model_fields model_fields_set
	model_json_schema model_parametrized_name model_post_init model_rebuild model_validate model_validate_json model_validate_strings`)

// Python returns a module with Pydantic models, a Client and an AsyncClient.
func Python(pipelines []*loop.Pipeline) string {
	model := newModeller()
	intents := model.intents(pipelines)
	f := &pythonFile{types: model.names}
	f.WriteString(header("#", "python") + "# fmt: off\n# ruff: noqa\n" + pythonRuntime)
	for _, intent := range intents {
		for _, t := range intent.declared {
			if t.kind == enum {
				fmt.Fprintf(f, "\n\n%s = OneOf[Literal[%s]]\n", t.name, quoteAll(t.values, strconv.Quote, ", "))
			} else {
				f.record(t)
			}
		}
	}
	f.client("", intents)
	f.client("Async", intents)
	return f.String()
}

type pythonFile struct {
	strings.Builder
	types names
}

func (f *pythonFile) record(t *dataType) {
	fmt.Fprintf(f, "\n\nclass %s(Model):\n", t.name)
	if len(t.fields) == 0 {
		f.WriteString("    pass\n")
	}
	// A field that can keep its name must not lose it to one that is respelled.
	taken := names{}
	for _, field := range t.fields {
		taken[field.name] = true
	}
	for _, field := range t.fields {
		name, annotation, value := f.attribute(field.name), pythonType(field.member), ""
		switch {
		case field.optional && field.nullable:
			annotation = "Nullable[" + pythonType(member{dataType: field.dataType}) + "]"
		case field.optional && field.kind == anything:
			annotation = "Nullable[Any]"
		case field.optional:
			annotation += " | None"
		}
		orNone := ""
		if field.optional {
			value, orNone = " = None", "default=None, "
		}
		if name != field.name { // a plain alias would have type checkers ask for it in the constructor
			name, value = taken.claim(name), fmt.Sprintf(" = pydantic.Field(%svalidation_alias=%q, serialization_alias=%[2]q)", orNone, field.name)
		}
		fmt.Fprintf(f, "    %s: %s%s\n%s", name, annotation, value, docstring("    ", field.description))
	}
}

func (f *pythonFile) client(prefix string, intents []intent) {
	fmt.Fprintf(f, "\n\nclass %sClient(_%[1]sClient):\n%s", prefix, docstring("    ", "The intents of one service."))
	taken := names{}
	for _, intent := range intents {
		output := pythonType(intent.output)
		fmt.Fprintf(f, "\n    @functools.cached_property\n    def %s(self) -> %sIntent[%s, %s, %s]:\n%s        return %[2]sIntent(self, %[7]q, %[5]s)\n",
			taken.claim(f.attribute(intent.name)), prefix, pythonType(intent.input), pythonType(intent.context), output,
			docstring("        ", intent.description), intent.name)
	}
}

// attribute returns the name itself if a class can have an attribute of that name. Python reads names in the form NFKC.
func (f *pythonFile) attribute(name string) string {
	name = lettered(strings.Join(words(norm.NFKC.String(name)), "_"))
	if pythonReserved[name] || f.types[name] {
		return name + "_"
	}
	return name
}

var pythonScalars = map[kind]string{
	anything: "Any", boolean: "bool", integer: "int", number: "Decimal", text: "str",
	file: "DataUrl", date: "dt.date", dateTime: "pydantic.AwareDatetime",
}

func pythonType(m member) string {
	switch {
	case m.nullable:
		return pythonType(member{dataType: m.dataType}) + " | None"
	case m.kind == list:
		return "list[" + pythonType(m.element) + "]"
	case m.kind == dictionary:
		return "dict[str, " + pythonType(m.element) + "]"
	default:
		return m.name + pythonScalars[m.kind]
	}
}

func docstring(indent, text string) string {
	if text = oneLine(text); text == "" {
		return ""
	}
	return indent + `""` + strconv.Quote(text) + `""` + "\n"
}
