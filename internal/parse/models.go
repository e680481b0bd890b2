package parse

import (
	"maps"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/connect"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/spec"
)

// modelUses are the places where a config file names models.
type modelUses struct {
	aliases        map[string][]intentfile.Text
	judges, priced []intentfile.Text
}

// resolveModels checks each name, and writes out aliases that name other aliases.
func (r *reader) resolveModels(config *spec.Config, uses modelUses) {
	m := modelResolver{
		reader: r, written: uses.aliases, resolved: map[string][]string{}, open: map[string]bool{},
		aliases:   slices.Sorted(maps.Keys(uses.aliases)),
		providers: slices.Sorted(slices.Values(connect.Names(config.Providers))),
	}
	for _, alias := range m.aliases {
		m.alias(alias)
	}
	if uses.aliases != nil {
		config.Models = m.resolved
	}
	for _, judge := range uses.judges {
		m.resolve(judge)
		config.JudgeModels = append(config.JudgeModels, judge.Value)
	}
	for _, model := range uses.priced {
		m.checkSpelling(model, "prices are listed by provider/model, not by alias")
	}
}

type modelResolver struct {
	*reader
	written            map[string][]intentfile.Text
	resolved           map[string][]string
	open               map[string]bool
	aliases, providers []string
}

func (m *modelResolver) alias(name string) []string {
	if models, done := m.resolved[name]; done {
		return models
	}
	m.open[name] = true
	var models []string
	seen := map[string]bool{}
	for _, written := range m.written[name] {
		for _, model := range m.resolve(written) {
			if !seen[model] {
				seen[model], models = true, append(models, model)
			}
		}
	}
	m.open[name], m.resolved[name] = false, models
	return models
}

func (m *modelResolver) resolve(name intentfile.Text) []string {
	switch _, isAlias := m.written[name.Value]; {
	case m.open[name.Value]:
		m.Fail(name.Span, "the alias "+code(name.Value)+" leads back to itself", "name a provider/model here")
		return nil
	case isAlias:
		return m.alias(name.Value)
	case name.Value != "default": // which the environment can supply
		m.checkSpelling(name, "put the provider in front, as in "+code("openai/"+name.Value))
	}
	return []string{name.Value}
}

func (m *modelResolver) checkSpelling(name intentfile.Text, help string) {
	provider, model, hasSlash := strings.Cut(name.Value, "/")
	_, known := slices.BinarySearch(m.providers, provider)
	switch {
	case m.Full():
	case !hasSlash || model == "":
		if alias := diag.Closest(name.Value, m.aliases); alias != "" && alias != name.Value {
			help = didYouMean(alias)
		}
		m.Fail(name.Span, code(name.Value)+" is not of the form provider/model", help)
	case !known:
		m.Fail(name.Range(0, len(provider)), "unknown provider "+code(provider), diag.Suggest(provider, "providers", m.providers))
	}
}
