package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
)

//go:embed intents
var embedded embed.FS

type request struct {
	Schema   string `json:"schema"`
	Question string `json:"question"`
}

type statement struct {
	Explanation string  `json:"explanation"`
	SQL         *string `json:"sql"` // nil if the model sees no way to answer
}

type answer struct {
	Issues []engine.Issue // of every attempt, repaired or not
	SQL    string
	Table  table
}

// ask answers a question from db. The issues come back even with an error.
func ask(ctx context.Context, db database, question string, opts ...loader.Option) (answer, error) {
	validators := registry.New()
	registry.Add(validators, "database-accepts", db.accepts)

	intents, err := fs.Sub(embedded, "intents")
	if err != nil {
		return answer{}, err
	}
	catalog, err := loader.OpenFS(intents, append(opts, loader.WithRegistry(validators))...)
	if err != nil {
		return answer{}, err
	}
	defer catalog.Close()
	writeQuery, err := loader.Bind[request, statement](catalog, "write-query")
	if err != nil {
		return answer{}, err
	}
	schema, err := db.schema(ctx)
	if err != nil {
		return answer{}, err
	}

	result := writeQuery.Run(ctx, request{Schema: schema, Question: question})
	a := answer{Issues: result.Issues}
	switch {
	case !result.Success:
		return a, errors.New("no safe statement was found")
	case result.Value.SQL == nil:
		return a, fmt.Errorf("the model wrote no statement: %s", result.Value.Explanation)
	}
	// An error from running can quote a row, so it is not sent back for repair.
	a.SQL = *result.Value.SQL
	a.Table, err = db.query(ctx, a.SQL)
	return a, err
}

// accepts is the validator. What it returns goes to the model for repair.
func (d database) accepts(ctx context.Context, s statement, _ registry.Call) ([]string, error) {
	if s.SQL == nil {
		return nil, nil
	}
	err := d.vet(ctx, *s.SQL)
	if c, ok := errors.AsType[complaint](err); ok {
		return []string{string(c)}, nil
	}
	if err != nil {
		return nil, registry.Abort(err) // no other statement would fare better
	}
	return nil, nil
}
