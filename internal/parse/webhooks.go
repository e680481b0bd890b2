package parse

import "github.com/intentd/intentd/spec"

var webhookKeys = section{
	where: "in an item of `webhooks` in intentd.yaml", sample: "url: https://shop.example/hooks",
	keys: []string{"url", "secret_env", "intents"}, required: []string{"url: https://shop.example/hooks", "secret_env: HOOK_SECRET"},
	synonyms: map[string]string{"endpoint": "url", "token_env": "secret_env"},
}

func (r *reader) webhooks(section entry) (webhooks []spec.Webhook) {
	seen := map[string]bool{}
	for _, item := range r.list(section, `{url: "https://shop.example/hooks", secret_env: HOOK_SECRET}`) {
		var webhook spec.Webhook
		for _, e := range r.keys(item, &webhookKeys) {
			switch e.name {
			case "url":
				if webhook.URL = r.webAddress(e, "https://shop.example/hooks"); webhook.URL != "" && seen[webhook.URL] {
					r.Fail(e.Span, "an earlier webhook has this `url`", "give it once, with all its `intents`")
				}
				seen[webhook.URL] = true
			case "secret_env":
				webhook.SecretEnv = r.variableName(e)
			case "intents":
				webhook.Intents = r.scope(e)
			}
		}
		webhooks = append(webhooks, webhook)
	}
	return webhooks
}
