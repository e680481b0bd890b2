package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

const (
	defaultRemoteTimeout = 10 * time.Second
	maxVerdictBytes      = 1 << 20
)

var remoteClient = sync.OnceValue(func() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 256, IdleConnTimeout: 90 * time.Second},
		// The answer and its context go only to the address that the operator gave.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
})

// Remote returns a validator that posts {value, input, context, with} to a web
// address, which answers 200 with {"findings": [text]}. Anything else, or
// nothing in time, is an [Abort].
func Remote(remote spec.RemoteValidator) Func[Data] {
	timeout := cmp.Or(remote.Timeout, defaultRemoteTimeout)
	tooSlow := fmt.Errorf("%s gave no answer within %v; make it quicker, or raise its `timeout` in intentd.yaml", remote.URL, timeout)
	return func(ctx context.Context, answer Data, call Call) ([]string, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, tooSlow)
		defer cancel()
		with := hidden.Get(call.With)
		if with.IsNull() {
			with = jsonval.NewObject() // so that a validator can look for an argument without looking for `with` first
		}
		question := jsonval.Builder{}.With("value", hidden.Get(answer)).With("input", hidden.Get(call.Input)).
			With("context", hidden.Get(call.Context)).With("with", with)
		findings, err := ask(ctx, remote, question.Value().AppendJSON(nil))
		if err != nil {
			return nil, Abort(cmp.Or(context.Cause(ctx), err))
		}
		return findings, nil
	}
}

// ask quotes nothing of a response in its errors, which are logged: it may repeat the question.
func ask(ctx context.Context, remote spec.RemoteValidator, question []byte) ([]string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, remote.URL, bytes.NewReader(question))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header["Idempotency-Key"] = nil // not sent; it lets net/http ask again if a kept connection has just been closed
	if remote.TokenEnv != "" {
		token := strings.TrimSpace(os.Getenv(remote.TokenEnv))
		if token == "" {
			return nil, fmt.Errorf("the variable %s is not set; put the validator's token in it", remote.TokenEnv)
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := remoteClient().Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; see that the validator is running, and that its `url` in intentd.yaml is right", err)
	}
	defer response.Body.Close()

	var findings []string
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the status %d", response.StatusCode)
	} else {
		findings, err = readFindings(response.Body)
	}
	if err != nil {
		return nil, fmt.Errorf(`%s answered with %w; it must answer 200 with {"findings": []}, and a text in that list for each problem`, remote.URL, err)
	}
	return findings, nil
}

// readFindings takes nothing beside the findings, since {"findings": [], "error": "…"} is no pass.
func readFindings(body io.Reader) (findings []string, _ error) {
	text, err := io.ReadAll(io.LimitReader(body, maxVerdictBytes+1))
	if err != nil {
		return nil, errors.New("a body that broke off")
	}
	verdict, err := jsonval.Parse(string(bytes.TrimPrefix(text, []byte("\ufeff"))))
	switch {
	case len(text) > maxVerdictBytes:
		return nil, fmt.Errorf("more than %d MiB", maxVerdictBytes>>20)
	case err != nil:
		return nil, errors.New("a body that is not usable JSON")
	case verdict.Get("findings").Kind() != jsonval.Array:
		return nil, errors.New("no list of `findings`")
	case len(verdict.Members()) > 1:
		return nil, errors.New("other fields beside `findings`")
	}
	for _, finding := range verdict.Get("findings").Items() {
		if finding.Kind() != jsonval.String {
			return nil, errors.New("a finding that is not text")
		}
		findings = append(findings, finding.Text())
	}
	return findings, nil
}
