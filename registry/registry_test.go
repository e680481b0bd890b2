package registry_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/intentd/intentd/registry"
)

func accept(context.Context, string, registry.Call) ([]string, error) { return nil, nil }

func TestAddRefusesEmptyAndRepeatedNames(t *testing.T) {
	r := registry.New()
	registry.Add(r, "b", accept)
	registry.Add(r, "a", accept)
	for _, name := range []string{"", "a"} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("Add(%q) did not panic", name)
				}
			}()
			registry.Add(r, name, accept)
		}()
	}
	if got := r.Names(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("Names = %v", got)
	}
}

func ExampleAdd() {
	type order struct {
		SKU string `json:"sku"`
	}
	stock := map[string]int{"A-1192": 500}

	validators := registry.New()
	registry.Add(validators, "sku-in-stock", func(_ context.Context, o order, _ registry.Call) ([]string, error) {
		if stock[o.SKU] == 0 {
			return []string{o.SKU + " is not a product we stock. Check it against the email."}, nil
		}
		return nil, nil
	})
	fmt.Println(validators.Names())
	// Output: [sku-in-stock]
}
