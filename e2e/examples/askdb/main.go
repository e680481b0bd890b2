// Askdb answers a question from a SQLite database. A model writes the query,
// and a named validator has the database vet it. See README.md.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/ncruces/go-sqlite3"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
)

//go:embed sample.sql
var sampleSQL string

func main() {
	path := flag.String("db", "", "a SQLite `file` (default: a made-up shop)")
	script := flag.Bool("scripted", false, "ask a fixed question of the made-up shop, with scripted replies and no model")
	flag.Parse()
	question := strings.Join(flag.Args(), " ")
	if *script && question+*path != "" || !*script && question == "" {
		fmt.Fprintln(os.Stderr, "usage: askdb [--db FILE] QUESTION\n       askdb --scripted")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, *path, question, *script); err != nil {
		fmt.Fprintln(os.Stderr, "askdb:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, path, question string, script bool) error {
	if path == "" {
		dir, err := os.MkdirTemp("", "askdb")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path = filepath.Join(dir, "shop.db")
		if err := createSample(path); err != nil {
			return err
		}
	}
	opts := []loader.Option{loader.WithLogger(slog.New(slog.DiscardHandler))}
	if script {
		question = "What has each customer spent?"
		fmt.Fprintf(out, "Scripted replies, no model: %s\n\n", question)
		opts = append(opts, playing(scripted.New(
			reply("SELECT name, sum(total) FROM customers JOIN orders ON customer_id = customers.id GROUP BY name"),
			reply("SELECT name FROM customers; DROP TABLE orders"),
			reply("SELECT name, sum(total_cents) / 100.0 AS spent FROM customers JOIN orders ON customer_id = customers.id GROUP BY name"),
		))...)
	}
	a, err := ask(ctx, database{path: path, queryTime: maxQueryTime}, question, opts...)
	return errors.Join(err, a.print(out))
}

func createSample(path string) error {
	conn, err := sqlite3.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(sampleSQL), conn.Close())
}

func playing(model *scripted.Provider) []loader.Option {
	return []loader.Option{loader.WithProvider("scripted", model), loader.WithModels("scripted/model")}
}

func reply(sql string) scripted.Reply {
	text, _ := json.Marshal(statement{Explanation: "Scripted.", SQL: &sql}) // strings always encode
	return scripted.Answer(string(text))
}

func (a answer) print(out io.Writer) error {
	for _, issue := range a.Issues {
		fmt.Fprintf(out, "Attempt %d: %s\n", issue.Attempt, issue.Message)
	}
	if a.SQL == "" {
		return nil
	}
	fmt.Fprintf(out, "\n%s\n\n", a.SQL)
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{a.Table.Columns}, a.Table.Rows...) {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	if a.Table.More {
		fmt.Fprintf(columns, "(only the first %d rows are shown)\n", len(a.Table.Rows))
	}
	return columns.Flush()
}
