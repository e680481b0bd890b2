// Package evaluation runs what the Evaluate page asks for: rows from a browser
// or from reviews, on an intent's saved file and on a draft of it.
package evaluation

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/eval"
	"github.com/intentd/intentd/internal/export"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/store"
)

// Order is an evaluation to run.
type Order struct {
	Intent   string            `json:"intent"`
	Path     string            `json:"path"`    // of its file
	Unsaved  map[string]string `json:"unsaved"` // texts by path, to compare with the saved files
	File     *Upload           `json:"file"`
	Reviewed bool              `json:"reviewed"` // whether the answers that people decided are rows too
	Context  jsonval.Value     `json:"context"`
	Cells    struct {
		Decimal  cell.DecimalMark `json:"decimal"`
		Dates    cell.DateOrder   `json:"dates"`
		Century  int              `json:"century,string"`
		Timezone string           `json:"timezone"`
	} `json:"cells"`
}

// Upload is a spreadsheet.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Progress is how far one run has come.
type Progress struct {
	Run  string `json:"run"`
	Done int    `json:"done"`
	Rows int    `json:"rows"`
}

// Report is what an evaluation came to. In its rows, the file of a reviewed answer is "".
type Report struct {
	Runs     []*eval.Figures `json:"runs"`
	Others   []eval.Row      `json:"others"` // the first rows of the last run that are not right, and got no worse
	Reviewed export.Counts   `json:"reviewed"`
	Stopped  string          `json:"stopped"` // why rows are left
}

// Refusal is why an evaluation could not be run.
type Refusal struct {
	Message string `json:"message"`
	InCells bool   `json:"in_cells"` // the page's choices for reading cells would mend it
}

// The names of the runs.
const saved, draft = "saved", "draft"

const (
	rowsAtOnce   = 16
	mostOthers   = 50
	reviewedFile = "the answers from Review.jsonl"
)

// unrecorded keeps the calls out of the store, or every held row would land in Review.
type unrecorded struct{}

func (unrecorded) Record(context.Context, *engine.Record) error { return nil }

// Run runs an order. Kept is where decisions come from, and may be nil.
func Run(ctx context.Context, catalog *loader.Catalog, kept *store.Store, order Order, onProgress func(Progress)) (*Report, *Refusal) {
	dir, err := os.MkdirTemp("", "intentd-rows-")
	if err != nil {
		return nil, &Refusal{Message: err.Error()}
	}
	defer os.RemoveAll(dir)
	r := runner{order: order, dir: dir, onProgress: onProgress}
	if err := r.run(ctx, catalog, kept); err != nil {
		return nil, r.explain(err)
	}
	return &r.report, nil
}

type runner struct {
	order      Order
	dir        string // holds the rows
	onProgress func(Progress)
	report     Report
}

func (r *runner) run(ctx context.Context, catalog *loader.Catalog, kept *store.Store) error {
	runs, err := r.contenders(catalog)
	if err != nil {
		return err
	}
	inputs, err := r.writeRows(ctx, kept, runs[0].Revision)
	if err != nil {
		return err
	}
	chosen := r.order.Cells
	cells := cell.Options{Decimal: chosen.Decimal, Dates: chosen.Dates, Century: chosen.Century}
	if chosen.Timezone != "" {
		if cells.Zone, err = time.LoadLocation(chosen.Timezone); err != nil {
			return err
		}
	}
	for i, run := range runs {
		runs[i].Job = batch.Job{
			Revision: run.Revision, Inputs: inputs, Facts: r.order.Context.AppendJSON(nil), Cells: cells, Concurrency: rowsAtOnce,
			Options:    []engine.Option{func(o *engine.Options) { o.Recorder = unrecorded{} }},
			OnStart:    func(plan batch.Plan) { r.onProgress(Progress{run.Name, 0, plan.Due}) },
			OnProgress: func(status batch.Status) { r.onProgress(Progress{run.Name, status.Ran, status.Ran + status.Left}) },
		}
	}
	others := map[string][]eval.Row{}
	figures, err := eval.Evaluate(ctx, eval.Job{Runs: runs, OnRow: func(run *eval.Figures, row eval.Row) {
		gotWorse := row.Was == eval.Right || row.Verdict == eval.Wrong && row.Was != "" && row.Was != eval.Wrong
		if row.Verdict != eval.Right && !gotWorse && len(others[run.Name]) < mostOthers {
			others[run.Name] = append(others[run.Name], row)
		}
	}})
	if err == nil {
		r.finish(figures, others[figures[len(figures)-1].Name])
	}
	return err
}

