package assist

import (
	"slices"
	"strings"
	"sync"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

var intentSchema = sync.OnceValue(func() jsonval.Value {
	root, _ := jsonval.Parse(spec.IntentSchema) // embedded, and tested
	return root
})

// alternatives returns a schema, and all that it refers to or offers.
func alternatives(s jsonval.Value) []jsonval.Value {
	all := []jsonval.Value{s}
	if pointer, refers := strings.CutPrefix(s.Get("$ref").Text(), "#"); refers {
		target, _ := intentSchema().At(pointer)
		all = append(all, alternatives(target)...)
	}
	for _, other := range s.Get("anyOf").Items() {
		all = append(all, alternatives(other)...)
	}
	return all
}

func schemasAt(path []string) []jsonval.Value {
	schemas := []jsonval.Value{intentSchema()}
	for _, step := range path {
		var next []jsonval.Value
		for _, s := range schemas {
			member, named := s.Get("properties").Lookup(step)
			if step == anyItem {
				member = s.Get("items")
			} else if !named {
				member = s.Get("additionalProperties")
			}
			next = append(next, alternatives(member)...)
		}
		schemas = next
	}
	return schemas
}

func keysAt(path []string) (items []Item) {
	for _, s := range schemasAt(path) {
		for _, key := range s.Get("properties").Members() {
			item := Item{Label: key.Name, Suffix: ": ", Detail: "key", Meaning: key.Value.Get("description").Text()}
			if slices.ContainsFunc(s.Get("required").Items(), jsonval.NewString(key.Name).Equal) {
				item.Detail = "required key"
			}
			items = append(items, item)
		}
	}
	return items
}

func valuesAt(path []string) (items []Item) {
	for _, s := range schemasAt(path) {
		meanings := s.Get("enumDescriptions").Items()
		for i, value := range slices.Concat(s.Get("enum").Items(), s.Get("examples").Items()) {
			item := Item{Label: plain(value)}
			if i < len(meanings) {
				item.Meaning = meanings[i].Text()
			}
			items = append(items, item)
		}
		if s.Get("type").Text() == "boolean" {
			items = append(items, Item{Label: "true"}, Item{Label: "false"})
		}
	}
	return items
}

func plain(value jsonval.Value) string {
	if value.Kind() == jsonval.String {
		return value.Text()
	}
	return value.String()
}
