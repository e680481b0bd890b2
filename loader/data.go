package loader

import (
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/parse"
)

// ReadData reads an input or context file the way a test's input_file is
// read: as JSON, YAML or text, as its name and the shape (such as a
// revision's InputShape) call for. Pass the value to Run or
// engine.WithFacts. An error is [Diagnostics].
func ReadData(name string, data []byte, shape *schema.Shape) (jsonval.Value, error) {
	value, problems := parse.Data(name, data, shape)
	if problems.HasErrors() {
		return jsonval.Value{}, problems.Sorted()
	}
	return value, nil
}
