package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
)

// The values that columns fill.
const (
	toInput   = sheet.WholeInput
	toContext = "context"
	toLabel   = "expect"
)

// target is the field that a column fills.
type target struct {
	path     []string // toInput, toContext or toLabel, then the names of fields
	shape    *schema.Shape
	required bool
	// within counts the leading steps of path that end at its last optional
	// object. A required field is needed only once that object is there.
	within  int
	pointed bool // other cells show that its column has decimal points
}

func (t *target) String() string { return strings.Join(t.path, ".") }

// fields are what the columns of a file can fill.
type fields struct {
	input, context, output *schema.Shape
	labels                 *Labels
	typed                  bool // a cell can hold a whole object, as in JSON Lines
	wrapped                bool // the columns input and context are wholes, even if fields have those names
}

func fieldsOf(job *Job, format sheet.Format) fields {
	p := loop.Of(job.Revision)
	return fields{input: p.InputShape(), context: p.ContextShape(), output: p.OutputShape(), labels: job.Labels, typed: format == sheet.JSONLines}
}

// areWrappedIn reports whether a file's first line is like {"input": {...}, "context": {...}}.
func (f fields) areWrappedIn(file *sheet.File) bool {
	column := slices.Index(file.Columns, toInput)
	if field := fieldNamed(f.input, toInput); column < 0 || field != nil && field.Shape.Types&schema.Object != 0 {
		return false
	}
	return firstCell(file, column).Kind() == jsonval.Object
}

// firstCell returns the first value in a column. The survey reports an error in reading it.
func firstCell(file *sheet.File, column int) jsonval.Value {
	for row, err := range file.Rows() {
		if err == nil && row.Problem == "" && !isBlank(row.Cells[column]) {
			return row.Cells[column]
		}
	}
	return jsonval.Value{}
}

func isBlank(value jsonval.Value) bool {
	return value.IsNull() || value.Kind() == jsonval.String && strings.TrimSpace(value.Text()) == ""
}

// find returns the target that a header names, or nil. A bare name is looked
// for in the input first; input.NAME and context.NAME say which is meant.
func (f fields) find(header string) *target {
	if field, mapped := f.labels.fieldIn(header); mapped {
		return f.label(field)
	}
	roots := []target{{path: []string{toInput}, shape: f.input, required: true}, {path: []string{toContext}, shape: f.context}}
	for _, root := range roots {
		if f.wrapped && header == root.path[0] {
			return &root
		}
	}
	for _, root := range roots {
		if found := root.descend(header, false); found != nil {
			return found
		}
	}
	first, rest, dotted := strings.Cut(header, ".")
	for _, root := range roots {
		switch {
		case fold(first) != root.path[0]:
		case dotted:
			return root.descend(rest, len(root.shape.Fields) == 0)
		case f.typed || root.path[0] == toInput && len(root.shape.Fields) == 0:
			return &root
		}
	}
	if f.labels != nil && fold(first) == toLabel {
		return f.label(rest)
	}
	return nil
}

// descend follows a dotted name. With anyName, it may be one that the schema allows but does not list.
func (t target) descend(name string, anyName bool) *target {
	if field := fieldNamed(t.shape, name); field != nil {
		return t.into(*field)
	}
	if first, rest, dotted := strings.Cut(name, "."); dotted {
		if field := fieldNamed(t.shape, first); field != nil {
			return t.into(*field).descend(rest, len(field.Shape.Fields) == 0)
		}
	}
	if name = strings.TrimSpace(name); anyName && name != "" && t.shape.Types&schema.Object != 0 && t.shape.Others != nil {
		return t.into(schema.Field{Name: name, Shape: t.shape.Others})
	}
	return nil
}

func (t target) into(field schema.Field) *target {
	if len(t.path) > 1 && (!t.required || t.shape.Types&schema.Null != 0) {
		t.within = len(t.path)
	}
	return &target{path: append(slices.Clip(t.path), field.Name), shape: field.Shape, required: field.Required, within: t.within}
}

func fieldNamed(shape *schema.Shape, name string) *schema.Field {
	if field := shape.Field(name); field != nil {
		return field
	}
	folded := fold(name)
	if i := slices.IndexFunc(shape.Fields, func(field schema.Field) bool { return fold(field.Name) == folded }); i >= 0 {
		return &shape.Fields[i]
	}
	return nil
}

// fold makes " Max Quantity", "maxQuantity" and "max_quantity" the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_- \t\r\n\u00a0\u200b\ufeff", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func (f fields) countKnown(header []string) (known int) {
	for _, name := range header {
		if f.find(name) != nil {
			known++
		}
	}
	return known
}

