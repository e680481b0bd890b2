package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
)

// WholeAnswer is the name of an answer that has no fields.
const WholeAnswer = "value"

// Labels make a job one whose rows have right answers, in columns named
// expect.FIELD. It runs only the rows that have any, and follows edits of its input.
type Labels struct {
	Columns map[string]string // by field, the columns that have other names
	// Grade gives the verdict on a row, and its mistakes, for the output.
	Grade func(Row) (verdict, mistakes string)
	// Method describes Grade. An output that was written under another is graded again.
	Method string
}

// Label is the right value of one field of a row's answer.
type Label struct {
	Column string
	Path   []string // empty for the whole answer
	Shape  *schema.Shape
	// Value is null if the answer must not have the field. Of an object it may have only some members.
	Value jsonval.Value
	Err   error // why the cell cannot be read
}

// Pointer returns the label's place in an answer.
func (l Label) Pointer() string { return pointerTo(l.Path) }

// Field returns the name of the label's field, such as ship.city.
func (l Label) Field() string { return cmp.Or(strings.Join(l.Path, "."), WholeAnswer) }

func (l *Labels) fieldIn(column string) (field string, mapped bool) {
	if l != nil {
		for field, name := range l.Columns {
			if fold(name) == fold(column) {
				return field, true
			}
		}
	}
	return "", false
}

func isLabel(column string) bool {
	first, _, _ := strings.Cut(column, ".")
	return fold(first) == toLabel
}

// label returns the target for a field of the answer or, with "", for all of it.
func (f fields) label(field string) *target {
	root := target{path: []string{toLabel}, shape: f.output}
	if field == "" || fold(field) == WholeAnswer && len(f.output.Fields) == 0 {
		return &root
	}
	return root.descend(field, len(f.output.Fields) == 0)
}

func (f fields) labelNames() []string {
	if len(f.output.Fields) == 0 {
		return []string{WholeAnswer}
	}
	return f.output.FieldNames()
}

// checkNotLabel refuses a column that fills no field but was meant as a label. It would go unscored, and might be sent.
func (f fields) checkNotLabel(column string) error {
	if f.labels == nil {
		return nil
	}
	field, mapped := f.labels.fieldIn(column)
	if !mapped {
		_, field, _ = strings.Cut(column, ".")
	}
	if mapped || isLabel(column) {
		return fmt.Errorf("the column %q is for `%s`, which is no field of the answer; %s", column, field, diag.Suggest(field, "fields", f.labelNames()))
	}
	if meant := misspelt(column, toLabel, f.labelNames()); meant != "" {
		return &UnsettledError{SettingLabels, fmt.Sprintf("the column %q looks like right answers. Rename it `%s`", column, meant)}
	}
	return nil
}

func (f fields) checkLabelled(columns []string, targets []*target) error {
	if f.labels == nil {
		return nil
	}
	for _, field := range slices.Sorted(maps.Keys(f.labels.Columns)) {
		name := f.labels.Columns[field]
		// Of several files, one may give the field in a column of the usual name.
		if t := f.label(field); !slices.ContainsFunc(targets, func(other *target) bool { return t != nil && other != nil && slices.Equal(t.path, other.path) }) {
			return fmt.Errorf("there is no column %q to give the right `%s`; %s", name, field, diag.Suggest(name, "columns", columns))
		}
	}
	if fills(targets, toLabel) {
		return nil
	}
	names := f.labelNames()
	likely := max(0, slices.IndexFunc(names, func(name string) bool {
		column := diag.Closest(name, columns)
		return column != "" && diag.Closest(column, names) == name // and not still closer to another field
	}))
	return &UnsettledError{SettingLabels, fmt.Sprintf("no column has right answers. Name one after its field, such as `%s.%s`", toLabel, names[likely])}
}

// labels reads a cell. One that holds a whole answer gives a label for each field that it names.
func (in *source) labels(written jsonval.Value, t *target, flaw error) []Label {
	if flaw == nil && isBlank(written) {
		return nil
	}
	value, err := in.expected(written, t.shape, t.pointed)
	whole := Label{Path: t.path[1:], Shape: t.shape, Value: value, Err: cmp.Or(flaw, err)}
	if len(whole.Path) > 0 || whole.Err != nil || value.Kind() != jsonval.Object {
		return []Label{whole}
	}
	var labels []Label
	for _, member := range value.Members() {
		labels = append(labels, Label{Path: []string{member.Name}, Shape: t.shape.Member(member.Name), Value: member.Value})
	}
	return labels
}

// expected reads a label as any cell is read, and what is nested in it in the same way.
func (in *source) expected(written jsonval.Value, shape *schema.Shape, pointed bool) (value jsonval.Value, err error) {
	switch value = written; {
	case value.IsNull():
		return value, nil
	case strings.EqualFold(strings.TrimSpace(value.Text()), "null") && !slices.ContainsFunc(shape.Enum, value.Equal):
		return jsonval.Value{}, nil
	case value.Kind() == jsonval.Bool && shape.Is(schema.String), value.Kind() == jsonval.Number && shape.Is(schema.Boolean):
		value, err = cell.Convert(value.String(), shape, in.options)
	case value.Kind() == jsonval.String || value.Kind() == jsonval.Number || in.Format == sheet.Workbook && value.Kind() == jsonval.Bool:
		value, err = in.convert(value, shape, pointed)
	}
	switch {
	case err != nil:
		return value, err
	case !value.IsNull() && !shape.Types.Admits(value):
		return value, fmt.Errorf("%s is not %s", value.Brief(), shape.Types&^schema.Null)
	case value.Kind() == jsonval.Array:
		items := slices.Clone(value.Items())
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = in.expected(items[i], shape.Items, false)
		}
		return jsonval.NewArray(items...), err
	case value.Kind() == jsonval.Object:
		members := slices.Clone(value.Members())
		for i := 0; i < len(members) && err == nil; i++ {
			name := members[i].Name
			if shape.Member(name) == nil {
				return value, fmt.Errorf("the answer has no field `%s`; %s", name, diag.Suggest(name, "fields", shape.FieldNames()))
			}
			members[i].Value, err = in.expected(members[i].Value, shape.Member(name), false)
		}
		return jsonval.NewObject(members...), err
	}
	return value, nil
}
