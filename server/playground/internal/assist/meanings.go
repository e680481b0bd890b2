package assist

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

// describeNames puts the functions that the reference does not explain last.
func describeNames(names []celrules.Name) []Item {
	var items, obscure []Item
	rows, sentences := passages()
	for _, name := range names {
		switch {
		case name.IsField:
			items = append(items, Item{Label: name.Name, Detail: name.Type, Meaning: describeShape(name.Shape)})
		case name.Function == "":
			items = append(items, Item{Label: name.Name, Detail: name.Type, Meaning: cmp.Or(explain(rows, "`"+name.Name+"`"), describeShape(name.Shape))})
		default:
			calls := []string{"`" + name.Function + "(", "." + name.Function + "("}
			item := Item{Label: name.Name, Suffix: "(", Detail: name.Example, Meaning: cmp.Or(explain(rows, calls...), explain(sentences, calls...))}
			if item.Meaning == "" {
				obscure = append(obscure, item)
			} else {
				items = append(items, item)
			}
		}
	}
	return append(items, obscure...)
}

func describeShape(shape *schema.Shape) string {
	const most = 12
	title, parts := "Its fields: ", shape.FieldNames()
	for _, value := range shape.Enum {
		title, parts = "One of: ", append(parts, plain(value))
	}
	if len(parts) == 0 {
		return shape.Description
	}
	list := "`" + strings.Join(parts[:min(most, len(parts))], "`, `") + "`"
	if len(parts) > most {
		list += " and more"
	}
	return strings.TrimSpace(shape.Description + " " + title + list + ".")
}

// passage is a row of a table in the reference, or a sentence of it.
type passage struct{ subject, text string }

var (
	link     = lazy.Regexp(`\[([^\]]+)\]\([^)]*\)`)
	fenced   = lazy.Regexp("(?s)```.*?```")
	sentence = lazy.Regexp(`[A-Z\x60].*?\.(?:\s|$)`)
)

// passages keeps the rows apart, since they define what a sentence may only mention.
var passages = sync.OnceValues(func() (rows, sentences []passage) {
	page := link().ReplaceAllString(fenced().ReplaceAllString(spec.ExpressionReference, ""), "$1")
	for block := range strings.SplitSeq(page, "\n\n") {
		if !strings.HasPrefix(block, "|") {
			for _, text := range sentence().FindAllString(strings.Join(strings.Fields(block), " "), -1) {
				sentences = append(sentences, passage{text, strings.TrimSpace(text)})
			}
			continue
		}
		for row := range strings.Lines(block) {
			if cells := strings.Split(strings.Trim(row, "| \n"), " | "); len(cells) > 1 {
				rows = append(rows, split(cells[0], cells[1])...)
			}
		}
	}
	return rows, sentences
})

// split makes a passage of each call in a row, if the row has a clause for each.
func split(subject, meaning string) (parts []passage) {
	calls, clauses := strings.Split(subject, "`, `"), strings.Split(meaning, "; ")
	if len(calls) != len(clauses) || strings.Contains(meaning, ". ") {
		return []passage{{subject, subject + ": " + meaning + "."}}
	}
	for i, call := range calls {
		call = "`" + strings.Trim(call, "`") + "`"
		parts = append(parts, passage{call, call + ": " + clauses[i] + "."})
	}
	return parts
}

// explain returns the first passage whose subject has one of the spellings.
func explain(among []passage, spellings ...string) string {
	for _, p := range among {
		if slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(p.subject, spelling) }) {
			return p.text
		}
	}
	return ""
}
