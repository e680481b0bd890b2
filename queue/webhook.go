package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/time/rate"

	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/outbox"
	"github.com/intentd/intentd/spec"
)

const (
	deliveriesAtOnce = 16
	deliveryPatience = 3 * 24 * time.Hour
)

// webhook has a River queue to itself, so that a slow receiver delays no other.
type webhook struct {
	url, host string // only the host is logged, since the rest may be secret
	intents   spec.Scope
	signer    *standardwebhooks.Webhook
	client    *http.Client
	warnings  rate.Sometimes
}

func webhooksOf(settings []spec.Webhook) (map[string]*webhook, error) {
	webhooks := map[string]*webhook{}
	for i, given := range settings {
		address, err := url.Parse(given.URL)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, fmt.Errorf("webhook %d needs a URL that starts with http:// or https://", i+1)
		}
		secret, place := given.Secret, "its Secret"
		if given.SecretEnv != "" {
			secret, place = os.Getenv(given.SecretEnv), "the variable "+given.SecretEnv
		}
		signer, err := standardwebhooks.NewWebhook(strings.TrimSpace(secret))
		if err != nil {
			return nil, fmt.Errorf("the webhook to %s has no usable secret. Put one in %s: `echo whsec_$(openssl rand -base64 32)` makes it", address.Host, place)
		}
		name := "intentd-" + hash([]byte(given.URL))[:16]
		if webhooks[name] != nil {
			return nil, fmt.Errorf("webhook %d has the same URL as an earlier one. Give each URL once, with all its `intents`", i+1)
		}
		webhooks[name] = &webhook{
			url: given.URL, host: address.Host, intents: given.Intents, signer: signer, warnings: rate.Sometimes{Interval: time.Minute},
			client: &http.Client{
				Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: deliveriesAtOnce, IdleConnTimeout: time.Minute},
				Timeout:       15 * time.Second,                                                              // within River's timeout
				CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // addresses come only from the operator
			},
		}
	}
	return webhooks, nil
}

// warnOfIdleWebhooks catches a misspelling, which would otherwise drop events without a word.
func (q *Queue) warnOfIdleWebhooks() {
	intents := q.catalog.Names()
	for _, hook := range q.webhooks {
		for _, item := range hook.intents {
			if !slices.ContainsFunc(intents, spec.Scope{item}.Includes) {
				q.logger.Warn("an item of a webhook's `intents` matches no intent yet; check its spelling in intentd.yaml", "host", hook.host, "item", item)
			}
		}
	}
}

type deliveryJob struct{ outbox.Event }

func (deliveryJob) Kind() string { return "intentd_webhook" }

// relayEvents turns each event into a job for each webhook that wants it.
func (q *Queue) relayEvents() {
	const batch = 500
	for pause := time.Duration(0); rest(q.draining, pause); {
		pause = pollInterval
		ctx, cancel := briefly(q.draining, 0)
		_ = q.db.Write(ctx, func(tx *sql.Tx) error { // the events stay if it fails, and River logs that the store is down
			events, err := outbox.Take(ctx, tx, batch)
			var jobs []river.InsertManyParams
			for _, event := range events {
				for name, hook := range q.webhooks {
					if hook.intents.Includes(event.Intent) {
						jobs = append(jobs, river.InsertManyParams{Args: deliveryJob{event}, InsertOpts: &river.InsertOpts{Queue: name}})
					}
				}
			}
			if err == nil && len(jobs) > 0 {
				_, err = q.river.InsertManyTx(ctx, tx, jobs)
			}
			if err == nil && len(events) == batch {
				pause = 0
			}
			return err
		})
		cancel()
	}
}

func (q *Queue) deliver(ctx context.Context, job *river.Job[deliveryJob]) error {
	hook, event := q.webhooks[job.Queue], job.Args.Event
	err := hook.post(context.WithoutCancel(ctx), event)
	if err == nil {
		return nil
	}
	happened, _ := callid.Time(event.ID)
	if age := time.Since(happened); age < deliveryPatience {
		hook.warnings.Do(func() {
			q.logger.Warn("a webhook was not delivered, and will be tried again", "host", hook.host, "error", err)
		})
		return river.JobSnooze(pauseAt(age, time.Hour))
	}
	q.logger.Error("a webhook is given up after three days", "host", hook.host, "event", event.Payload, "error", err)
	return river.JobCancel(err)
}

func (w *webhook) post(ctx context.Context, event outbox.Event) error {
	id, now := "msg_"+event.ID, time.Now()
	signature, err := w.signer.Sign(id, now, []byte(event.Payload))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, strings.NewReader(event.Payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := w.client.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // without the URL
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // so that the connection can be used again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	return nil
}
