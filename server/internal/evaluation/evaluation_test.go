package evaluation_test

import (
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/evaluation"
)

const ticket = `input:
  fields: {text: string}
context:
  fields: {limit: number}
prompt: Which team should get this? ${input.text}
output:
  fields:
    team: {enum: [billing, other]}
`

func TestWhatCannotRunIsExplainedInThePagesTerms(t *testing.T) {
	t.Setenv("INTENTD_MODEL", "")
	catalog, err := loader.OpenFS(fstest.MapFS{"ticket.yaml": {Data: []byte(ticket)}, "broken.yaml": {Data: []byte("prompt: [")}},
		loader.WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		t.Fatal(err)
	}
	defer catalog.Close()
	const rows = "text,context.limit,expect.team\nHello,1,other\n"
	order := func(name, data string) evaluation.Order {
		return evaluation.Order{Intent: "ticket", File: &evaluation.Upload{Name: name, Data: []byte(data)}}
	}
	withDraft := order("rows.csv", rows)
	withDraft.Path, withDraft.Unsaved = "ticket.yaml", map[string]string{"ticket.yaml": "prompt: ["}
	for _, c := range []struct {
		order evaluation.Order
		want  string
	}{
		{evaluation.Order{Intent: "broken"}, "the saved file cannot run"},
		{withDraft, "your unsaved text cannot run"},
		{evaluation.Order{Intent: "ticket", Reviewed: true}, "there are no rows yet"},
		{order("../rows.csv", rows), "Rename it"},
		{order("rows.pdf", rows), "rows.pdf is not a .csv"},
		{order("rows.xlsx", rows), "rows.xlsx: it is damaged"},
		{order("rows.csv", ""), "rows.csv has no header"},
		{order("rows.csv", "text,context.limit,team\nHello,1,other\n"), "no column has right answers"},
		{order("rows.csv", "body,note,context.limit,expect.team\nHello,a,1,other\n"), "no column gives the input field"},
		{order("rows.csv", "text,expect.team\nHello,other\n"), "Facts for all rows"},
		{order("rows.csv", "text;context.limit;expect.team\nHello;1,250;other\n"), "Choose the decimal mark under"},
		{order("rows.csv", rows), "no model is configured"},
	} {
		var said string
		if report, refusal := evaluation.Run(t.Context(), catalog, nil, c.order, func(evaluation.Progress) {}); refusal != nil {
			said = refusal.Message
		} else {
			said = report.Stopped
		}
		if !strings.Contains(said, c.want) || strings.Contains(said, os.TempDir()) || strings.Contains(said, " --") {
			t.Errorf("it says %q, want %q with no path or flag", said, c.want)
		}
	}
}