func (r *runner) contenders(catalog *loader.Catalog) ([]eval.Run, error) {
	revision, problems := catalog.Draft(r.order.Intent, nil)
	if revision == nil {
		return nil, fmt.Errorf("the saved file cannot run. Mend it on the Edit page, and save it.\n%w", problems)
	}
	runs := []eval.Run{{Name: saved, Job: batch.Job{Revision: revision}}}
	if len(r.order.Unsaved) > 0 {
		edited, problems := catalog.DraftFile(r.order.Path, r.order.Unsaved)
		if edited == nil {
			return nil, fmt.Errorf("your unsaved text cannot run yet. Mend it on the Edit page.\n%w", problems)
		}
		runs = append(runs, eval.Run{Name: draft, Job: batch.Job{Revision: edited}})
	}
	return runs, nil
}

// writeRows returns the paths of the files that it wrote.
func (r *runner) writeRows(ctx context.Context, kept *store.Store, today *loader.Revision) (paths []string, err error) {
	if file := r.order.File; file != nil {
		if !filepath.IsLocal(file.Name) || filepath.Base(file.Name) != file.Name || file.Name == reviewedFile {
			return nil, fmt.Errorf("the file's name %q cannot be used. Rename it, and choose it again", file.Name)
		}
		paths = append(paths, filepath.Join(r.dir, file.Name))
		if err := os.WriteFile(paths[0], file.Data, 0o600); err != nil {
			return nil, err
		}
	}
	if r.order.Reviewed && kept != nil {
		path := filepath.Join(r.dir, reviewedFile)
		if r.report.Reviewed, err = export.Write(path, kept.Labelled(ctx, r.order.Intent), loop.Of(today).Pipeline); err != nil {
			return nil, err
		} else if r.report.Reviewed.Rows > 0 {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("there are no rows yet. Approve or correct some answers of `%s` in Review, or choose a spreadsheet", r.order.Intent)
	}
	return paths, nil
}

func (r *runner) finish(figures []*eval.Figures, others []eval.Row) {
	last := figures[len(figures)-1]
	r.report.Runs, r.report.Others = figures, others
	if stop := last.Status.Stopped; last.Left > 0 {
		if r.report.Stopped = stop.Message; stop.Call != nil && !strings.Contains(stop.Message, stop.Call.FailureSummary) {
			r.report.Stopped += ". " + stop.Call.FailureSummary
		}
	}
	for _, run := range figures {
		run.WrongRows, run.FailedRows = nil, nil // Others has those that the page shows
	}
	shown := [][]eval.Row{others}
	if last.Changes != nil {
		shown = append(shown, last.WorseRows)
	}
	for _, rows := range shown {
		for i, row := range rows {
			rows[i].File = strings.TrimPrefix(filepath.Base(row.File), reviewedFile)
		}
	}
}

// explain words an error in terms of the page.
func (r *runner) explain(err error) *Refusal {
	refusal := &Refusal{Message: strings.ReplaceAll(err.Error(), r.dir+string(filepath.Separator), "")}
	if unsettled, ok := errors.AsType[*batch.UnsettledError](err); ok {
		refusal.InCells = !slices.Contains([]batch.Setting{batch.SettingFacts, batch.SettingLabels}, unsettled.Setting)
		switch {
		case refusal.InCells:
			refusal.Message += fmt.Sprintf("\nChoose %s under “How to read the cells”.", unsettled.Setting)
		case unsettled.Setting == batch.SettingFacts:
			refusal.Message += " under “Facts for all rows”."
		}
	}
	return refusal
}
