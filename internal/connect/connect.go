// Package connect builds providers from intentd.yaml and the environment.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/transport"
	"github.com/intentd/intentd/spec"
)

// Kinds returns the kinds of provider. Each also works unlisted, under its own name.
func Kinds() []string {
	var names []string
	for _, kind := range kinds() {
		names = append(names, kind.name)
	}
	return names
}

// Names returns, in order, every name that a model can be prefixed with.
func Names(listed map[string]spec.Provider) []string {
	names := slices.AppendSeq(Kinds(), maps.Keys(listed))
	slices.Sort(names)
	return slices.Compact(names)
}

// Providers returns a lookup, safe for concurrent use, that builds each
// provider once, when first asked. A missing key is no error here, so that
// requests can be previewed without one; the provider's calls report it.
func Providers(listed map[string]spec.Provider, getenv func(string) string) func(name string) (provider.Provider, error) {
	names := Names(listed)
	builders := make(map[string]func() (provider.Provider, error), len(names))
	for _, name := range names {
		settings := listed[name]
		builders[name] = sync.OnceValues(func() (provider.Provider, error) { return build(name, settings, getenv) })
	}
	return func(name string) (provider.Provider, error) {
		if builder, ok := builders[name]; ok {
			return builder()
		}
		return nil, fmt.Errorf("there is no provider named `%s`; use one of %s, or list it under `providers` in intentd.yaml",
			name, strings.Join(names, ", "))
	}
}

func build(name string, settings spec.Provider, getenv func(string) string) (provider.Provider, error) {
	known := kinds()
	i := slices.IndexFunc(known, func(k kind) bool { return k.name == cmp.Or(settings.Kind, name) })
	if i < 0 {
		return nil, fmt.Errorf("the provider `%s` is of no known kind; in intentd.yaml, set its `kind` to one of %s",
			name, strings.Join(Kinds(), ", "))
	}
	kind := known[i]

	// The environment's credentials belong to the environment's address, so
	// a provider with an address of its own sees none of it.
	usual := getenv
	config := transport.Config{
		MaxConcurrent: settings.MaxConcurrent, RequestsPerMinute: settings.RequestsPerMinute,
		SchemaMode: settings.SchemaMode, ExtraBody: settings.ExtraBody, Header: http.Header{},
	}
	if settings.BaseURL != "" {
		usual = func(string) string { return "" }
		config.KeySource = fmt.Sprintf("`api_key_env` of the provider `%s` in intentd.yaml to the name of the variable that holds the key", name)
	}
	config.BaseURL = cmp.Or(settings.BaseURL, usual(kind.urlVariable))
	if config.BaseURL == "" && kind.needsURL {
		return nil, fmt.Errorf("the provider `%s` has no address; set the environment variable %s, or its `base_url` in intentd.yaml", name, kind.urlVariable)
	}

	var unset []string
	required := func(setting, name string) string {
		value := strings.TrimSpace(getenv(name))
		if value == "" {
			unset = append(unset, fmt.Sprintf("%s (named by `%s`)", variable(name), setting))
		}
		return value
	}
	if settings.APIKeyEnv != "" {
		config.APIKey, config.KeySource = required("api_key_env", settings.APIKeyEnv), variable(settings.APIKeyEnv)
	} else {
		kind.usualKey(&config, usual)
	}
	for _, header := range slices.Sorted(maps.Keys(settings.HeadersEnv)) {
		config.Header.Set(header, required("headers_env", settings.HeadersEnv[header]))
	}

	built := kind.build(config, settings, usual)
	if len(unset) > 0 {
		return unready{built, &provider.Error{Fault: provider.Misconfigured, Message: fmt.Sprintf(
			"the provider `%s` in intentd.yaml needs a value that is not set; set %s", name, strings.Join(unset, " and "))}}, nil
	}
	return built, nil
}

// service is all that a built-in provider can do.
type service interface {
	provider.Provider
	provider.Previewer
	provider.Readier
	provider.Addressed
}

// unready is a provider that can show requests, but must send none.
type unready struct {
	service
	err error
}

func (u unready) Ready() error { return u.err }

func (u unready) Complete(context.Context, *provider.Request) (provider.Reply, error) {
	return provider.Reply{}, u.err
}

func variable(name string) string { return "the environment variable " + name }
