// Package decimals_test binds the real decimal libraries, which intentd itself does not import.
package decimals_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cockroachdb/apd/v3"
	govalues "github.com/govalues/decimal"
	"github.com/quagmt/udecimal"
	shopspring "github.com/shopspring/decimal"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
)

const invoice = `
input: {fields: {total: number}}
context: {fields: {total: number}}
prompt: Copy the total.
output: {fields: {total: number}}
rules:
  - rule: output.total == input.total && output.total == context.total
    message: Copy every digit.
`

type bill[T any] struct {
	Total T `json:"total"`
}

func TestLibraries(t *testing.T) {
	const long, short = "12345678901234567890123.456789012345678901", "90071992547409.93001" // no float64 holds either
	t.Run("shopspring", exact[shopspring.Decimal](long))
	t.Run("shopspring null", exact[shopspring.NullDecimal](long))
	t.Run("apd", exact[apd.Decimal](long))
	t.Run("apd pointer", exact[*apd.Decimal](long))
	t.Run("govalues", exact[govalues.Decimal](short))
	t.Run("govalues null", exact[govalues.NullDecimal](short))
	t.Run("udecimal", exact[udecimal.Decimal](long))
	t.Run("big.Rat", exact[*big.Rat](long))
	t.Run("big.Float", exact[*big.Float](long))
	t.Run("json.Number", exact[json.Number](long))
}

// exact takes an answer back in as input and context, then tries edits that T would not survive.
func exact[T any](digits string) func(*testing.T) {
	return func(t *testing.T) {
		catalog, intent := bind[T](t, invoice)
		reply := `{"total":` + digits + `}`
		reader, err := loader.Define[string, bill[T]]("Read the total.")
		if err != nil {
			t.Fatal(err)
		}
		sent, err := reader.Verify(t.Context(), "", reply).Get()
		if err != nil {
			t.Fatal(err)
		}
		result := intent.Verify(t.Context(), sent, reply, engine.WithFacts(sent))
		if _, err := result.Get(); err != nil {
			t.Error(err)
		}
		written, err := json.Marshal(result)
		var stored struct{ Value bill[json.RawMessage] }
		if err := errors.Join(err, json.Unmarshal(written, &stored)); err != nil {
			t.Fatal(err)
		}
		if got, err := shopspring.NewFromString(string(stored.Value.Total)); err != nil || got.String() != digits {
			t.Errorf("the result holds %s, %v", stored.Value.Total, err)
		}
		checkless, _, _ := strings.Cut(invoice, "rules:")
		for _, edit := range [][2]string{
			{"output", "{fields: {net: number}}"}, {"output", "string"}, {"output", "boolean"}, {"input", "{items: number}"}, {"context", "integer"},
		} {
			edited := strings.Replace(checkless, edit[0]+": {fields: {total: number}}", edit[0]+": {fields: {total: "+edit[1]+"}}", 1)
			if _, problems := catalog.Draft("invoice", []byte(edited)); !strings.Contains(problems.Error(), fmt.Sprintf("`%s.total`", edit[0])) {
				t.Errorf("%s.total may become %s: %v", edit[0], edit[1], problems)
			}
		}
	}
}

func TestDigitsThatATypeWouldRoundFail(t *testing.T) {
	_, intent := bind[govalues.Decimal](t, "prompt: Read.\noutput: {fields: {total: number}}")
	result := intent.Verify(t.Context(), bill[govalues.Decimal]{}, `{"total":0.12345678901234567890123}`)
	if _, err := result.Get(); err == nil || !strings.Contains(err.Error(), "fewer digits") {
		t.Errorf("got %v, %v", result.Value, err)
	}
}

func TestNullDecimalHoldsNull(t *testing.T) {
	_, intent := bind[shopspring.NullDecimal](t, "prompt: Read.\noutput: {fields: {total: {type: [number, null]}}}")
	if got, err := intent.Verify(t.Context(), bill[shopspring.NullDecimal]{}, `{"total":null}`).Get(); err != nil || got.Total.Valid {
		t.Errorf("got %v, %v", got, err)
	}
}

func bind[T any](t *testing.T, file string) (*loader.Catalog, *loader.Intent[bill[T], bill[T]]) {
	t.Helper()
	catalog, err := loader.OpenFS(fstest.MapFS{"invoice.yaml": {Data: []byte(file)}})
	if err != nil {
		t.Fatal(err)
	}
	intent, err := loader.Bind[bill[T], bill[T]](catalog, "invoice", loader.ContextType[bill[T]]())
	if err != nil {
		t.Fatal(err)
	}
	return catalog, intent
}
