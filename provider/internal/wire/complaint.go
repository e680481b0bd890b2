package wire

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// maxRemarks bounds the work on a complaint that goes on and on.
const maxRemarks = 16

// complaint is an error as a service wrote it. Gateways pass on one service's
// errors in another's envelope, so one reader takes every spelling.
type complaint struct {
	status     int // of the response, or else implied by the error object; 0 if neither says
	message    string
	codes      []string
	remarks    []remark // where it points at fields of the request
	generation string   // the output that broke the schema
	retryDelay string   // such as "34.07s"
	dailyQuota bool
	moderated  bool
}

// remark is what a service says of one field of a request.
type remark struct{ path, text string }

// complaintIn reads the body of a response whose status is an error.
func complaintIn(status int, body string) complaint {
	envelope, err := jsonval.Parse(body)
	if err != nil {
		if strings.HasPrefix(strings.TrimSpace(body), "<") {
			body = "" // a proxy's web page says no more than its status
		}
		return complaint{status: status, message: body}
	}
	if envelope.Kind() == jsonval.Array { // as Google sometimes wraps it
		envelope = First(envelope)
	}
	problem := envelope.Get("error")
	if !isComplaint(problem) {
		problem = envelope
	}
	return complaintOf(status, problem)
}

// isComplaint tells an error from the null, "" or {} that stands for none.
func isComplaint(problem jsonval.Value) bool {
	return String(problem) != "" || len(problem.Members()) > 0
}

// complaintOf reads an error object or string. The status is 0 if it came in
// a successful response.
func complaintOf(status int, problem jsonval.Value) complaint {
	details, metadata := problem.Get("details"), problem.Get("metadata")
	c := complaint{
		status:  status,
		message: cmp.Or(String(problem), String(problem.Get("message")), String(problem.Get("detail")), String(problem.Get("message").Get("detail"))),
		codes: []string{ // the more specific first
			String(details.Get("error_code")), String(metadata.Get("error_type")),
			problem.Get("code").Text(), String(problem.Get("status")), String(problem.Get("type")),
		},
		generation: String(problem.Get("failed_generation")),
		moderated:  len(metadata.Get("reasons").Items()) > 0,
	}
	if param := String(problem.Get("param")); param != "" {
		c.remarks = []remark{{param, problem.Get("code").Text() + " " + c.message}}
	}
	c.addFieldErrors(problem.Get("detail"))
	c.addFieldErrors(problem.Get("message").Get("detail"))
	if strings.HasPrefix(c.message, "{") { // Ollama and some gateways quote an upstream's whole body
		quoted := c.message
		if _, err := jsonval.Parse(quoted); err == nil {
			c.message = ""
			c.addUpstream(quoted)
			c.message = cmp.Or(c.message, quoted)
		}
	}
	if raw := metadata.Get("raw"); !raw.IsNull() { // as OpenRouter does
		c.addUpstream(cmp.Or(String(raw), raw.String()))
	}
	for _, detail := range details.Items() {
		c.codes = append(c.codes, String(detail.Get("reason")))
		c.retryDelay = cmp.Or(c.retryDelay, String(detail.Get("retryDelay")))
		for _, violation := range detail.Get("violations").Items() {
			quota := String(violation.Get("quotaId"))
			c.dailyQuota = c.dailyQuota || strings.Contains(quota, "PerDay") || strings.Contains(quota, "Daily")
		}
	}
	for _, code := range c.codes {
		c.status = cmp.Or(c.status, impliedStatus(code))
	}
	return c
}

// addFieldErrors reads the list that a Python server, such as Mistral's, makes of a request's faults.
func (c *complaint) addFieldErrors(list jsonval.Value) {
	items := list.Items()
	for _, item := range items[:min(len(items), maxRemarks)] {
		var steps []string
		for _, step := range item.Get("loc").Items() {
			steps = append(steps, step.Text())
		}
		path, text := strings.TrimPrefix(strings.Join(steps, "."), "body."), String(item.Get("msg"))
		c.remarks = append(c.remarks, remark{path, String(item.Get("type")) + " " + text})
		c.add(strings.TrimPrefix(path+": "+text, ": "))
	}
}

