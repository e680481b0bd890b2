package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/jsonval"
)

// mostExamples is how many rows of each kind the figures keep whole.
const mostExamples = 50

// Figures are what one run came to.
type Figures struct {
	Name     string `json:"name,omitzero"`
	Intent   string `json:"intent"`
	Revision string `json:"revision"`
	Output   string `json:"output,omitzero"`

	Rows int `json:"rows"`
	Score
	Held       int `json:"held"`
	Failed     int `json:"failed"`
	NoReply    int `json:"no_reply"` // among the failed
	Unlabelled int `json:"unlabelled"`
	Left       int `json:"left"` // by a run that was stopped
	// The rates are shares of [Figures.Scored].
	RightRate  Rate `json:"right_rate"`
	WrongRate  Rate `json:"wrong_rate"`
	HeldRate   Rate `json:"held_rate"`
	FailedRate Rate `json:"failed_rate"`

	Fields map[string]*Field `json:"fields"`
	Checks map[string]*Check `json:"checks"`

	ModelCalls int `json:"model_calls"`
	Cost
	PerRight *Cost `json:"per_right"` // nil if no row is right

	// The first rows of their kinds.
	WrongRows  []Row `json:"wrong_rows"`
	FailedRows []Row `json:"failed_rows"`

	*Changes // nil unless it is compared

	Status batch.Status `json:"-"`

	closed map[string]bool // the fields whose confusions are counted
}

// Score counts answers that passed, and those that were held, by what the labels say.
type Score struct {
	Right     int `json:"right"`
	Wrong     int `json:"wrong"`
	HeldRight int `json:"held_right"`
	HeldWrong int `json:"held_wrong"`
}

// Field is the figures of one labelled field.
type Field struct {
	Score
	RightRate Rate `json:"right_rate"` // of the answers that passed
	// Confusions are of the answers that passed, the commonest first, for an enum or a boolean.
	Confusions []Confusion `json:"confusions,omitempty"`

	confused map[[2]string]int // a place in Confusions
}

// Confusion is one value that was taken for another.
type Confusion struct {
	Expected jsonval.Value `json:"expected"`
	Actual   jsonval.Value `json:"actual"`
	Rows     int           `json:"rows"`
}

// Check counts the rows in which a check fired, on any attempt.
type Check struct {
	Caught      int `json:"caught"`       // on an answer that the labels call wrong
	FalseAlarms int `json:"false_alarms"` // on one that they call right
}

// Cost is what the calls behind the rows' results took.
type Cost struct {
	Tokens  float64  `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"` // nil unless every model used has a price
	CallMS  float64  `json:"call_ms"`  // summed, though calls overlap
}

