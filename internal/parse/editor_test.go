package parse

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/connect"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// These tests keep the schemas for editors in step with the parser.

func at(t *testing.T, document, pointer string) jsonval.Value {
	t.Helper()
	root, err := jsonval.Parse(document)
	if err != nil {
		t.Fatal(err)
	}
	value, found := root.At(pointer)
	if !found {
		t.Fatalf("the schema has no %s", pointer)
	}
	return value
}

func sameWords(t *testing.T, what string, parser []string, editor jsonval.Value) {
	t.Helper()
	var words []string
	for _, item := range editor.Items() {
		words = append(words, item.Text())
	}
	for _, member := range editor.Members() {
		if member.Name != "$schema" {
			words = append(words, member.Name)
		}
	}
	if diff := cmp.Diff(parser, words, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("%s (-parser +editor):\n%s", what, diff)
	}
}

func TestEditorSchemasHaveTheParsersKeys(t *testing.T) {
	const def = "/definitions/"
	for document, sections := range map[string]map[string]*section{
		spec.IntentSchema: {
			"": &intentKeys, def + "params": &paramKeys, def + "rule": &ruleKeys, def + "adjustment": &adjustKeys,
			def + "validator": &validatorKeys, def + "judge": &judgeKeys, def + "limits": &limitKeys,
			def + "table": &tableKeys, def + "example": &exampleKeys, def + "test": &testKeys, def + "reply": &replyKeys, def + "expect": &expectKeys,
		},
		spec.ConfigSchema: {
			"": &configKeys, def + "provider": &providerKeys, def + "price": &priceKeys,
			def + "judge": &configJudgeKeys, def + "limits": &limitKeys, def + "cache": &cacheKeys,
			def + "validator": &remoteValidatorKeys, def + "token": &tokenKeys, def + "budget": &budgetKeys, def + "webhook": &webhookKeys,
			def + "store": &storeKeys,
		},
	} {
		for pointer, s := range sections {
			sameWords(t, "keys "+s.where, s.keys, at(t, document, pointer+"/properties"))
		}
	}
}

func TestEditorSchemasHaveTheParsersChoices(t *testing.T) {
	for document, choices := range map[string]map[string][]string{
		spec.IntentSchema: {
			"typeName": typeNames, "onFail": onFailChoices, "judgeMode": judgeModes, "expect/properties/outcome": outcomes,
			"judge/properties/on_unreadable": unreadableChoices, "params/properties/reasoning_effort": reasoningEfforts,
		},
		spec.ConfigSchema: {
			"permission": permissions, "budget/properties/per": periods,
			"judgeMode": judgeModes, "provider/properties/kind": connect.Kinds(), "provider/properties/schema_mode": schemaModes,
		},
	} {
		for pointer, words := range choices {
			sameWords(t, pointer, words, at(t, document, "/definitions/"+pointer+"/enum"))
		}
	}
	for _, keyword := range slices.Concat(schemaKeywords, schemaListKeywords, schemaMapKeywords, textKeywords) {
		at(t, spec.IntentSchema, "/definitions/keywords/properties/"+keyword)
	}
}

func TestEveryKeyIsDescribed(t *testing.T) {
	for _, document := range []string{spec.IntentSchema, spec.ConfigSchema} {
		root := at(t, document, "")
		for _, part := range append([]jsonval.Member{{Value: root}}, root.Get("definitions").Members()...) {
			for _, key := range part.Value.Get("properties").Members() {
				if key.Value.Get("description").Text() == "" {
					t.Errorf("%s.%s has no description", part.Name, key.Name)
				}
			}
		}
	}
}

func TestEditorSchemasAgreeOnSamples(t *testing.T) {
	validate := func(document, path string) error {
		t.Helper()
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("schema.json", at(t, document, "").Any()); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		value, problems := Data(path, data, nil)
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		return compiler.MustCompile("schema.json").Validate(value.Any())
	}
	valid := map[string]string{"testdata/valid/every-key.yaml": spec.IntentSchema, "testdata/valid/intentd.yaml": spec.ConfigSchema}
	library, _ := filepath.Glob("../../intents/*.yaml")
	for _, path := range library {
		if !strings.HasSuffix(path, ".schema.yaml") {
			valid[path] = spec.IntentSchema
		}
	}
	for path, document := range valid {
		if err := validate(document, path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, name := range []string{"key-misspelt", "type-str", "on-fail-misspelt", "message-missing", "duration-without-unit", "limit-zero"} {
		if validate(spec.IntentSchema, "testdata/broken/intent/"+name+".yaml") == nil {
			t.Errorf("the editor schema accepts %s", name)
		}
	}
}
