package parse

import (
	"math"
	"strings"
	"unicode"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

var (
	tokenKeys = section{
		where: "in an item of `tokens` in intentd.yaml", sample: "name: checkout",
		keys: []string{"name", "token_env", "token_file", "intents", "may", "budget"}, required: []string{"name: checkout"},
		synonyms: map[string]string{"env": "token_env", "file": "token_file", "scopes": "may", "permissions": "may", "can": "may"},
	}
	budgetKeys = section{
		where: "under a token's `budget` in intentd.yaml", sample: "usd: 50",
		keys: []string{"usd", "per"}, required: []string{"usd: 50", "per: day"},
		synonyms: map[string]string{"cost_usd": "usd", "period": "per"},
	}

	permissions = []string{string(spec.MayCall), string(spec.MayReview), string(spec.MayOperate)}
	periods     = []string{string(spec.Hour), string(spec.Day), string(spec.Week), string(spec.Month)}
)

func (r *reader) tokens(section entry) []spec.Token {
	const help = "write each as `- {name: checkout, token_env: CHECKOUT_TOKEN}`, and keep the token itself in that variable"
	if section.Kind != jsonval.Array && !section.IsBlank() {
		r.Conceal(section.Span) // it may be the tokens themselves
		r.Fail(section.key, "`tokens` must be a list of names, each with the place of its secret", help)
		return nil
	}
	if section.Kind == jsonval.Null && !section.Faulty {
		r.Fail(section.key, "`tokens` has no value", "list them below it; to revoke every one, write `tokens: []`")
		return nil
	}
	var tokens []spec.Token
	seen := names{}
	for _, item := range r.list(section, "name: checkout") {
		if item.IsScalar() && !item.IsBlank() {
			r.Conceal(item.Span)
			r.Fail(item.Span, "an item of `tokens` must have a name and the place of its secret", help)
		} else {
			tokens = append(tokens, r.token(item, seen))
		}
	}
	return tokens
}

func (r *reader) token(item entry, seen names) (token spec.Token) {
	problemsBefore, places := r.Count(), 0
	for _, e := range r.keys(item, &tokenKeys) {
		switch e.name {
		case "name":
			name := r.word(e)
			if token.Name = name.Value; strings.ContainsFunc(token.Name, isNotForNames) {
				r.Fail(e.Span, "a token's name can hold only letters, digits, `-`, `_` and `.`", "write it as in `order-desk`")
			}
			seen.claim(r, name, "tokens")
		case "token_env":
			token.SecretEnv, places = r.variableName(e), places+1
		case "token_file":
			token.SecretFile, places = r.word(e).Value, places+1
		case "intents":
			token.Intents = r.scope(e)
		case "may":
			for _, permission := range r.oneOrMore(e, "to allow only calls, remove the key") {
				token.May = append(token.May, choice[spec.Permission](r, permission, permissions))
			}
		case "budget":
			token.Budget = r.budget(e)
		}
	}
	if places != 1 && r.Count() == problemsBefore && !item.Faulty {
		r.Fail(item.head(), "the token "+code(token.Name)+" needs either `token_env` or `token_file`",
			"name the one variable or file that holds its secret, as in `token_env: CHECKOUT_TOKEN`")
	}
	return token
}

func isNotForNames(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.", r)
}

// oneOrMore reads a list, or an item that stands alone. An empty list could be meant as none or as all.
func (r *reader) oneOrMore(e entry, helpIfEmpty string) []entry {
	if e.Kind != jsonval.Array {
		return []entry{e}
	}
	if len(e.Items) == 0 {
		r.Fail(e.Span, e.subject()+" is an empty list", helpIfEmpty)
	}
	return r.list(e, "")
}

func (r *reader) scope(e entry) (scope spec.Scope) {
	for _, item := range r.oneOrMore(e, "list the intents that it is for; for all of them, remove the key") {
		pattern := r.word(item).Value
		switch start := strings.TrimRight(pattern, "*"); {
		case strings.Contains(pattern, ","):
			r.Fail(item.Span, "this is read as one name, with its comma", "write a list, as in `[orders/*, refund]`")
		case strings.Contains(start, "*"):
			r.Fail(item.Span, "`*` can stand only at the end", "write an intent's name, or a folder as in `orders/*`")
		case strings.HasSuffix(pattern, "/"):
			r.Fail(item.Span, "no intent's name ends in `/`", "for all that are in the folder, write "+code(pattern+"*"))
		case extension(pattern) == ".yaml" || extension(pattern) == ".yml" || extension(pattern) == ".json":
			r.Fail(item.Span, "an intent's name leaves out the ending of its file", "write "+code(pattern[:strings.LastIndexByte(pattern, '.')]))
		case start != pattern:
			scope = append(scope, start+"*") // some write ** for the folders below, which * covers
		default:
			scope = append(scope, pattern)
		}
	}
	return scope
}

func (r *reader) budget(section entry) (budget spec.Budget) {
	for _, e := range r.keys(section, &budgetKeys) {
		if e.name == "per" {
			budget.Per = choice[spec.Period](r, e, periods)
		} else if usd := r.number(e, math.Inf(1)); usd != nil {
			budget.USD = *usd
		}
	}
	return budget
}
