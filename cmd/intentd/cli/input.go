package cli

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strconv"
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
		if input, err = a.assign(input, p.InputShape(), "input", key, text, cell.AsInJSON); err != nil {
			return input, facts, fmt.Errorf("--set %s: %w", key, err)
		}
	}
	facts, err = a.readValue(flags.contextPath, p.ContextShape())
	return input, facts, err
}

// assign sets the field at a key such as lines[0].sku, reading text as that field's type.
func (a *app) assign(object jsonval.Value, shape *schema.Shape, subject, key, text string, mark cell.DecimalMark) (jsonval.Value, error) {
	name, rest, nested := key, "", false
	if shape.Field(key) == nil {
		name, rest, nested = strings.Cut(strings.TrimPrefix(strings.NewReplacer("[", ".", "]", "").Replace(key), "."), ".")
	}
	set := func(old jsonval.Value, shape *schema.Shape) (jsonval.Value, error) {
		switch path, fromFile := strings.CutPrefix(text, "@"); {
		case nested:
			return a.assign(old, shape, subject, rest, text, mark)
		case fromFile && !strings.HasPrefix(path, "@"):
			return a.readValue(path, shape)
		default: // @@ is a literal @
			return convertTyped(path, shape, mark)
		}
	}
	if index, err := strconv.Atoi(name); err == nil && object.Kind() == jsonval.Array && shape.Items != nil {
		items := slices.Clone(object.Items())
		if index < 0 || index >= len(items) {
			return object, fmt.Errorf("the list has %s, counted from 0", counted(len(items), "item"))
		}
		items[index], err = set(items[index], shape.Items)
		return jsonval.NewArray(items...), err
	}
	if shape.Types&schema.Object == 0 || !object.IsNull() && object.Kind() != jsonval.Object {
		if subject != "input" {
			return object, fmt.Errorf("this part of the %s has no fields to set; give it whole, as JSON", subject)
		}
		return object, errors.New("this input has no fields to set; give it whole with --input FILE, or --input - for standard input")
	}
	if shape.Member(name) == nil {
		return object, fmt.Errorf("the %s has no field `%s`; %s", subject, name, diag.Suggest(name, "fields", shape.FieldNames()))
	}
	value, err := set(object.Get(name), shape.Member(name))
	return object.With(name, value), err
}

// convertTyped reads the text of a --set, and says how to write one that has two readings.
func convertTyped(text string, shape *schema.Shape, mark cell.DecimalMark) (jsonval.Value, error) {
	value, err := cell.Convert(text, shape, cell.Options{Decimal: mark})
	switch unclear, ok := errors.AsType[*cell.Ambiguity](err); {
	case !ok:
		return value, err
	case unclear.Question == cell.WhichDecimal:
		return value, fmt.Errorf("%w. For thousands leave the mark out, and for decimals add a 0 at the end", err)
	case unclear.Question == cell.WhichZone:
		return value, fmt.Errorf("%w. Write it with its zone, as in 2027-01-31T09:00:00+01:00", err)
	default:
		return value, fmt.Errorf("%w. Write the year first and in full, as in 2027-01-31", err)
	}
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