func (c *complaint) addUpstream(body string) {
	const maxBytes = 16 << 10 // bounds the work on bodies within bodies
	upstream := complaintIn(0, body[:min(len(body), maxBytes)])
	c.add(upstream.message)
	c.codes, c.remarks = append(c.codes, upstream.codes...), append(c.remarks, upstream.remarks...)
	c.generation = cmp.Or(c.generation, upstream.generation)
}

func (c *complaint) add(words string) {
	if c.message != "" && words != "" {
		c.message += "; "
	}
	c.message += words
}

// impliedStatus returns the HTTP status that an error code stands for, or 0.
func impliedStatus(code string) int {
	if status, err := strconv.Atoi(code); err == nil && status >= 400 && status < 600 {
		return status
	}
	switch code {
	case "invalid_request_error", "INVALID_ARGUMENT":
		return http.StatusBadRequest
	case "authentication_error", "UNAUTHENTICATED":
		return http.StatusUnauthorized
	case "permission_error", "PERMISSION_DENIED":
		return http.StatusForbidden
	case "not_found_error", "NOT_FOUND":
		return http.StatusNotFound
	case "rate_limit_exceeded", "rate_limit_error", "slow_down", "RESOURCE_EXHAUSTED":
		return http.StatusTooManyRequests
	}
	return 0
}

func (c *complaint) has(codes ...string) bool {
	return slices.ContainsFunc(c.codes, func(code string) bool { return slices.Contains(codes, code) })
}

// says is for the few errors that no code tells apart.
func (c *complaint) says(phrase string) bool { return strings.Contains(c.message, phrase) }

// blocked reports a content filter's refusal.
func (c *complaint) blocked() bool {
	return c.moderated && c.status == http.StatusForbidden ||
		c.has("content_filter", "content_policy_violation", "refusal", "invalid_prompt",
			"bio_policy", "cyber_policy", "misalignment_policy_violation")
}

func (c *complaint) outOfQuota() bool {
	return c.status == http.StatusPaymentRequired || c.dailyQuota ||
		c.has("insufficient_quota", "credit_balance_exhausted", "billing_error",
			"organization_spend_limit_exceeded", "project_spend_limit_exceeded", "organization_usage_limit_exceeded",
			"enforced_spend_limit_reached", "contract_spend_limit_reached", "linked_organization_spend_limit_reached") ||
		c.status == http.StatusBadRequest && (c.says("API usage limits") || c.says("credit balance is too low"))
}

func (c *complaint) badKey() bool {
	return c.status == http.StatusUnauthorized || c.status == http.StatusForbidden ||
		c.has("invalid_api_key", "API_KEY_INVALID")
}

func (c *complaint) onHold() bool { return c.has("organization_on_hold") }

// noRoute reports OpenRouter with no upstream for this request, which it calls not found.
func (c *complaint) noRoute() bool {
	return c.status == http.StatusNotFound && c.says("No endpoints found that")
}

func (c *complaint) notFound() bool {
	return c.status == http.StatusNotFound || c.status == http.StatusMethodNotAllowed || c.has("model_not_found")
}

func (c *complaint) tooLong() bool {
	return c.status == http.StatusRequestEntityTooLarge || c.has("context_length_exceeded", "exceed_context_size_error") ||
		c.says("exceeds the context length") || c.says("longer than the context length") || c.says("maximum context length") // Ollama gives no code
}

// outOfMemory reports an Ollama that cannot load the model with that much context.
func (c *complaint) outOfMemory() bool { return c.says("requires more system memory") }

// badSchema reports an Ollama that cannot compile a schema, which it calls a server error.
func (c *complaint) badSchema() bool { return c.says("invalid JSON schema in format") }

// takesNoImages reports llama.cpp without a vision projector, which calls that a server error.
func (c *complaint) takesNoImages() bool { return c.says("image input is not supported") }

func (c *complaint) passing() bool {
	return c.status == 0 || c.status >= 500 && !c.badSchema() || c.status == http.StatusRequestTimeout || c.status == http.StatusConflict
}
