package parse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// section is a part of a file that has fixed keys.
type section struct {
	where    string // completes "it belongs …"
	sample   string
	keys     []string
	required []string // each as a sample line
	synonyms map[string]string
}

var (
	intentKeys = section{
		where: "at the top level of an intent file", sample: "prompt: Summarise this email.",
		keys: []string{
			"description", "model", "params", "include", "disabled", "locale", "input", "context", "system", "prompt", "history", "steps",
			"output", "tables", "let", "adjust", "rules", "validators", "judge", "repair", "escalate", "stream", "limits", "cache", "fallback",
			"rollout", "examples", "tests",
		},
		required: []string{"prompt: Summarise this email."},
		synonyms: map[string]string{
			"schema": "output", "output_schema": "output", "response": "output", "input_schema": "input", "checks": "rules",
			"instructions": "system", "system_prompt": "system", "user": "prompt", "template": "prompt",
			"adjustments": "adjust", "parameters": "params", "vars": "let", "variables": "let",
		},
	}
	includeKeys = section{
		where: "in an included file", sample: "system: Write in plain English.",
		keys: []string{"description", "include", "system", "let", "rules", "validators"},
	}
	paramKeys = section{where: "under `params`", sample: "temperature: 0.2", keys: []string{"temperature", "top_p", "reasoning_effort"}}
	ruleKeys  = section{
		where: "in an item of `rules`", sample: "rule: output.total > 0",
		keys:     []string{"name", "when", "each", "rule", "message", "on_fail"},
		required: []string{"rule: output.total > 0", "message: The total must be above zero."},
		synonyms: map[string]string{
			"if": "when", "for_each": "each", "foreach": "each", "expr": "rule", "expression": "rule", "condition": "rule",
			"assert": "rule", "check": "rule", "msg": "message", "error": "message", "severity": "on_fail", "on_failure": "on_fail", "id": "name",
		},
	}
	adjustKeys = section{
		where: "in an item of `adjust`", sample: "set: {team: other}",
		keys: []string{"when", "each", "set", "reason"}, required: []string{"set: {team: other}"},
		synonyms: map[string]string{"if": "when", "message": "reason"},
	}
	validatorKeys = section{
		where: "in an item of `validators`", sample: "name: sku-in-stock",
		keys: []string{"name", "with", "on_fail"}, required: []string{"name: sku-in-stock"},
		synonyms: map[string]string{"args": "with", "params": "with"},
	}
	judgeKeys    = section{where: "under `judge`", sample: "mode: always", keys: []string{"mode", "criteria", "model", "on_unreadable"}}
	escalateKeys = section{
		where: "under `escalate`", sample: "model: careful", keys: []string{"model", "from_attempt"}, required: []string{"model: careful"},
	}
	rolloutKeys = section{where: "under `rollout`", sample: "start: 10%", keys: []string{"start"}, required: []string{"start: 10%"}}

	limitKeys = section{
		where: "under `limits`", sample: "attempts: 3",
		keys: []string{"attempts", "model_calls", "time", "request_time", "output_tokens", "tokens", "cost_usd"},
		synonyms: map[string]string{
			"retries": "attempts", "max_retries": "attempts", "max_attempts": "attempts", "timeout": "time",
			"max_tokens": "output_tokens", "max_output_tokens": "output_tokens", "cost": "cost_usd",
		},
	}
	exampleKeys = section{
		where: "in an item of `examples`", sample: "input: Two of A-0007 please.",
		keys: []string{"input", "output"}, required: []string{"input: Two of A-0007 please.", "output: {quantity: 2}"},
		synonyms: map[string]string{"answer": "output"},
	}
	testKeys = section{
		where: "in an item of `tests`", sample: "name: a plain order",
		keys:     []string{"name", "now", "input", "input_file", "context", "tables", "judge", "replies", "steps", "expect"},
		synonyms: map[string]string{"reply": "replies", "responses": "replies"},
	}
	replyKeys = section{
		where: "in an item of a test's `replies`", sample: "answer: {quantity: 2}",
		keys:     []string{"answer", "edit", "text", "refusal", "cut_off", "error", "judge", "findings"},
		synonyms: map[string]string{"output": "answer"},
	}
	expectKeys = section{
		where: "under a test's `expect`", sample: "outcome: passed",
		keys:     []string{"outcome", "attempts", "model_calls", "failed", "output", "that"},
		synonyms: map[string]string{"value": "output", "answer": "output", "assert": "that"},
	}

	configKeys = section{
		where: "at the top level of intentd.yaml", sample: "intents: intents",
		keys:     []string{"intents", "providers", "models", "prices", "judge", "limits", "ceilings", "timezone", "app_validators", "validators", "tokens", "webhooks", "cache", "store"},
		synonyms: map[string]string{"dir": "intents"},
	}
	providerKeys = section{
		where: "under a provider in intentd.yaml", sample: "kind: openai",
		keys: []string{"kind", "base_url", "api_key_env", "headers_env", "max_concurrent", "requests_per_minute", "schema_mode", "extra_body", "context_tokens"},
		synonyms: map[string]string{
			"type": "kind", "url": "base_url", "endpoint": "base_url", "rpm": "requests_per_minute",
			"headers": "headers_env", "extra_headers": "headers_env", "num_ctx": "context_tokens", "context_length": "context_tokens",
		},
	}
	priceKeys = section{
		where: "under a model of `prices` in intentd.yaml", sample: "input: 1.0",
		keys: []string{"input", "output", "cached_input", "cache_write"}, required: []string{"input: 1.0", "output: 5.0"},
	}
	configJudgeKeys = section{where: "under `judge` in intentd.yaml", sample: "mode: always", keys: []string{"mode", "model"}}
	cacheKeys       = section{where: "under `cache` in intentd.yaml", sample: "max_size: 64MiB", keys: []string{"max_size", "redis_url_env"}}
	storeKeys       = section{where: "under `store` in intentd.yaml", sample: "keep_days: 30", keys: []string{"keep_content", "keep_days"}}

	// schemaKeys is here only to say where a stray one belongs.
	schemaKeys = section{where: "under `input`, `context` or `output`", keys: []string{"fields", "type", "properties", "items", "enum", "required"}}
)

