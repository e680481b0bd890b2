package clients_test

import (
	"testing"

	"github.com/intentd/intentd/internal/mockmodel"
)

// TestOpenAPI has Schemathesis make requests from the service's document, and hold the answers to it.
func TestOpenAPI(t *testing.T) {
	s := newSite(t, mockmodel.Start(`{"quantity": 2, "price": 1.5}`))
	s.copy("testdata/openapi", ".")
	s.run("ruff check .", "ruff format --diff .")
	effort := " --max-examples 5"
	if fullSize {
		s.copy("testdata/intents", "intents")
		s.copy("../../intents", "intents")
		effort = " --max-examples 20"
	} else {
		s.write("intents/quote.yaml", s.read("testdata/intents/quote.yaml"))
	}
	s.serve()
	t.Log(s.run(`schemathesis run "$INTENTD_URL/openapi.json" --no-color` + effort))
}
