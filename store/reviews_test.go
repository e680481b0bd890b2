package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

func TestADecisionLeavesTheResultAsItWas(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		for verdict, c := range map[store.Verdict]struct{ value, want string }{
			store.Approve: {"", `approved {"sku":"A-7","quantity":500} dana [large-order]`},
			store.Correct: {`{"quantity": 13, "sku": "B-1"}`, `corrected {"sku":"B-1","quantity":13} dana [sku-in-email odd-quantity]`},
			store.Reject:  {"", `rejected null dana []`},
		} {
			held := d.order("A-7 500")
			must(d.decide(held.ID, verdict, c.value))
			call := d.call(held.ID)
			equal(t, "review", fmt.Sprintf("%s %s %s %s", call.Review.Status, call.Review.Value, call.Review.By, checksOf(call.Review.Overridden)), c.want)
			equal(t, "result", string(must(call.Result.MarshalJSON())), string(must(held.MarshalJSON())))
		}
		held := d.order("A-7 500").ID
		for _, c := range []struct {
			id, verdict, value string
			want               error
		}{
			{d.order("A-7 2").ID, "approve", "", store.ErrNotFound},
			{callid.New(time.Unix(1, 0)), "approve", "", store.ErrNotFound},
			{"'; --\x00", "approve", "", store.ErrNotFound},
			{held, "aprove", "", store.ErrInvalid}, {held, "approve", "{}", store.ErrInvalid}, {held, "correct", "", store.ErrInvalid},
		} {
			_, err := d.decide(c.id, store.Verdict(c.verdict), c.value)
			wantError(t, fmt.Sprint(c), err, c.want)
		}
		equal(t, "status", d.call(held).Review.Status, store.Pending)
	})
}

func TestADecisionThatCannotBeTakenSaysWhy(t *testing.T) {
	for keep, want := range map[spec.KeepContent]string{spec.KeepNone: "`keep_content` was `none`", spec.KeepReview: `already rejected by "dana"`} {
		d := openDesk(t, storetest.SQLite(t), spec.Keeping{Content: keep})
		id := d.order("A-7 500").ID
		_, _ = d.decide(id, store.Reject, "")
		if _, err := d.decide(id, store.Approve, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", keep, err)
		}
	}
}

func checksOf(issues []engine.Issue) (checks []string) {
	for _, issue := range issues {
		checks = append(checks, issue.Check)
	}
	return checks
}

func TestOfFiftyDecisionsOneWins(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		replicas := []*desk{openDesk(t, location, spec.Keeping{}), openDesk(t, location, spec.Keeping{})}
		id := replicas[0].order("A-7 500").ID
		var all sync.WaitGroup
		won := make(chan string, 50)
		for i := range 50 {
			all.Go(func() {
				value := fmt.Sprintf(`{"sku":"A-7","quantity":%d}`, i)
				if _, err := replicas[i%2].decide(id, store.Correct, value); err == nil {
					won <- value
				} else {
					wantError(t, "a loser", err, store.ErrSettled)
				}
			})
		}
		all.Wait()
		if len(won) != 1 {
			t.Fatalf("%d won", len(won))
		}
		equal(t, "value", replicas[1].call(id).Review.Value.String(), <-won)
	})
}

const strictIntent = `
input:
  fields: {email: string, skus: {items: string}}
context:
  fields: {credit: integer}
prompt: "One of ${input.skus}: ${input.email}"
output:
  fields:
    sku: {enum: '${input.skus}'}
    quantity: integer
    due?: date
adjust:
  - {set: {quantity: '${output.quantity * 2}'}, reason: They come in pairs.}
rules:
  - {name: within-credit, rule: output.quantity <= context.credit, message: Over the limit., on_fail: stop}
  - {name: not-past, rule: '!has(output.due) || output.due >= today', message: That day is past., on_fail: stop}
  - {name: large-order, rule: output.quantity <= 100, message: Large., on_fail: review}
validators:
  - {name: advice, on_fail: retry}
  - {name: stock, on_fail: stop}
`

