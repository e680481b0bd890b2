package projection

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// dialect is the part of JSON Schema that a provider takes. Every dialect has
// types, descriptions, enums of strings and numbers, anyOf, lists and closed objects.
type dialect struct {
	allRequired   bool // it has no optional fields
	marksAbsence  bool // its models can be trusted with a marker for an absent field; small ones write it for every value
	freeForm      bool // it has maps and values of any kind
	recursion     bool
	booleanEnums  bool
	plainLiterals bool // names and enum values may hold no character that JSON escapes
	changesCase   bool // the model may change the letter case of an enum value
	alsoInPrompt  bool // the server may not show the schema to the model

	// keeps says which constraints it takes, and with what values. The rest go into descriptions.
	keeps  map[string]func(jsonval.Value) bool
	limits size // zero is no limit
}

// dialectNamed returns the dialect of a provider.Dialect, or nil.
func dialectNamed(name string) *dialect {
	type keeps = map[string]func(jsonval.Value) bool
	nineFormats := []string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
	strictLimits := size{fields: 5000, depth: 10, enumValues: 1000, characters: 120_000, longEnumCharacters: 15_000}
	// Servers that compile a grammar unroll a count, and refuse a large one.
	smallCount := wholeUpTo(maxRepeat)

	switch name {
	case "openai":
		return &dialect{
			allRequired: true, marksAbsence: true, recursion: true, booleanEnums: true, plainLiterals: true, limits: strictLimits,
			keeps: keeps{
				"minimum": always, "maximum": always, "exclusiveMinimum": always, "exclusiveMaximum": always, "multipleOf": always,
				"minItems": always, "maxItems": always, "pattern": isCommonPattern, "format": among(nineFormats...),
			},
		}
	case "compatible":
		exact := wholeUpTo(1<<31 - 1) // llama.cpp reads a bound into an integer
		return &dialect{
			allRequired: true, recursion: true, booleanEnums: true, plainLiterals: true, limits: strictLimits, alsoInPrompt: true,
			keeps: keeps{
				"minimum": exact, "maximum": exact, "exclusiveMinimum": exact, "exclusiveMaximum": exact,
				"minItems": smallCount, "maxItems": smallCount, "pattern": isPlainPattern,
				// Held to the shape of a date, a model that copies 25/07/2017 writes 2507-07-25, which passes.
				"format": among("time", "uuid"),
			},
		}
	case "anthropic":
		return &dialect{
			booleanEnums: true, changesCase: true, limits: size{optionals: 24, unions: 16},
			keeps: keeps{"minItems": wholeUpTo(1), "pattern": isCommonPattern, "format": among(append(nineFormats, "uri")...)},
		}
	case "gemini":
		// It unrolls recursion a few levels only, which would narrow the schema.
		// It publishes no limits, but an enum of about 90 names has been refused.
		return &dialect{
			freeForm: true, limits: size{longestEnum: 80},
			keeps: keeps{
				"minimum": always, "maximum": always, "minItems": smallCount, "maxItems": smallCount,
				"format": among("date-time", "time", "date"),
			},
		}
	}
	return nil
}

func always(jsonval.Value) bool { return true }

func among(names ...string) func(jsonval.Value) bool {
	return func(v jsonval.Value) bool { return slices.Contains(names, v.Text()) }
}

func wholeUpTo(limit int64) func(jsonval.Value) bool {
	return func(v jsonval.Value) bool {
		n, whole := v.Int64()
		return whole && -limit <= n && n <= limit && !strings.ContainsAny(v.Text(), ".eE")
	}
}
