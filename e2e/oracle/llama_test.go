package oracle

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

// TestLlamaCpp runs both codecs that llama.cpp speaks against a real server
// with a text-only model, whose address is in INTENTD_LLAMACPP_URL.
func TestLlamaCpp(t *testing.T) {
	base := os.Getenv("INTENTD_LLAMACPP_URL")
	if base == "" {
		t.Skip("INTENTD_LLAMACPP_URL is not set")
	}
	config := transport.Config{BaseURL: base}
	chat := openai.New(config, openai.WithFlavor(openai.LlamaCpp))

	for name, p := range map[string]provider.Provider{"chat": chat, "messages": anthropic.New(config)} {
		for _, shared := range []string{"text", "schema", "sampling", "effort", "history"} {
			t.Run(name+"/"+shared, func(t *testing.T) {
				req := call(t, shared, "local")
				req.MaxOutputTokens = 8
				reply, err := p.Complete(t.Context(), req)
				if err != nil || reply.Stop != provider.Complete && reply.Stop != provider.CutOff ||
					reply.Model == "" || reply.Usage.InputTokens == 0 || reply.Usage.OutputTokens == 0 || reply.Usage.OutputTokens > 8 {
					t.Errorf("got %+v and the error %v", reply, err)
				}
			})
		}
		tooLong := call(t, "text", "local")
		tooLong.Messages[0].Text = strings.Repeat("word ", 200_000)
		for words, req := range map[string]*provider.Request{"too long": tooLong, "cannot take images": call(t, "image", "local")} {
			t.Run(name+"/"+words, func(t *testing.T) {
				_, err := p.Complete(t.Context(), req)
				if failed, ok := errors.AsType[*provider.Error](err); !ok || failed.Fault != provider.Rejected || !strings.Contains(failed.Message, words) {
					t.Errorf("got %#v", err)
				}
			})
		}
	}

	t.Run("chat/the schema is enforced", func(t *testing.T) {
		req := call(t, "text", "local")
		req.Schema = json.RawMessage(`{"type":"object","properties":{"a":{"const":"x"}},"required":["a"],"additionalProperties":false}`)
		reply, err := chat.Complete(t.Context(), req)
		if err != nil || reply.Stop != provider.Complete || strings.Join(strings.Fields(reply.Text), "") != `{"a":"x"}` {
			t.Errorf("got %+v and the error %v", reply, err)
		}
	})
}