func TestACorrectionIsChecked(t *testing.T) {
	type order struct {
		Quantity int16 `json:"quantity"`
	}
	validators := registry.New()
	for name, tens := range map[string]int16{"advice": 10, "stock": 20} {
		registry.Add(validators, name, func(_ context.Context, o order, _ registry.Call) ([]string, error) {
			switch o.Quantity - tens {
			case 1:
				return []string{"No."}, nil
			case 2:
				return nil, errors.New("the password hunter2 is wrong")
			case 3:
				return nil, registry.Abort(nil)
			case 4:
				panic("hunter2")
			}
			return nil, nil
		})
	}
	d := openDesk(t, storetest.SQLite(t), spec.Keeping{}, loader.WithRegistry(validators))
	d.save("strict.yaml", strictIntent)
	strict := must(loader.Bind[json.RawMessage, order](d.catalog, "strict"))

	for _, c := range []struct{ value, want string }{
		{`{"sku":"B-1","quantity":7}`, `kept []`}, // not doubled
		{`{"sku":"A-7","quantity":900}`, `kept [large-order]`},
		{`{"sku":"A-7","quantity":7,"due":"2020-03-02"}`, `kept []`}, // on the call's clock
		{`{"sku":"A-7","quantity":7,"due":"2020-02-28"}`, `refused [not-past]`},
		{`{"sku":"A-7","quantity":1001}`, `refused [within-credit]`},
		{`{"sku":"C-3","quantity":7}`, `refused [schema]`},
		{`{"sku":"A-7"}`, `refused [schema]`},
		{`{"sku":"A-7","quantity":7,"extra":1}`, `refused [schema]`},
		{`null`, `refused [schema]`},
		{`{"sku":`, `refused [json]`},
		{`{"sku":"A-7","quantity":-40000}`, `refused [go_type]`},
		{`{"sku":"A-7","quantity":11}`, `kept [advice]`},
		{`{"sku":"A-7","quantity":12}`, `kept [advice]`},
		{`{"sku":"A-7","quantity":13}`, `kept [advice]`},
		{`{"sku":"A-7","quantity":21}`, `refused [stock]`},
		{`{"sku":"A-7","quantity":22}`, `unchecked`},
		{`{"sku":"A-7","quantity":23}`, `unchecked`},
		{`{"sku":"A-7","quantity":24}`, `unchecked`},
	} {
		held := strict.Run(t.Context(), json.RawMessage(`{"email": "A-7 400", "skus": ["A-7", "B-1"]}`),
			engine.WithFacts(map[string]int{"credit": 1000}), engine.At(time.Date(2020, 3, 1, 12, 0, 0, 0, time.UTC)))
		_, err := d.decide(held.ID, store.Correct, c.value)
		review, got := d.call(held.ID).Review, fmt.Sprint(err)
		if refused, ok := errors.AsType[*store.RefusedError](err); ok {
			got = fmt.Sprint("refused ", checksOf(refused.Issues))
		} else if errors.Is(err, store.ErrUnchecked) {
			got = "unchecked"
		} else if err == nil {
			got = fmt.Sprint("kept ", checksOf(review.Overridden))
			equal(t, "value", review.Value.String(), c.value)
		}
		equal(t, c.value, got, c.want)
		equal(t, c.value+" is pending", review.Status == store.Pending, err != nil)
		equal(t, "the app's error shows", strings.Contains(fmt.Sprint(err, review.Overridden), "hunter2"), false)
	}
}

func TestACorrectionMeetsTheChecksOfItsSteps(t *testing.T) {
	d := openDesk(t, storetest.SQLite(t), spec.Keeping{})
	d.save("line.yaml", `
input: {fields: {email: string}}
context: {fields: {credit: integer}}
prompt: ${input.email}
output: {fields: {sku: string, quantity: {type: integer, minimum: 1}, cost: {from: output.quantity * 2}}}
rules:
  - {name: within-credit, rule: output.cost <= context.credit, message: Over the limit., on_fail: stop}
  - {name: large-order, rule: output.quantity <= 100, message: Large., on_fail: review}
`)
	d.save("flow.yaml", `
input: {fields: {email: string}}
context: {fields: {credit: integer}}
steps: [{name: line, run: line}]
output:
  fields:
    quantity: {from: steps.line.quantity}
    whole: {from: steps.line}
    label: {from: steps.line.sku + "!"}
`)
	for _, c := range []struct {
		edits []string
		want  string
	}{
		{[]string{`{"quantity":500`, `{"quantity":7`}, `{"quantity":7,"whole":{"sku":"A-7","quantity":7,"cost":14},"label":"A-7!"} []`},
		{[]string{`,"quantity":500`, `,"quantity":200`}, `{"quantity":200,"whole":{"sku":"A-7","quantity":200,"cost":400},"label":"A-7!"} [large-order]`},
		{[]string{`{"quantity":500`, `{"quantity":501`}, `refused [within-credit]`},
		{[]string{`,"quantity":500`, `,"quantity":501`}, `refused [within-credit]`},
		{[]string{`{"quantity":500`, `{"quantity":-9`}, `refused [schema]`},
		{[]string{`A-7!`, `B`}, `{"quantity":500,"whole":{"sku":"A-7","quantity":500,"cost":1000},"label":"B"} [step]`},
		{[]string{`{"quantity":500`, `{"quantity":900`, `,"quantity":500`, `,"quantity":7`}, `refused [step]`},
		{[]string{`{"quantity":500`, `{"quantity":7`, `,"quantity":500`, `,"quantity":900`}, `refused [step]`},
	} {
		held := d.catalog.Run(t.Context(), "flow", map[string]string{"email": "A-7 500"}, engine.WithFacts(map[string]int{"credit": 1000}))
		call, err := d.decide(held.ID, store.Correct, strings.NewReplacer(c.edits...).Replace(string(*held.Held)))
		got := fmt.Sprint(err)
		if refused, ok := errors.AsType[*store.RefusedError](err); ok {
			got = fmt.Sprint("refused ", checksOf(refused.Issues))
		} else if err == nil {
			got = fmt.Sprint(call.Review.Value, " ", checksOf(call.Review.Overridden))
		}
		equal(t, fmt.Sprint(c.edits), got, c.want)
	}
}

