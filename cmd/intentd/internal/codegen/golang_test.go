package codegen_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/cmd/intentd/internal/codegen"
	"github.com/intentd/intentd/cmd/intentd/internal/codegen/internal/generated"
	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
)

var update = flag.Bool("update", false, "rewrite the generated package")

func open(t *testing.T) *loader.Catalog {
	t.Helper()
	catalog, err := loader.OpenFS(os.DirFS("testdata/intents"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = catalog.Close() })
	return catalog
}

// The golden file is a real package, so the test below shows that it compiles and binds.
func TestGenerate(t *testing.T) {
	const golden = "internal/generated/intents.go"
	var pipelines []*loop.Pipeline
	for _, status := range open(t).Status() {
		if status.Live == nil {
			t.Fatal(status.Problems)
		}
		pipelines = append(pipelines, loop.Of(status.Live).Pipeline)
	}
	got, err := codegen.Go("generated", "float", pipelines)
	if err == nil && *update {
		err = os.WriteFile(golden, []byte(got), 0o666)
	}
	want, readErr := os.ReadFile(golden)
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestGeneratedCodeBinds(t *testing.T) {
	catalog := open(t)
	orders, orderErr := generated.BindOrder(catalog)
	_, treeErr := generated.BindTree(catalog)
	_, summaryErr := generated.BindSummary(catalog)
	if err := errors.Join(orderErr, treeErr, summaryErr); err != nil {
		t.Fatal(err)
	}
	order, err := orders.Verify(t.Context(), generated.OrderInput{Email: "hi"},
		`{"status":"on hold","deliver_by":"2027-01-05","note":null,"lines":[{"sku":"A","price":1.5,"gift":true}],`+
			`"totals":{"net":null},"either":1,"odd":{"a,b":""},"2nd":"x","名前":"y"}`,
		engine.WithFacts(generated.OrderContext{TenantID: 7})).Get()
	if err != nil || order.Status != generated.OrderOutputStatusOnHold || order.DeliverBy.Weekday() != time.Tuesday || order.Lines[0].Price != 1.5 {
		t.Errorf("got %+v, %v", order, err)
	}
}

func TestNumbers(t *testing.T) {
	order, err := open(t).Lookup("order")
	if err != nil {
		t.Fatal(err)
	}
	for numbers, wanted := range map[string][]string{
		"json":    {"Price json.Number", "map[string]*json.Number"},
		"decimal": {"Price decimal.Decimal", "map[string]*decimal.Decimal", `"github.com/shopspring/decimal"`},
		"double":  {"use one of decimal, float, json"},
	} {
		source, err := codegen.Go("generated", numbers, []*loop.Pipeline{loop.Of(order).Pipeline})
		for _, want := range wanted {
			if got := fmt.Sprintf("%s %v", source, err); !strings.Contains(got, want) {
				t.Errorf("%s: no %s in\n%s", numbers, want, got)
			}
		}
	}
}
