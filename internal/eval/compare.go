package eval

// Two runs that are equally good are called different at most once in twenty.
// That risk is split between the ways in which they can differ.
const (
	riskOnRight   = 0.035
	riskOnWrong   = 0.01
	riskOnNoReply = 0.005
	// leastMoves is how many rows must move one way for chance to be that unlikely.
	leastMoves = 6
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

// move is by how many more rows are right, are wrong, and got no reply.
// A row that got none in either run says nothing of the answers.
type move struct{ right, wrong, noReply int }

// Comparison sums up the rows that both runs have.
type Comparison struct {
	Against     string `json:"against"`
	Paired      int    `json:"paired"`
	Right       int    `json:"right"`
	Wrong       int    `json:"wrong"`
	RightBefore int    `json:"right_before"`
	WrongBefore int    `json:"wrong_before"`
	NoReply     int    `json:"no_reply"` // better or worse rows that got no reply in one of the runs
	// PValue is how often chance alone would split the other better and worse rows so unevenly.
	PValue     float64    `json:"p_value"`
	Conclusion Conclusion `json:"conclusion,omitzero"` // "" if a run was stopped
}

// Conclusion is what a comparison shows.
type Conclusion string

// The conclusions.
const (
	Better  Conclusion = "better"
	Worse   Conclusion = "worse" // fewer rows are right, more wrong answers pass, or more rows get no reply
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
	moved := move{is(row.Verdict, Right) - is(row.Was, Right), is(row.Verdict, Wrong) - is(row.Was, Wrong), is(row.Verdict, NoReply) - is(row.Was, NoReply)}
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
	if moved.noReply != 0 {
		sums.NoReply += moved.right * moved.right
		moved.right, moved.wrong = 0, 0
	}
	sum := c.moves[key]
	c.moves[key] = move{sum.right + moved.right, sum.wrong + moved.wrong, sum.noReply + moved.noReply}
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

// split counts the inputs that moved up, and down.
type split struct{ up, down int }

func (s *split) add(by int) { s.up, s.down = s.up+min(1, max(0, by)), s.down+min(1, max(0, -by)) }

func (s split) chanceOfSoManyUp() float64 { return chanceOfAtMost(s.down, s.up+s.down) }

func (c *Changes) conclude(comparisons float64) {
	var right, wrong, noReply split
	for _, moved := range c.moves {
		right.add(moved.right)
		wrong.add(moved.wrong)
		noReply.add(moved.noReply)
	}
	sums := &c.Comparison
	sums.PValue = min(1, 2*chanceOfAtMost(min(right.up, right.down), right.up+right.down))
	switch differ := sums.PValue <= riskOnRight/comparisons; {
	case differ && right.down > right.up, wrong.chanceOfSoManyUp() <= riskOnWrong/comparisons, noReply.chanceOfSoManyUp() <= riskOnNoReply/comparisons:
		sums.Conclusion = Worse
	case differ:
		sums.Conclusion = Better
	default:
		sums.Conclusion = Unclear
	}
}
