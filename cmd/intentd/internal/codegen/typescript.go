package codegen

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/loop"
)

//go:embed runtime/client.ts
var typeScriptRuntime string

// TypeScript returns a module with types and a Client, which imports nothing.
func TypeScript(pipelines []*loop.Pipeline) string {
	var types, layouts, properties, assignments strings.Builder
	taken := reserve("constructor then") // an object with `then` is taken for a promise
	for _, intent := range newModeller().intents(pipelines) {
		for _, t := range intent.declared {
			types.WriteString("\n" + typeScriptDeclaration(t))
			if t.kind == record {
				layouts.WriteString(recordLayout(t))
			}
		}
		parts := words(intent.name)
		first := min(1, len(parts))
		name := taken.claim(lettered(strings.Join(parts[:first], "") + camel(strings.Join(parts[first:], " "))))
		fmt.Fprintf(&properties, "%s  readonly %s: Intent<%s, %s, %s>;\n",
			jsDoc(intent.description), name, typeScriptType(intent.input), typeScriptType(intent.context), typeScriptType(intent.output))
		fmt.Fprintf(&assignments, "    this.%s = intent(service, %s, { input: %s, context: %s, output: %s });\n",
			name, jsString(intent.name), layout(intent.input), layout(intent.context), layout(intent.output))
	}
	return fmt.Sprintf(`%s// biome-ignore-all format: generated
%s%s
const records: Records = {
%s};

/** The intents of one service. */
export class Client {
%s
  constructor(url: string, token?: string, options: ClientOptions = {}) {
    const service = { ...options, url, token, records };
%s  }
}
`, header("//", "typescript"), typeScriptRuntime, &types, &layouts, &properties, &assignments)
}

func typeScriptDeclaration(t *dataType) string {
	switch {
	case t.kind == enum:
		return fmt.Sprintf("export type %s = %s;\n", t.name, quoteAll(t.values, jsString, " | "))
	case len(t.fields) == 0:
		return fmt.Sprintf("export type %s = Record<string, never>;\n", t.name)
	}
	var fields strings.Builder
	for _, f := range t.fields {
		name, spelled := propertyName(f.name), typeScriptType(f.member)
		if f.optional {
			name += "?"
		}
		fmt.Fprintf(&fields, "%s  %s: %s;\n", jsDoc(f.description), name, spelled)
	}
	return fmt.Sprintf("export interface %s {\n%s}\n", t.name, &fields)
}

var typeScriptScalars = map[kind]string{
	anything: "unknown", boolean: "boolean", integer: "number", number: "number", text: "string", file: "DataUrl", date: "Day", dateTime: "Date",
}

func typeScriptType(m member) string {
	switch {
	case m.nullable:
		return typeScriptType(member{dataType: m.dataType}) + " | null"
	case m.kind == list && m.element.nullable:
		return "(" + typeScriptType(m.element) + ")[]"
	case m.kind == list:
		return typeScriptType(m.element) + "[]"
	case m.kind == dictionary:
		return "Record<string, " + typeScriptType(m.element) + ">"
	default:
		return m.name + typeScriptScalars[m.kind]
	}
}

var layoutScalars = map[kind]string{
	boolean: "boolean", integer: "integer", number: "number", text: "string", file: "string", enum: "string", date: "date", dateTime: "date-time",
}

// layout returns the runtime's Layout for a type.
func layout(m member) string {
	switch m.kind {
	case anything:
		return "null"
	case list:
		return `["list", ` + layout(m.element) + "]"
	case dictionary:
		return `["dictionary", ` + layout(m.element) + "]"
	case record:
		return jsString(m.name)
	default:
		return jsString(layoutScalars[m.kind])
	}
}

// recordLayout returns a record's entry in the runtime's Records.
func recordLayout(t *dataType) string {
	fields := make([]string, len(t.fields))
	for i, f := range t.fields {
		presence := `, "required"`
		if f.optional || f.nullable || f.kind == anything {
			presence = ""
		}
		fields[i] = fmt.Sprintf("[%s, %s%s]", jsString(f.name), layout(f.member), presence)
	}
	return fmt.Sprintf("  %s: [%s],\n", t.name, strings.Join(fields, ", "))
}

var plainProperty = lazy.Regexp(`^[A-Za-z_$][\w$]*$`)

func propertyName(name string) string {
	if plainProperty().MatchString(name) {
		return name
	}
	return jsString(name)
}

func jsString(text string) string { return string(jsonval.AppendString(nil, text)) }

func jsDoc(text string) string {
	if text = oneLine(text); text == "" {
		return ""
	}
	return "  /** " + strings.ReplaceAll(text, "*/", `*\/`) + " */\n"
}