// Row is a scored row.
type Row struct {
	Number   int           `json:"row"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Place    string        `json:"-"` // for a person
	Verdict  Verdict       `json:"verdict"`
	Was      Verdict       `json:"was,omitzero"` // in what the run is compared with
	Input    jsonval.Value `json:"input"`
	Mistakes []Mistake     `json:"mistakes"`
	Summary  string        `json:"failure_summary,omitzero"`
	MS       int64         `json:"-"`
}

// Explanation returns the row's mistakes or, if it has none, why it did not pass.
func (r Row) Explanation() string {
	texts := make([]string, len(r.Mistakes))
	for i, mistake := range r.Mistakes {
		texts[i] = mistake.String()
	}
	return cmp.Or(strings.Join(texts, "; "), r.Summary)
}

// Scored returns the number of rows that have labels and have been run.
func (f *Figures) Scored() int { return f.Right + f.Wrong + f.Held + f.Failed }

func newFigures(run Run, closed map[string]bool) *Figures {
	f := &Figures{
		Name: run.Name, Intent: run.Revision.Name(), Revision: run.Revision.ID(), Output: run.Output, closed: closed,
		Fields: make(map[string]*Field), Checks: make(map[string]*Check), Cost: Cost{CostUSD: new(0.0)},
	}
	for _, check := range run.Revision.Checks() {
		f.Checks[check] = new(Check)
	}
	return f
}

// score counts a batch's rows, and returns their verdicts.
func (f *Figures) score(b *batch.Batch, judge grader, base *baseline, onRow func(*Figures, Row)) (verdicts []Verdict, err error) {
	if base != nil {
		f.Changes = &Changes{Comparison: Comparison{Against: base.name}, moves: make(map[string]move)}
	}
	for done, err := range b.Rows {
		if err != nil {
			return nil, err
		}
		row := Row{Number: done.Number, File: done.File, Line: done.Line, Place: done.Place, Input: done.Input, Summary: done.Summary, MS: done.ElapsedMS}
		row.Verdict, row.Mistakes = judge.grade(done)
		verdicts = append(verdicts, row.Verdict)
		switch row.Verdict {
		case "":
			f.Left++
			continue
		case Unlabelled:
			f.Unlabelled++
			continue
		case NoReply:
			f.NoReply++
			fallthrough
		case Failed:
			f.Failed, f.FailedRows = f.Failed+1, keep(f.FailedRows, row)
		case Wrong:
			f.WrongRows = keep(f.WrongRows, row)
			fallthrough
		default:
			f.countFields(done.Labels, row)
		}
		f.countChecks(done, judge)
		f.countCost(done)
		if base != nil {
			row.Was = base.verdicts[row.Number-1]
			f.Changes.count(row, done.Key)
		}
		if onRow != nil {
			onRow(f, row)
		}
	}
	f.sumUp()
	return verdicts, nil
}

func keep(examples []Row, row Row) []Row {
	if len(examples) == mostExamples {
		return examples
	}
	return append(examples, row)
}

func (s *Score) count(held, wrong bool) {
	switch {
	case held && wrong:
		s.HeldWrong++
	case held:
		s.HeldRight++
	case wrong:
		s.Wrong++
	default:
		s.Right++
	}
}

func (f *Figures) countFields(labels []batch.Label, row Row) {
	held := row.Verdict == HeldRight || row.Verdict == HeldWrong
	f.Score.count(held, len(row.Mistakes) > 0)
	for _, label := range labels {
		name := label.Field()
		field, at := entry(f.Fields, name), slices.IndexFunc(row.Mistakes, func(m Mistake) bool { return m.Field == name })
		if field.count(held, at >= 0); at >= 0 && !held && f.closed[name] {
			field.confuse(row.Mistakes[at])
		}
	}
}

func (f *Field) confuse(m Mistake) {
	if f.confused == nil {
		f.confused = make(map[[2]string]int)
	}
	pair := [2]string{m.Expected.String(), m.Actual.String()}
	at, seen := f.confused[pair]
	if !seen {
		at, f.Confusions = len(f.Confusions), append(f.Confusions, Confusion{Expected: m.Expected, Actual: m.Actual})
		f.confused[pair] = at
	}
	f.Confusions[at].Rows++
}

func (f *Figures) countChecks(done batch.Row, judge grader) {
	caught, falseAlarms := make(map[string]bool), make(map[string]bool)
	for _, flagged := range done.Flagged {
		fired := falseAlarms
		if flagged.Value.IsNull() || len(judge.mistakes(done.Labels, flagged.Value)) > 0 {
			fired = caught
		}
		for _, check := range flagged.Checks {
			fired[check] = true
		}
	}
	for check := range caught {
		entry(f.Checks, check).Caught++
	}
	for check := range falseAlarms {
		entry(f.Checks, check).FalseAlarms++
	}
}

func (f *Figures) countCost(done batch.Row) {
	f.ModelCalls += done.Spent.ModelCalls
	f.Tokens += float64(done.Spent.Tokens)
	f.CallMS += float64(done.ElapsedMS)
	if done.Unpriced {
		f.CostUSD = nil
	} else if f.CostUSD != nil {
		*f.CostUSD += done.Spent.CostUSD
	}
}

func (f *Figures) sumUp() {
	f.Held = f.HeldRight + f.HeldWrong
	scored := f.Scored()
	f.RightRate, f.WrongRate, f.HeldRate, f.FailedRate = RateOf(f.Right, scored), RateOf(f.Wrong, scored), RateOf(f.Held, scored), RateOf(f.Failed, scored)
	for _, field := range f.Fields {
		field.RightRate = RateOf(field.Right, field.Right+field.Wrong)
		slices.SortStableFunc(field.Confusions, func(a, b Confusion) int { return b.Rows - a.Rows })
	}
	if right := float64(f.Right); right > 0 {
		if f.PerRight = (&Cost{Tokens: f.Tokens / right, CallMS: f.CallMS / right}); f.CostUSD != nil {
			f.PerRight.CostUSD = new(*f.CostUSD / right)
		}
	}
}

func entry[V any](m map[string]*V, key string) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}
