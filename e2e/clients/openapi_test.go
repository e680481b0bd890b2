package clients_test

import "testing"

// TestOpenAPI has Schemathesis make requests from the service's document, and hold the answers to it.
func TestOpenAPI(t *testing.T) {
	s := newSite(t, parrot())
	s.write("schemathesis.toml", s.read("testdata/schemathesis.toml"))
	effort := " --max-examples 5"
	if fullSize {
		s.copy("testdata/intents", "intents")
		s.copy("../../intents", "intents")
		effort = " --max-examples 50"
	} else {
		s.write("intents/quote.yaml", s.read("testdata/intents/quote.yaml"))
	}
	s.serve()
	t.Log(s.run(`schemathesis run "$INTENTD_URL/openapi.json" --no-color` + effort))
}
