package spec

import _ "embed" // for the schemas

// IntentSchema is the JSON Schema of an intent file, for editors.
//
//go:embed intent.schema.json
var IntentSchema string

// ConfigSchema is the JSON Schema of intentd.yaml, for editors.
//
//go:embed config.schema.json
var ConfigSchema string

// ExpressionReference is the reference page on expressions, in Markdown, for editors.
//
//go:embed expressions.md
var ExpressionReference string
