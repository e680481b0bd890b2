package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
)

// input is the files of a batch as one table.
type input struct {
	files   []*source
	columns []column
	rows    int // known after survey
}

type column struct {
	name string
	root string // of the target that it has in the first file with such a column; "" if it only rides along
}

// row is a row of the input. Its Number runs on from file to file.
type row struct {
	sheet.Row
	from *source
}

func (r row) read() call { return r.from.read(r.Row) }

func openInput(job *Job) (_ *input, err error) {
	var facts jsonval.Value
	if len(job.Facts) > 0 {
		if facts, err = jsonval.Parse(string(job.Facts)); err != nil {
			return nil, fmt.Errorf("%s is not valid JSON: %w", SettingFacts, err)
		}
	}
	in := new(input)
	for _, path := range job.Inputs {
		file, err := openSource(job, path, facts)
		if err != nil {
			return nil, errors.Join(err, in.close())
		}
		in.add(file)
	}
	if job.Sheet != "" && !slices.ContainsFunc(in.files, func(file *source) bool { return file.Format == sheet.Workbook }) {
		return nil, errors.Join(fmt.Errorf("%s is not a workbook, so it has no sheet `%s`", job.Inputs[0], job.Sheet), in.close())
	}
	return in, nil
}

// add has a file share the columns of the same names that earlier files have.
func (in *input) add(file *source) {
	earlier := make(map[string]int)
	for place, c := range slices.Backward(in.columns) {
		earlier[fold(c.name)] = place
	}
	for i, name := range file.Columns {
		place, shared := earlier[fold(name)]
		if delete(earlier, fold(name)); !shared {
			place, in.columns = len(in.columns), append(in.columns, column{name: name})
			if t := file.targets[i]; t != nil {
				in.columns[place].root = t.path[0]
			}
		}
		file.places = append(file.places, place)
	}
	in.files = append(in.files, file)
}

func (in *input) close() (err error) {
	for _, file := range in.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// each reads the rows from the start. An error ends them.
func (in *input) each(yield func(row, error) bool) {
	number := 0
	for _, file := range in.files {
		for r, err := range file.Rows() {
			number++
			if r.Number = number; !yield(row{r, file}, err) || err != nil {
				return
			}
		}
	}
}

// copied returns a row's cells in the columns of all the files.
func (in *input) copied(r row) sheet.Row {
	copied := sheet.Row{Number: r.Number, Cells: make([]jsonval.Value, len(in.columns))}
	for i, place := range r.from.places {
		copied.Cells[place] = r.Cells[i]
	}
	for _, i := range r.Dates {
		copied.Dates = append(copied.Dates, r.from.places[i])
	}
	return copied
}

// survey reads every row before any is paid for. It counts them, stops at
// anything ambiguous, and offers each readable row to sample until that accepts one.
func (in *input) survey(ctx context.Context, sample func(call) bool) error {
	for _, file := range in.files {
		if err := file.settleDecimals(ctx); err != nil {
			return err
		}
	}
	sampled := false
	for row, err := range in.each {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c := row.read()
		if c.ambiguity != nil {
			return c.ambiguity
		}
		sampled = sampled || len(c.issues) == 0 && sample(c)
		in.rows++
	}
	return nil
}

func (in *input) plan(due int) Plan {
	plan := Plan{Rows: in.rows, Due: due}
	groups := map[string]*[]string{toInput: &plan.Input, toContext: &plan.Context, toLabel: &plan.Labels, "": &plan.Riding}
	for _, c := range in.columns {
		if name := strings.TrimSpace(c.name); name != "" {
			*groups[c.root] = append(*groups[c.root], name)
		}
	}
	for _, file := range in.files {
		if file.Sheet != "" {
			plan.Sheets = append(plan.Sheets, file.Sheet)
		}
	}
	return plan
}
