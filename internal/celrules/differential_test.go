package celrules_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
)

// failed stands for the result of an expression that cannot be worked out.
const failed = "(an error)"

// stockCEL holds expressions against stock cel-go, with its standard extensions.
type stockCEL struct {
	env   *cel.Env
	input map[string]any
	vars  celrules.Vars
}

func newStockCEL(t *testing.T) *stockCEL {
	env, err := cel.NewEnv(cel.Variable("input", cel.DynType), cel.OptionalTypes(), cel.EnableIdentifierEscapeSyntax(),
		ext.Strings(), ext.Lists(), ext.Math(), ext.Sets(), ext.Bindings(), ext.TwoVarComprehensions(), ext.Regex(), ext.Encoders())
	if err != nil {
		t.Fatal(err)
	}
	input := map[string]any{
		"n": 3, "zero": 0, "price": 2.5, "text": "héllo wörld", "yes": true, "no": false, "unit-price": 7,
		"ints": []int{3, 1, 0, 2, 1}, "words": []string{"b", "é", "", "ab"}, "none": []int{},
		"a": map[string]any{"b": map[string]any{"c": 1}}, "stock": map[string]int{"bolt": 4, "nut": 0},
		"lines": []map[string]any{{"sku": "A", "n": 2}, {"sku": "B", "n": 0, "note": "late"}},
	}
	text, _ := json.Marshal(input)
	return &stockCEL{env, input, celrules.Vars{Input: parse(t, string(text)), Now: intentfile.DefaultNow}}
}

func (r *stockCEL) compare(t *testing.T, source string) (agreed any) {
	t.Helper()
	tree, issues := r.env.Compile(source)
	if issues.Err() != nil {
		t.Errorf("cel-go refuses %s: %v", source, issues.Err())
		return nil
	}
	program, err := r.env.Program(tree)
	if err != nil {
		t.Fatal(source, err)
	}
	result, _, _ := program.Eval(map[string]any{"input": r.input})
	want, got := plain(result), r.ours(t, source)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n  gives  %#v\n  cel-go %#v", source, got, want)
	}
	return want
}

