package eval

// Two runs that are equally good are called different at most once in twenty.
// That risk is split between the two ways in which they can differ.
const (
	riskOnRight = 0.04
	riskOnWrong = 0.01
)

// Changes are how a run's rows differ from those that it is compared with.
type Changes struct {
	Better     []int      `json:"better"`      // the rows that are right, and were not
	Worse      []int      `json:"worse"`       // those that were right, and are not
	NewlyWrong []int      `json:"newly_wrong"` // those that were held or failed, and now pass with a wrong answer
	WorseRows  []Row      `json:"worse_rows"`  // the first of the last two
	Comparison Comparison `json:"comparison"`

	// moves are by input. Copies of a row tend to move together, so they count as one.
	moves map[string]move
}

// move is by how many more rows are right, and wrong.
type move struct{ right, wrong int }

// Comparison sums up the rows that both runs have.
type Comparison struct {
	Against     string `json:"against"`
	Paired      int    `json:"paired"`
	Right       int    `json:"right"`
	Wrong       int    `json:"wrong"`
	RightBefore int    `json:"right_before"`
	WrongBefore int    `json:"wrong_before"`
	// PValue is how often chance alone would split the better and worse rows so unevenly.
	PValue     float64    `json:"p_value"`
	Conclusion Conclusion `json:"conclusion,omitzero"` // "" if a run was stopped
}

// Conclusion is what a comparison shows.
type Conclusion string

// The conclusions.
const (
	Better  Conclusion = "better"
	Worse   Conclusion = "worse" // fewer rows are right, or more wrong answers pass
	Unclear Conclusion = "unclear"
)

func (c *Changes) count(row Row, key string) {
	if row.Was == "" || row.Was == Unlabelled {
		return
	}
	is := func(verdict, wanted Verdict) int {
		if verdict == wanted {
			return 1
		}
		return 0
	}
	sums := &c.Comparison
	sums.Paired++
	sums.Right, sums.RightBefore = sums.Right+is(row.Verdict, Right), sums.RightBefore+is(row.Was, Right)
	sums.Wrong, sums.WrongBefore = sums.Wrong+is(row.Verdict, Wrong), sums.WrongBefore+is(row.Was, Wrong)
	moved := move{is(row.Verdict, Right) - is(row.Was, Right), is(row.Verdict, Wrong) - is(row.Was, Wrong)}
	switch {
	case moved == move{}:
		return
	case moved.right > 0:
		c.Better = append(c.Better, row.Number)
	case moved.right < 0:
		c.Worse, c.WorseRows = append(c.Worse, row.Number), keep(c.WorseRows, row)
	case moved.wrong > 0:
		c.NewlyWrong, c.WorseRows = append(c.NewlyWrong, row.Number), keep(c.WorseRows, row)
	}
	c.moves[key] = move{c.moves[key].right + moved.right, c.moves[key].wrong + moved.wrong}
}

// conclude shares the risk of a false conclusion among all the comparisons.
func conclude(runs []*Figures) {
	comparisons := len(runs)
	if runs[0].Changes == nil {
		comparisons--
	}
	for _, run := range runs[len(runs)-comparisons:] {
		run.conclude(float64(comparisons))
	}
}

func (c *Changes) conclude(comparisons float64) {
	var gained, lost, moreWrong, lessWrong int
	for _, moved := range c.moves {
		gained, lost = gained+min(1, max(0, moved.right)), lost+min(1, max(0, -moved.right))
		moreWrong, lessWrong = moreWrong+min(1, max(0, moved.wrong)), lessWrong+min(1, max(0, -moved.wrong))
	}
	sums := &c.Comparison
	sums.PValue = min(1, 2*chanceOfAtMost(min(gained, lost), gained+lost))
	switch differ := sums.PValue <= riskOnRight/comparisons; {
	case differ && lost > gained, chanceOfAtMost(lessWrong, lessWrong+moreWrong) <= riskOnWrong/comparisons:
		sums.Conclusion = Worse
	case differ:
		sums.Conclusion = Better
	default:
		sums.Conclusion = Unclear
	}
}
