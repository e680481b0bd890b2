package jsonval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
)

func BenchmarkParse(b *testing.B) {
	const line = `{"sku":"SKU-10001","description":"Industrial grade mounting plate, M8 x 40 mm, zinc finish","quantity":10,"unit_price":86.64,"line_total":866.4}`
	for _, lines := range []int{20, 2000} {
		invoice := `{"lines":[` + strings.Repeat(line+",", lines-1) + line + `]}`
		for name, text := range map[string]string{"answer": invoice, "answer in a string": jsonval.NewString(invoice).String()} {
			b.Run(fmt.Sprint(name, "/", lines), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := jsonval.Parse(text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
