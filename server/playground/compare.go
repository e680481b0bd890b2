package playground

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/intentd/intentd/server/internal/problem"
)

type versions struct {
	Mine   string `json:"mine"`
	Theirs string `json:"theirs"`
}

// difference has the lines, from 1, that each version alone has at their place.
type difference struct {
	Mine   []int `json:"mine"`
	Theirs []int `json:"theirs"`
}

func compare(_ *http.Request, in versions) (d difference, _ *problem.Problem) {
	var mine, theirs int
	_, hunks, _ := strings.Cut(string(diff.Diff("mine", []byte(in.Mine+"\n"), "theirs", []byte(in.Theirs+"\n"))), "+++ theirs\n")
	for line := range strings.Lines(hunks) {
		switch line[0] {
		case '@':
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d", &mine, new(int), &theirs) // as the library has just written it
		case '-':
			d.Mine, mine = append(d.Mine, mine), mine+1
		case '+':
			d.Theirs, theirs = append(d.Theirs, theirs), theirs+1
		default:
			mine, theirs = mine+1, theirs+1
		}
	}
	return d, nil
}
