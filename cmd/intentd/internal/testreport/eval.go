package testreport

import (
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/eval"
)

// Evaluation collects a JUnit report with a suite for each run, and a case for each row.
type Evaluation struct {
	suites []*junitSuite
	runs   map[*eval.Figures]*junitSuite
}

func (e *Evaluation) suiteOf(run *eval.Figures) *junitSuite {
	if e.runs == nil {
		e.runs = make(map[*eval.Figures]*junitSuite)
	}
	if e.runs[run] == nil {
		e.runs[run] = &junitSuite{Name: strings.TrimSpace(run.Intent + " " + run.Name)}
		e.suites = append(e.suites, e.runs[run])
	}
	return e.runs[run]
}

// AddRow counts a held row as skipped, since a person has yet to decide it.
func (e *Evaluation) AddRow(run *eval.Figures, row eval.Row) {
	suite := e.suiteOf(run)
	out := junitCase{Name: fmt.Sprint("row ", row.Number), Class: suite.Name, Seconds: float64(row.MS) / 1000}
	switch row.Verdict {
	case eval.Wrong, eval.Failed, eval.NoReply:
		out.Failure = &junitNote{string(row.Verdict) + ": " + row.Explanation(), "input: " + row.Input.Brief()}
		suite.Failures++
	case eval.HeldRight, eval.HeldWrong:
		out.Skipped = &junitNote{Message: string(row.Verdict) + ": " + row.Explanation()}
		suite.Skipped++
	default:
	}
	suite.Cases = append(suite.Cases, out)
}

// AddShortfall adds a reason why a run as a whole is not good enough.
func (e *Evaluation) AddShortfall(run *eval.Figures, name, reason string) {
	suite := e.suiteOf(run)
	suite.Cases = append(suite.Cases, junitCase{Name: name, Class: suite.Name, Failure: &junitNote{Message: reason}})
	suite.Failures++
}

// WriteJUnit saves the report as XML.
func (e *Evaluation) WriteJUnit(path string) error { return writeJUnit(path, e.suites) }
