// Floor posts a precomputed body with net/http and reads the reply without parsing it.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/intentd/intentd/e2e/peers/bench"
)

func main() {
	e := bench.Setup("floor")
	var in bench.Input = bench.Decode[bench.InvoiceInput](e.Input)
	if e.Base == "small" {
		in = bench.Decode[bench.TicketInput](e.Input)
	}
	message := func(role, content string) any { return map[string]string{"role": role, "content": content} }
	body := func(messages ...any) []byte {
		return bench.Must(json.Marshal(map[string]any{
			"model": e.Workload, "messages": messages,
			"response_format": map[string]any{"type": "json_schema", "json_schema": map[string]any{
				"name": "output", "strict": true, "schema": json.RawMessage(e.Schema),
			}},
		}))
	}
	system, user := message("system", in.System()), message("user", in.User())
	bodies := [][]byte{body(system, user)}
	if strings.HasSuffix(e.Workload, "-repair") {
		bodies = append(bodies, body(system, user, message("assistant", string(e.Reply)), message("user", bench.Feedback(nil))))
	}
	url := e.URL + "/chat/completions"
	e.Run(func(ctx context.Context) error {
		for _, b := range bodies {
			req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(b))
			if err != nil {
				return err
			}
			req.Header.Set("Content-Type", "application/json")
			req.Header.Set("Authorization", "Bearer mock")
			resp, err := e.HTTP.Do(req)
			if err != nil {
				return err
			}
			got, err := io.ReadAll(resp.Body)
			resp.Body.Close()
			if err != nil {
				return err
			}
			if resp.StatusCode != http.StatusOK || len(got) < len(e.Reply) {
				return fmt.Errorf("status %d, %d bytes", resp.StatusCode, len(got))
			}
		}
		return nil
	})
}