// match returns each column's target, which is nil for one that only rides
// along. Facts are the context that all rows share.
func (f fields) match(file *sheet.File, facts jsonval.Value) ([]*target, error) {
	columns, targets := file.Columns, make([]*target, len(file.Columns))
	for i, name := range columns {
		targets[i] = f.find(name)
		if targets[i] == nil && fold(name) == toContext && strings.HasPrefix(strings.TrimSpace(firstCell(file, i).Text()), "{") {
			whole := *f.context
			whole.Types = schema.Object
			targets[i] = &target{path: []string{toContext}, shape: &whole}
		}
	}
	takesAll := !fills(targets, toInput) && len(f.input.Fields) == 0
	for i, name := range columns {
		if targets[i] == nil {
			if err := cmp.Or(f.checkNotContext(name, takesAll), f.checkNotLabel(name)); err != nil {
				return nil, err
			}
		}
	}
	if takesAll {
		f.takeUnnamed(columns, targets)
	}
	filledBy := make(map[string]int)
	for i, t := range targets {
		if t == nil {
			continue
		}
		if other, twice := filledBy[t.String()]; twice {
			return nil, fmt.Errorf("columns %d (%q) and %d (%q) both give `%s`. Rename or remove one", other+1, columns[other], i+1, columns[i], t)
		}
		filledBy[t.String()] = i
	}
	return targets, cmp.Or(f.checkLabelled(columns, targets), f.checkComplete(columns, targets, facts))
}

// checkNotContext refuses a column that fills no field but was meant as
// context. Its fact would be lost and, if the input takes all columns, sent.
func (f fields) checkNotContext(column string, takesAll bool) error {
	prefix, name, dotted := strings.Cut(column, ".")
	names := f.context.FieldNames()
	switch meant := misspelt(column, toContext, names); {
	case meant != "":
		return fmt.Errorf("the column %q fills no field; did you mean `%s`? Rename the column", column, meant)
	case !takesAll || fold(prefix) != toContext:
		return nil
	case dotted:
		return fmt.Errorf("the column %q names no field of the context; %s. Rename or remove the column", column, diag.Suggest(name, "fields", names))
	}
	return fmt.Errorf("a column named %q is never sent to the model. To give the checks a fact, name it like `context.%s`; to send it, give it another name",
		column, append(names, "limit")[0])
}

// misspelt returns the name, such as context.limit, that a column like
// contxt.limit, context.limt or "Context limit" is a slip for, or "".
func misspelt(column, prefix string, fields []string) string {
	column = strings.ToLower(strings.TrimSpace(column))
	if first, rest, dotted := strings.Cut(column, "."); dotted {
		if field := diag.Closest(rest, fields); field != "" && diag.Closest(first, []string{prefix}) != "" {
			return prefix + "." + field
		}
	}
	for _, field := range fields {
		if folded := fold(column); folded == prefix+fold(field) || folded == prefix+"ed"+fold(field) {
			return prefix + "." + field
		}
	}
	return ""
}

// takeUnnamed fills an input that lists no fields: an object takes every
// column that is left, and anything else takes the only one.
func (f fields) takeUnnamed(columns []string, targets []*target) {
	root := target{path: []string{toInput}, shape: f.input, required: true}
	var left []int
	for i, t := range targets {
		if t == nil && fold(columns[i]) != "" && !isLabel(columns[i]) {
			left = append(left, i)
			targets[i] = root.descend(columns[i], true)
		}
	}
	if len(left) == 1 && targets[left[0]] == nil {
		targets[left[0]] = &root
	}
}

// fills reports whether a column gives the value at path, a part of it, or an object around it.
func fills(targets []*target, path ...string) bool {
	return slices.ContainsFunc(targets, func(t *target) bool {
		if t == nil {
			return false
		}
		shared := min(len(t.path), len(path))
		return slices.Equal(t.path[:shared], path[:shared])
	})
}

// checkComplete refuses a file in which no row could pass.
func (f fields) checkComplete(columns []string, targets []*target, facts jsonval.Value) error {
	for _, field := range f.input.Fields {
		if field.Required && !fills(targets, toInput, field.Name) {
			return fmt.Errorf("no column gives the input field `%s`; %s\nRename a column to `%[1]s`, or add a header row if there is none",
				field.Name, diag.Suggest(field.Name, "columns", columns))
		}
	}
	if !fills(targets, toInput) {
		wanted := append(f.input.FieldNames(), toInput)[0]
		return fmt.Errorf("no column gives the input; %s\nName the column to send `%s`", diag.Suggest(wanted, "columns", columns), wanted)
	}
	for _, field := range f.context.Fields {
		if _, shared := facts.Lookup(field.Name); field.Required && !shared && !fills(targets, toContext, field.Name) {
			return &UnsettledError{SettingFacts, fmt.Sprintf("nothing gives the context field `%s`. Add a column named `context.%[1]s`, or give it for all rows", field.Name)}
		}
	}
	return nil
}
