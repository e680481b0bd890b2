package store

import (
	"strconv"
	"strings"
)

// where builds the conditions of a query.
type where struct {
	terms []string
	args  []any
}

// and adds a condition, in which each ? stands for the next of args.
func (w *where) and(term string, args ...any) {
	for _, arg := range args {
		w.args = append(w.args, arg)
		term = strings.Replace(term, "?", "$"+strconv.Itoa(len(w.args)), 1)
	}
	w.terms = append(w.terms, term)
}

func (w *where) String() string { return " WHERE " + strings.Join(w.terms, " AND ") + " " }

func limitTo(rows int) string { return " LIMIT " + strconv.Itoa(rows) }
