package parse

import (
	"cmp"
	"strings"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

var onFailChoices = []string{string(spec.Retry), string(spec.RetryThenReview), string(spec.Stop), string(spec.Review), string(spec.Warn)}

func (r *reader) lets(section entry) (lets []intentfile.Let) {
	for _, e := range r.named(section, "large: output.quantity > 100") {
		if !isIdentifier(e.name) {
			r.Fail(e.key, code(e.name)+" cannot be used as a name in rules", "use letters, digits and `_`, starting with a letter, as in `line_total`")
		} else if expr := r.expressionOrList(e); expr.Value != "" {
			lets = append(lets, intentfile.Let{Name: e.keyText(), Expr: expr})
		}
	}
	return lets
}

func isIdentifier(name string) bool {
	const letters, digits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", "0123456789"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+digits) == ""
}

func (r *reader) rules(list entry) (rules []intentfile.Rule) {
	seen := names{}
	for _, item := range r.list(list, ruleKeys.sample) {
		rule := intentfile.Rule{OnFail: spec.Retry}
		for _, e := range r.keys(item, &ruleKeys) {
			switch e.name {
			case "name":
				rule.Name = r.word(e)
				seen.claim(r, rule.Name, "rules")
			case "when":
				rule.When = r.text(e)
			case "each":
				rule.Each = r.expressionOrList(e)
			case "rule":
				rule.Rule = r.text(e)
			case "message":
				rule.Message = r.text(e)
			case "on_fail":
				// An unknown choice is checked as `warn`, which asks the least of a message.
				rule.OnFail, rule.OnFailSpan = cmp.Or(choice[spec.OnFail](r, e, onFailChoices), spec.Warn), e.Span
			}
		}
		if rule.Rule.Value != "" {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (r *reader) validators(list entry) (validators []intentfile.Validator) {
	for _, item := range r.list(list, "sku-in-stock") {
		if validator := r.validator(item); validator.Name.Value != "" {
			validators = append(validators, validator)
		}
	}
	return validators
}

func (r *reader) validator(item entry) intentfile.Validator {
	validator := intentfile.Validator{OnFail: spec.Retry}
	if item.IsScalar() {
		validator.Name = r.word(item)
		return validator
	}
	for _, e := range r.keys(item, &validatorKeys) {
		switch e.name {
		case "name":
			validator.Name = r.word(e)
		case "with":
			validator.With = r.data(e, schema.Anything).Value
		case "on_fail":
			validator.OnFail, validator.OnFailSpan = choice[spec.OnFail](r, e, onFailChoices), e.Span
		}
	}
	return validator
}

func (r *reader) adjustments(list entry, output *schema.Shape) (adjustments []intentfile.Adjustment) {
	for _, item := range r.list(list, adjustKeys.sample) {
		var adjustment intentfile.Adjustment
		shape := output
		if item.Get("each") != nil {
			shape = schema.Anything
		}
		for _, e := range r.keys(item, &adjustKeys) {
			switch e.name {
			case "when":
				adjustment.When = r.text(e)
			case "each":
				adjustment.Each = r.expressionOrList(e)
			case "set":
				adjustment.Set = r.assignments(e, shape)
			case "reason":
				adjustment.Reason = r.text(e)
			}
		}
		if len(adjustment.Set) > 0 {
			adjustments = append(adjustments, adjustment)
		}
	}
	return adjustments
}

func (r *reader) assignments(set entry, output *schema.Shape) (assignments []intentfile.Assignment) {
	if set.Kind == jsonval.Object && len(set.Pairs) == 0 {
		r.failEmpty(set)
	}
	for _, e := range r.named(set, "team: other") {
		shape := output
		for step := range strings.SplitSeq(e.name, ".") {
			if shape != nil {
				shape = shape.Member(step)
			}
		}
		assignment := intentfile.Assignment{Path: e.keyText(), Literal: *r.data(e, shape)}
		if assignment.Literal.Value.Kind() == jsonval.String {
			assignment.Template = new(e.Text)
		}
		assignments = append(assignments, assignment)
	}
	return assignments
}
