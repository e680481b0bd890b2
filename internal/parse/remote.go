package parse

import (
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

var remoteValidatorKeys = section{
	where: "under a validator in intentd.yaml", sample: "url: http://127.0.0.1:9000/check",
	keys: []string{"url", "token_env", "timeout"}, required: []string{"url: http://127.0.0.1:9000/check"},
	synonyms: map[string]string{"base_url": "url", "endpoint": "url", "api_key_env": "token_env"},
}

func (r *reader) remoteValidators(section entry) map[string]spec.RemoteValidator {
	const sample = `sku-in-stock: {url: "http://127.0.0.1:9000/sku"}`
	if section.Kind == jsonval.Array {
		r.Fail(section.key, "`validators` gives each name an address, and is not a list",
			"write one per line, as in "+code(sample)+"; those that a Go app registers are listed under `app_validators`")
		return nil
	}
	validators := map[string]spec.RemoteValidator{}
	for _, named := range r.named(section, sample) {
		var validator spec.RemoteValidator
		for _, e := range r.keys(named, &remoteValidatorKeys) {
			switch e.name {
			case "url":
				validator.URL = r.webAddress(e, "http://127.0.0.1:9000/check")
			case "token_env":
				validator.TokenEnv = r.variableName(e)
			case "timeout":
				validator.Timeout = r.duration(e)
			}
		}
		validators[named.name] = validator
	}
	return validators
}
