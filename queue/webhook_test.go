package queue_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/spec"
)

const secret = "whsec_bWFkZS11cCBzZWNyZXQgb2YgYSB0ZXN0"

// receiver checks each signature, and answers with the statuses in turn and then with 204.
type receiver struct {
	spec.Webhook
	lock   sync.Mutex
	ids    []string
	events map[string]map[string]string // the data of those that it took, by type
}

func (s *site) receiver(intents spec.Scope, statuses ...int) *receiver {
	r := &receiver{events: map[string]map[string]string{}}
	verifier, err := standardwebhooks.NewWebhook(secret)
	s.must(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		var event struct {
			Type string
			Data map[string]string
		}
		if err := verifier.Verify(body, request.Header); err != nil || json.Unmarshal(body, &event) != nil || request.URL.Path != "/hook" {
			s.Errorf("%s got %s: %v", request.URL, body, err)
		}
		r.lock.Lock()
		defer r.lock.Unlock()
		if r.ids = append(r.ids, request.Header.Get("Webhook-Id")); len(r.ids) <= len(statuses) {
			http.Redirect(w, request, "/elsewhere", statuses[len(r.ids)-1])
			return
		}
		r.events[event.Type] = event.Data
		w.WriteHeader(http.StatusNoContent)
	}))
	s.Cleanup(server.Close)
	r.Webhook = spec.Webhook{URL: server.URL + "/hook", Secret: secret, Intents: intents}
	return r
}

func (p *process) awaitDeliveries() {
	p.Helper()
	p.eventually("the webhooks", func() bool {
		if p.count("intentd_events") > 0 {
			return false
		}
		backlog, err := p.Backlog(p.Context())
		return err == nil && backlog.Webhooks == 0
	})
}

func TestEachWebhookHearsOnceOfItsIntents(t *testing.T) {
	onEachStore(t, func(s *site) {
		s.answer = func(context.Context, int) (string, error) { return `{"quantity":500}`, nil }
		ours, theirs := s.receiver(spec.Scope{"ord*"}), s.receiver(spec.Scope{"refund"})
		bare := s.start(queue.Config{}) // it causes the events, and knows of no webhook
		got := bare.wait(bare.submit(order("")))

		config := queue.Config{Webhooks: []spec.Webhook{ours.Webhook, theirs.Webhook}}
		s.start(config)
		s.start(config).awaitDeliveries()
		ours.lock.Lock()
		defer ours.lock.Unlock()
		s.equal("the events", ours.events, map[string]map[string]string{
			"call.finished":    {"id": got.ID, "intent": "order", "revision": got.Revision, "outcome": "review", "ending": "review"},
			"review.requested": {"id": got.ID, "intent": "order", "revision": got.Revision, "status": "pending"},
		})
		s.equal("deliveries to each", []int{len(ours.ids), len(theirs.ids)}, []int{2, 0})
	})
}

func TestAFailedWebhookIsSentAgainUnderItsID(t *testing.T) {
	s := onSQLite(t)
	r := s.receiver(nil, http.StatusInternalServerError, http.StatusTemporaryRedirect)
	p := s.start(queue.Config{Webhooks: []spec.Webhook{r.Webhook}})
	p.run(order("not queued, so no event"))
	p.wait(p.submit(order("")))
	p.awaitDeliveries()
	r.lock.Lock()
	defer r.lock.Unlock()
	s.equal("the ids", r.ids, []string{r.ids[0], r.ids[0], r.ids[0]})
}

func TestAWebhookThatCannotWorkIsRefusedWithoutItsSecrets(t *testing.T) {
	p := onSQLite(t).open(queue.Config{})
	const url = "http://127.0.0.1:1/hunter2"
	for want, webhooks := range map[string][]spec.Webhook{
		"in the variable INTENTD_TEST_UNSET": {{URL: url, SecretEnv: "INTENTD_TEST_UNSET"}},
		"openssl rand":                       {{URL: url, Secret: "hunter2 is no base64"}},
		"starts with http://":                {{URL: "127.0.0.1/hunter2", Secret: secret}},
		"same URL":                           {{URL: url, Secret: secret}, {URL: url, Secret: secret}},
	} {
		_, err := queue.Open(p.store, p.catalog, queue.Config{Webhooks: webhooks})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMisspeltIntentOfAWebhookIsWarnedOf(t *testing.T) {
	var log strings.Builder
	p := onSQLite(t).start(queue.Config{
		Logger:   slog.New(slog.NewTextHandler(&log, nil)),
		Webhooks: []spec.Webhook{{URL: "http://127.0.0.1:1/hook", Secret: secret, Intents: spec.Scope{"ord*", "Order"}}},
	})
	p.must(p.Close())
	p.equal("warnings", strings.Count(log.String(), "matches no intent"), 1)
	p.contains("the log", log.String(), "item=Order")
}