// homes are searched in order for the place of a misplaced key.
var homes = []*section{
	&intentKeys, &paramKeys, &limitKeys, &ruleKeys, &adjustKeys, &judgeKeys, &validatorKeys, &schemaKeys,
	&testKeys, &expectKeys, &replyKeys, &configKeys, &providerKeys, &priceKeys, &cacheKeys, &storeKeys, &tableKeys,
}

// keys reads a section. A misspelt key is reported and then taken as meant,
// so that one slip does not set off errors in all that depends on it.
func (r *reader) keys(e entry, s *section) []entry {
	if e.Kind != jsonval.Object {
		r.mismatch(e, "keys with values", "write each as `key: value`, as in "+code(s.sample))
		return nil
	}
	entries := make([]entry, 0, len(e.Pairs))
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.name == name }) || e.Get(name) != nil
	}
	for _, pair := range e.Pairs {
		field := entryOf(pair)
		if !slices.Contains(s.keys, field.name) {
			if r.Full() {
				break
			}
			if field.name = r.unknownKey(field, s); field.name == "" || has(field.name) {
				continue
			}
		}
		entries = append(entries, field)
	}
	for _, sample := range s.required {
		if name, _, _ := strings.Cut(sample, ":"); !has(name) && !e.Faulty && (s != &intentKeys || !has("steps")) {
			r.Fail(e.head(), fmt.Sprintf("%s has no `%s`", e.subject(), name), "add one, as in "+code(sample))
		}
	}
	return entries
}

// head is the place to report a problem of a section as a whole.
func (e entry) head() diag.Span {
	if (e.isItem || e.name == "") && len(e.Pairs) > 0 && e.Pairs[0].Key.Span.Start >= e.Span.Start {
		return e.Pairs[0].Key.Span
	}
	return e.key
}

// unknownKey reports a key that a section does not have, and returns the one that was meant, if any.
func (r *reader) unknownKey(e entry, s *section) (meant string) {
	unknown := "unknown key " + code(e.name)
	home, nameAtHome := homeOf(e.name, s)
	meant = s.synonyms[e.name]
	if closest := diag.Closest(e.name, s.keys); meant == "" && (home == nil || closest == e.name+"s" || closest+"s" == e.name) {
		meant = closest
	}
	switch {
	case e.name == "$schema" && (s == &intentKeys || s == &includeKeys || s == &configKeys): // for editors
		return ""
	case isSecretKey(e.name), e.name == "token" && slices.Contains(s.keys, "token_env"):
		r.failSecret(e.key, code(e.name)+" is a secret, and does not belong in a file")
		return ""
	case meant != "":
		r.Fail(e.key, unknown, didYouMean(meant))
	case s == &intentKeys && e.name == "name":
		r.Fail(e.key, unknown, "an intent is named after its file; to say what it does, use `description`")
	case s == &includeKeys && home == &intentKeys:
		r.Fail(e.key, code(e.name)+" cannot be shared through `include`", "move it to the intent; an included file holds "+either(s.keys))
	case s == &stepKeys && home == &intentKeys:
		r.Fail(e.key, "a step has no "+code(e.name)+" of its own", "put it in another intent's file, and name that under `run`; if it is meant for this file, check its indentation")
	case home != nil && nameAtHome != e.name:
		r.Fail(e.key, unknown, "did you mean "+code(nameAtHome)+" "+home.where+"?")
	case home != nil:
		r.Fail(e.key, code(e.name)+" does not belong here", "it belongs "+home.where+": move it, or check its indentation")
	case s == &replyKeys:
		r.Fail(e.key, unknown, "the fields of an answer go under `answer`, as in "+code("- "+s.sample)+"; "+diag.Suggest(e.name, "keys", s.keys))
	case s == &intentKeys && r.FollowsBlockText(e.key.Start):
		r.Fail(e.key, unknown, "if this line is part of the text above, indent it like that text; "+diag.Suggest(e.name, "keys", s.keys))
	default:
		r.Fail(e.key, unknown, diag.Suggest(e.name, "keys", s.keys))
	}
	return meant
}

func isKey(word string) bool {
	return slices.ContainsFunc(homes, func(s *section) bool { return slices.Contains(s.keys, word) })
}

// homeOf returns the section that has a key, and its name there.
func homeOf(key string, from *section) (*section, string) {
	if from == &testKeys && slices.Contains(expectKeys.keys, key) {
		return &expectKeys, key
	}
	for _, home := range homes {
		if slices.Contains(home.keys, key) {
			return home, key
		}
	}
	if name := limitKeys.synonyms[key]; name != "" {
		return &limitKeys, name
	}
	return nil, ""
}
