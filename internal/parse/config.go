package parse

import (
	"math"
	"strings"
	"time"
	_ "time/tzdata" // a time zone must mean the same in a container that has no zone files

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/spec"
)

func (r *reader) config(root *node) *spec.Config {
	config := &spec.Config{}
	if root.IsBlank() { // every part is optional
		return config
	}
	var uses modelUses
	for _, e := range r.keys(whole(root), &configKeys) {
		switch e.name {
		case "intents":
			config.Intents = r.word(e).Value
		case "providers":
			config.Providers = map[string]spec.Provider{}
			for _, provider := range r.named(e, "local: {kind: ollama}") {
				config.Providers[provider.name] = r.provider(provider)
			}
		case "models":
			uses.aliases = map[string][]intentfile.Text{}
			for _, alias := range r.named(e, "default: provider/model") {
				if strings.Contains(alias.name, "/") {
					r.Fail(alias.key, "an alias cannot contain `/`", "choose a short name, such as `default` or `fast`")
				}
				uses.aliases[alias.name] = r.models(alias)
			}
		case "prices":
			config.Prices = map[string]spec.Price{}
			for _, model := range r.named(e, "provider/model: {input: 1.0, output: 5.0}") {
				config.Prices[model.name] = r.price(model)
				uses.priced = append(uses.priced, model.keyText())
			}
		case "judge":
			judge := r.judge(e, &configJudgeKeys)
			config.JudgeMode, uses.judges = judge.Mode, judge.Models
		case "limits":
			config.Limits, _ = r.limits(e)
		case "ceilings":
			config.Ceilings, _ = r.limits(e)
		case "timezone":
			config.Timezone = r.timezone(e)
		case "app_validators":
			config.AppValidators = values(r.several(e, r.word))
		case "validators":
			config.Validators = r.remoteValidators(e)
		case "webhooks":
			config.Webhooks = r.webhooks(e)
		case "tokens":
			config.Tokens = r.tokens(e)
		case "cache":
			config.Cache = r.cacheStore(e)
		case "store":
			config.Store = r.keeping(e)
		}
	}
	r.resolveModels(config, uses)
	return config
}

func (r *reader) price(section entry) (price spec.Price) {
	for _, e := range r.keys(section, &priceKeys) {
		switch dollars := r.number(e, math.Inf(1)); {
		case dollars == nil:
		case e.name == "input":
			price.Input = *dollars
		case e.name == "output":
			price.Output = *dollars
		case e.name == "cache_write":
			price.CacheWrite = dollars
		default:
			price.CachedInput = dollars
		}
	}
	return price
}

func (r *reader) timezone(e entry) *time.Location {
	name := r.word(e).Value
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" { // `today` must not depend on the machine
		r.Fail(e.Span, "unknown time zone "+code(name), "write a region and city with capitals, such as `Europe/Berlin` or `America/New_York`, or `UTC`")
		return nil
	}
	return zone
}

func (r *reader) cacheStore(section entry) (store spec.CacheStore) {
	for _, e := range r.keys(section, &cacheKeys) {
		if e.name == "max_size" {
			store.MaxBytes = r.byteSize(e)
		} else {
			store.RedisURLEnv = r.variableName(e)
		}
	}
	return store
}

var keptContents = []string{string(spec.KeepNone), string(spec.KeepReview), string(spec.KeepAll)}

func (r *reader) keeping(section entry) (keeping spec.Keeping) {
	for _, e := range r.keys(section, &storeKeys) {
		if e.name == "keep_days" {
			keeping.Days = r.count(e, 1)
		} else {
			keeping.Content = choice[spec.KeepContent](r, e, keptContents)
		}
	}
	return keeping
}