func TestACorrectedTextIsText(t *testing.T) {
	d := openDesk(t, storetest.SQLite(t), spec.Keeping{})
	d.save("note.yaml", "prompt: ${input}\nrules: [{name: asks, rule: output == 'never', message: Ask., on_fail: review}]\n")
	id := d.catalog.Run(t.Context(), "note", "A-7 2").ID
	for _, value := range []string{`5`, `{}`, `" "`} {
		if _, err := d.decide(id, store.Correct, value); !errors.As(err, new(*store.RefusedError)) {
			t.Errorf("%s: %v", value, err)
		}
	}
	equal(t, "value", must(d.decide(id, store.Correct, `"Dear Dana"`)).Review.Value.String(), `"Dear Dana"`)
}

func TestReviewsArePagedOldestFirst(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		d.save("note.yaml", "prompt: ${input}\nrules: [{name: asks, rule: output == 'never', message: Ask., on_fail: review}]\n")
		var all, orders []string
		for i := range 9 {
			if i%3 == 0 {
				all = append(all, d.catalog.Run(t.Context(), "note", "A-7 2").ID)
			} else {
				orders = append(orders, d.order("A-7 500").ID)
				all = append(all, orders[len(orders)-1])
			}
		}
		list := func(q store.ReviewQuery) (ids []string) {
			q.Limit = 2
			for next := new(""); next != nil; {
				q.After = *next
				page := must(d.store.Reviews(t.Context(), q))
				for _, held := range page.Reviews {
					ids = append(ids, held.ID)
				}
				next = page.Next
			}
			return ids
		}
		equal(t, "all", list(store.ReviewQuery{}), all)
		equal(t, "a team's", list(store.ReviewQuery{Intents: spec.Scope{"orders/*"}}), orders)
		equal(t, "another team's", list(store.ReviewQuery{Intents: spec.Scope{"orders/*"}, Intent: "note"}), nil)

		must(d.decide(orders[0], store.Reject, ""))
		equal(t, "pending", list(store.ReviewQuery{Intent: "orders/take"}), orders[1:])
		equal(t, "rejected", list(store.ReviewQuery{Status: store.Rejected}), orders[:1])
		oldest, _ := callid.Time(orders[1])
		equal(t, "backlog", must(d.store.Backlogs(t.Context()))["orders/take"], store.Backlog{Pending: 5, Oldest: oldest})
	})
}

func TestACorrectionFacesTheRevisionOfItsCall(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		id := d.order("A-7 500", engine.WithFacts(map[string]int{"credit": 600})).ID
		check(t, d.catalog.Close())

		later := openDesk(t, location, spec.Keeping{})
		later.save("orders/take.yaml", "prompt: Take the order.\noutput: {fields: {amount: integer}}\n")
		for value, want := range map[string]string{`{"amount": 5}`: "schema", `{"sku": "A-7", "quantity": 601}`: "within-credit"} {
			if _, err := later.decide(id, store.Correct, value); !errors.As(err, new(*store.RefusedError)) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", value, err)
			}
		}
		must(later.decide(id, store.Correct, `{"sku": "A-7", "quantity": 600}`))
	})
}
