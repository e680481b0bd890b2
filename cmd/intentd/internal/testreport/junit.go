package testreport

import (
	"encoding/xml"
	"errors"
	"os"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Seconds float64    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit saves the suites as the XML that CI systems show.
func WriteJUnit(path string, suites []Suite) error {
	var all []*junitSuite
	for _, suite := range suites {
		out := &junitSuite{Name: suite.Intent}
		if len(suite.Problems) > 0 {
			out.Errors++
			out.Cases = append(out.Cases, junitCase{Name: "loads", Class: suite.Intent, Error: &junitNote{suite.Problems[0].Message, suite.Problems.Error()}})
		}
		for _, c := range suite.Cases {
			out.add(c)
		}
		all = append(all, out)
	}
	return writeJUnit(path, all)
}

func writeJUnit(path string, suites []*junitSuite) error {
	for _, suite := range suites {
		suite.Tests = len(suite.Cases)
	}
	report := struct {
		XMLName xml.Name      `xml:"testsuites"`
		Suites  []*junitSuite `xml:"testsuite"`
	}{Suites: suites}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.WriteString(xml.Header)
	encoder := xml.NewEncoder(file)
	encoder.Indent("", "  ")
	return errors.Join(err, encoder.Encode(report), encoder.EncodeToken(xml.CharData("\n")), encoder.Close(), file.Close())
}

func (s *junitSuite) add(c *Case) {
	out := junitCase{Name: c.Name, Class: s.Name}
	if c.Model != "" {
		out.Name += " on " + c.Model
	}
	var elapsedMS int64
	for _, run := range c.Runs {
		elapsedMS += run.Report.ElapsedMS
	}
	out.Seconds = float64(elapsedMS) / 1000
	if failed := c.FirstFailure(); failed != nil {
		var details []string
		for _, failure := range failed.Failures {
			details = append(details, failure.Explanation())
		}
		out.Failure = &junitNote{failed.Failures[0].Message, strings.Join(details, "\n\n")}
		s.Failures++
	} else if len(c.Runs) == 0 {
		out.Skipped = &junitNote{Message: "it has no replies, so it runs only with --live"}
		s.Skipped++
	}
	s.Cases = append(s.Cases, out)
}