// ours gets the value of an expression by setting a field to it.
func (r *stockCEL) ours(t *testing.T, source string) (value any) {
	set := intentfile.Assignment{Path: loose("v"), Template: new(loose("${" + source + "}"))}
	intent := &intentfile.Intent{Adjust: []intentfile.Adjustment{{Set: []intentfile.Assignment{set}}}}
	_, schemas := read(t, "output: {type: object}")
	program, problems := celrules.Compile(intent, schemas)
	if program == nil {
		return "refused: " + problems[0].Message
	}
	adjusted, findings := program.Begin(t.Context(), r.vars).Adjust(jsonval.NewObject())
	switch {
	case len(findings) > 0 && strings.Contains(findings[0].Message, "fault in intentd"):
		return findings[0].Message
	case len(findings) > 0:
		return failed
	}
	if err := json.Unmarshal(adjusted.Value.Get("v").AppendJSON(nil), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// plain returns a value of cel-go as encoding/json would hold ours.
func plain(v ref.Val) any {
	switch v := v.(type) {
	case nil, *types.Err:
		return failed
	case *types.Optional:
		if !v.HasValue() {
			return nil
		}
		return plain(v.GetValue())
	case types.Null:
		return nil
	case types.Int, types.Uint:
		return v.ConvertToType(types.DoubleType).Value()
	case types.Timestamp:
		return v.Format(time.RFC3339Nano)
	case traits.Mapper:
		members := map[string]any{}
		for keys := v.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			members[fmt.Sprint(key.Value())] = plain(v.Get(key))
		}
		return members
	case traits.Lister:
		items := []any{}
		for it := v.Iterator(); it.HasNext() == types.True; {
			items = append(items, plain(it.Next()))
		}
		return items
	default:
		return v.Value()
	}
}

func TestCasesAgreeWithStockCEL(t *testing.T) {
	r := newStockCEL(t)
	for _, line := range lines(t, "testdata/stock.txt") {
		for source := range strings.SplitSeq(line, " ;; ") {
			r.compare(t, source)
		}
	}
}

// grammar lists the forms of each type of expression: I is a whole number, B a
// condition, S text, L a list of numbers and W one of texts. The first leaves of
// each have no parts. Loops bind x, y or s, so they often shadow one another.
var grammar = map[string][]string{
	"I": {
		"0", "1", "2", "-1", "x", "y",
		"(I + I)", "(I - I)", "(I * I)", "(I % I)", "(-(I))", "(B ? I : I)", "size(S)", "size(L)", "L[x]", "int(input.n)", "math.abs(I)",
		"math.greatest(I, I)", "math.least([I] + L)", "S.indexOf(S)", "S.lastIndexOf(S)", "S.indexOf(S, I)", "S.lastIndexOf(S, I)",
		"cel.bind(x, I, I)", "cel.bind(y, I, I)", "L[?y].orValue(I)",
	},
	"B": {
		"true", "false", "(x > y)", "(1 % x == 0)", "(s == 'a')", "bool(input.yes)",
		"(B && B)", "(B || B)", "(!B)", "(B ? B : B)", "(I < I)", "(I >= I)", "(I == I)", "(S <= S)", "(S != S)", "(L == L)", "(I in L)", "(S in W)",
		"L.all(x, B)", "L.exists(y, B)", "L.exists_one(x, B)", "L.all(x, y, B)", "L.exists(y, x, B)", "W.all(s, B)", "S.contains(S)",
		"S.startsWith(S)", "S.endsWith(S)", "sets.contains(L, L)", "sets.intersects(L, L)", "sets.equivalent(W, W)",
	},
	"S": {
		"''", "'a'", "'aéa'", "' B,東a'", "s", "string(input.text)",
		"(S + S)", "(B ? S : S)", "string(I)", "S.trim()", "S.reverse()", "(S.upperAscii() + '')", "(S.lowerAscii() + '')", "S.charAt(I)", "S.substring(I)",
		"S.substring(I, I)", "S.replace(S, S)", "S.replace(S, S, I)", "W.join(S)", "'%s-%d'.format([S, I])", "regex.replace(S, 'a*', '-', I)", "cel.bind(s, S, S)",
	},
	"L": {
		"[1, 0, 2]", "[x]", "[y, x, 1]", "[2, 2, -1]", "lists.range(3)", "input.ints.map(i, int(i))",
		"[I, I]", "(L + L)", "(B ? L : L)", "L.map(x, I)", "L.map(y, B, I)", "L.filter(x, B)", "L.transformList(x, y, I)", "L.transformList(y, x, B, I)",
		"L.map(x, L).flatten()", "L.sort()", "L.distinct()", "L.reverse()", "L.slice(I, I)", "W.map(s, I)",
	},
	"W": {
		"['a']", "[s]", "['é', '', 'a']", "[s, 'b', s]", "['B', 'a']", "input.words.map(w, string(w))",
		"[S, S]", "S.split(S)", "S.split(S, I)", "W.sort()", "W.filter(s, B)", "L.map(x, S)", "regex.extractAll(S, 'a|é.')",
	},
}

const leaves = 6

var placeholder = regexp.MustCompile(`'[^']*'|\b[IBSLW]\b`)

func generate(random *rand.Rand, kind string, depth int) string {
	forms := grammar[kind]
	switch {
	case forms == nil: // quoted text
		return kind
	case depth == 0:
		forms = forms[:leaves]
	}
	return placeholder.ReplaceAllStringFunc(forms[random.IntN(len(forms))], func(part string) string { return generate(random, part, depth-1) })
}

func TestGeneratedExpressionsAgreeWithStockCEL(t *testing.T) {
	skipSweepIfShort(t)
	const count = 1000
	r, random, errors := newStockCEL(t), rand.New(rand.NewPCG(1, 2)), 0
	for i := range count {
		source := "cel.bind(s, 'é', [0, 2].map(x, cel.bind(y, 1, " + generate(random, "IBSLWB"[i%6:][:1], 2+i%3) + ")))"
		if r.compare(t, source) == failed {
			errors++
		}
	}
	if errors < count/20 || errors > count/2 {
		t.Errorf("%d of %d end in an error, so values and errors are not both well tried", errors, count)
	}
}
