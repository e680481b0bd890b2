package cli

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
)

type inputFlags struct {
	inputPath, contextPath string
	assignments            []string
}

func (f *inputFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.inputPath, "input", "", "the input, as a JSON, YAML or text `file`; - is standard input")
	cmd.Flags().StringArrayVar(&f.assignments, "set", nil, "one input field, as `key=value` or key=@FILE; may be repeated")
	cmd.Flags().StringVar(&f.contextPath, "context", "", "trusted facts for the checks, as a JSON or YAML `file`")
}

func (a *app) readInputs(flags *inputFlags, p *loop.Pipeline) (input, facts jsonval.Value, err error) {
	if input, err = a.readValue(flags.inputPath, p.InputShape()); err != nil {
		return input, facts, err
	}
	for _, assignment := range flags.assignments {
		key, text, ok := strings.Cut(assignment, "=")
		if !ok || key == "" {
			return input, facts, fmt.Errorf("--set %s: write it as key=value, or key=@FILE for the contents of a file", assignment)
		}
		if input, err = a.assign(input, p.InputShape(), "input", key, text); err != nil {
			return input, facts, fmt.Errorf("--set %s: %w", key, err)
		}
	}
	facts, err = a.readValue(flags.contextPath, p.ContextShape())
	return input, facts, err
}

// assign sets the field at a dotted key, reading text as that field's type.
func (a *app) assign(object jsonval.Value, shape *schema.Shape, subject, key, text string) (jsonval.Value, error) {
	if shape.Types&schema.Object == 0 || !object.IsNull() && object.Kind() != jsonval.Object {
		if subject != "input" {
			return object, fmt.Errorf("this part of the %s has no fields to set; give it whole, as JSON", subject)
		}
		return object, errors.New("this input has no fields to set; give it whole with --input FILE, or --input - for standard input")
	}
	name, rest, nested := key, "", false
	if shape.Field(key) == nil {
		name, rest, nested = strings.Cut(key, ".")
	}
	fieldShape := shape.Member(name)
	var value jsonval.Value
	var err error
	switch path, fromFile := strings.CutPrefix(text, "@"); {
	case fieldShape == nil:
		err = fmt.Errorf("the %s has no field `%s`; %s", subject, name, diag.Suggest(name, "fields", shape.FieldNames()))
	case nested:
		value, err = a.assign(object.Get(name), fieldShape, subject, rest, text)
	case fromFile && strings.HasPrefix(path, "@"): // @@ is a literal @
		value, err = cell.Convert(path, fieldShape, cell.Options{})
	case fromFile:
		value, err = a.readValue(path, fieldShape)
	default:
		value, err = cell.Convert(text, fieldShape, cell.Options{})
	}
	return object.With(name, value), err
}

// readValue reads a file as a value of that shape. No path gives null.
func (a *app) readValue(path string, shape *schema.Shape) (jsonval.Value, error) {
	if path == "" {
		return jsonval.Value{}, nil
	}
	data, err := a.readFile(path)
	if err != nil {
		return jsonval.Value{}, err
	}
	if shape.Format == schema.FormatFile {
		return jsonval.NewString("data:" + http.DetectContentType(data) + ";base64," + base64.StdEncoding.EncodeToString(data)), nil
	}
	if path == "-" {
		path = "standard input"
	}
	value, problems := parse.Data(path, data, shape)
	if problems.HasErrors() {
		return jsonval.Value{}, problems.Sorted()
	}
	return value, nil
}

func (a *app) readText(path string) (string, error) {
	data, err := a.readFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return string(data), err
}

func (a *app) readFile(path string) ([]byte, error) {
	source := a.stdin
	if path == "-" {
		if source == nil {
			return nil, errors.New("only one flag can read standard input; give the other a file")
		}
		a.stdin = nil
	} else {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %s", path)
		} else if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, engine.MaxInputBytes+1))
	if len(data) > engine.MaxInputBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, engine.MaxInputBytes>>20)
	}
	return data, err
}
