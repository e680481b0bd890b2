package check

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/celrules/internal/regex"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/schema"
)

// This file finds tests that are well typed, yet cannot do what they seem to.

// traits is what the function that made a value, or each of its items, says of it.
type traits struct {
	part   *eval.DatePart
	casing eval.Casing // the function that put it in one letter case, or ""
}

var (
	// keepsTraits give their first argument, or parts or items of it.
	keepsTraits  = strings.Fields("trim substring split first last slice reverse sort distinct duplicates without flatten value dyn")
	comparesSets = strings.Fields("isSubsetOf isPermutationOf without sets.contains sets.equivalent sets.intersects")
	mayGiveNull  = strings.Fields("first last locate regex.extract dyn optional.of optional.ofNonZeroValue")
	seeksText    = strings.Fields("contains quotes startsWith endsWith indexOf lastIndexOf")
)

func isEquality(name string) bool { return name == operators.Equals || name == operators.NotEquals }

func traitsOf(name string, function *eval.Function, first node) traits {
	switch {
	case function.Part != nil && (!function.Part.OfClock || eval.KindsOf(first.Shape)&eval.Duration == 0): // 48 hours are 48
		return traits{part: function.Part}
	case slices.Contains(eval.Casings, eval.Casing(name)):
		return traits{casing: eval.Casing(name)}
	case slices.Contains(keepsTraits, name):
		return first.traits
	default:
		return traits{}
	}
}

// knownValues returns the values written in the file that n, or each of its items, can be.
func (n node) knownValues() []literal {
	known := slices.Clone(n.literals)
	for _, v := range n.named {
		known = append(known, literal{v, n.at})
	}
	return known
}

// vetPart reports the numbers that a part of a date can never be.
func (c *checker) vetPart(subject, other node) {
	for _, l := range other.knownValues() {
		if part := subject.part; part != nil && l.value.Kind() == jsonval.Number {
			c.vetYear(part, l)
			if n, ok := l.value.Int64(); !ok || n < part.Low || n > part.High {
				c.report(l.at, part.Advice(), "`%s` can never be %s", c.brief(subject), l.value)
			}
		}
	}
}

func (c *checker) vetYear(part *eval.DatePart, l literal) {
	if n, _ := l.value.Int64(); part.High == eval.LastYear && 10 <= n && n <= 99 {
		c.report(l.at, fmt.Sprintf("write all four digits, as in %d", 2000+n), "this is the year %d, two thousand years ago", n)
	}
}

// vetBound reports a part of a date that is held against a bound outside its range.
func (c *checker) vetBound(low, high node, orEqual bool) {
	subject, bound, isUpper := low, high, true
	if subject.part == nil {
		subject, bound, isUpper = high, low, false
	}
	part := subject.part
	for _, l := range bound.knownValues() {
		if part == nil || l.value.Kind() != jsonval.Number {
			continue
		}
		c.vetYear(part, l)
		toLow, toHigh := l.value.Rat().Cmp(big.NewRat(part.Low, 1)), l.value.Rat().Cmp(big.NewRat(part.High, 1))
		never := isUpper && (toLow < 0 || toLow == 0 && !orEqual) || !isUpper && (toHigh > 0 || toHigh == 0 && !orEqual)
		// `< 12` ends a range well, but whoever writes `<= 12` is counting from 1.
		miscounted := isUpper && orEqual && toHigh > 0 && part.Instead != ""
		if never {
			c.report(l.at, part.Advice(), "this comparison of `%s` with %s is never true", c.brief(subject), l.value)
		} else if miscounted {
			c.report(l.at, part.Advice(), "`%s` can never be %s", c.brief(subject), l.value)
		}
	}
}

// vetDatePart reports the time of a day that has none, and a zone that does not exist.
func (c *checker) vetDatePart(name string, part *eval.DatePart, operands []node) {
	if of := operands[0]; part != nil && part.OfClock && (of.Path != "" && of.Shape.Format == "date" || c.quote(of) == "today") {
		c.report(of.at, "use a field of type `date-time`, or `now`", "`%s` is a day with no time, so `%s` is always 0", c.brief(of), name)
	}
	if zone, ok := operands[len(operands)-1].written(); ok && len(operands) == 2 {
		if _, known := eval.Zone(zone.Text()); !known {
			c.report(operands[1].at, `name it as in "Europe/Berlin" or "+01:00"`, "%s is not a time zone", zone.Brief())
		}
	}
}

// vetMember reports a name that is sought in an object which cannot have it.
func (c *checker) vetMember(key, object node) {
	name, isWritten := key.written()
	namesField := func(v jsonval.Value) bool { return object.Shape.Field(eval.KeyName(v)) != nil }
	if !isWritten && !slices.ContainsFunc(slices.Concat(key.Shape.Enum, key.named), namesField) {
		c.vetFieldNames(object, "`in` looks among")
	} else if isWritten && object.Shape.Is(schema.Object) && object.Shape.Others == nil && !namesField(name) {
		c.report(key.at, diag.Suggest(eval.KeyName(name), "fields", object.Shape.FieldNames()), "`%s` has no field `%s`", c.brief(object), eval.KeyName(name))
	}
}

// vetFieldNames doubts a use of an object's field names, which the schema has fixed, where its fields hold lists.
func (c *checker) vetFieldNames(object node, use string) {
	i := slices.IndexFunc(object.Shape.Fields, func(f schema.Field) bool { return f.Shape.Is(schema.Array) })
	if i >= 0 && object.Shape.Is(schema.Object) && object.Path != "" {
		c.warn(object.at, fmt.Sprintf("name the list, as in `%s.%s`, and join several with `+`; if the names are meant, write them as a list", c.brief(object), object.Shape.Fields[i].Name),
			fmt.Sprintf("%s the names of the fields of `%s`, not what they hold", use, c.brief(object)))
	}
}

// vetRanks reports an order among the words of an enum, which is the alphabet's and not the list's.
func (c *checker) vetRanks(subject, bound node, isBelow, orEqual bool) (reported bool) {
	var words []string
	for _, v := range subject.Shape.Enum {
		if v.Kind() == jsonval.String {
			words = append(words, v.Text())
		}
	}
	areNumbered := !slices.ContainsFunc(words, func(word string) bool { return !strings.ContainsAny(word, "0123456789") })
	areLetters := !slices.ContainsFunc(words, func(word string) bool { return len(word) > 1 })
	if areNumbered || areLetters && slices.IsSorted(words) {
		return false
	}
	written, _ := bound.written()
	at := max(0, slices.Index(words, written.Text()))
	if isBelow == orEqual {
		at++
	}
	passing := words[at:]
	if isBelow {
		passing = words[:at]
	}
	help := fmt.Sprintf("list the values that pass, as in `%s in [\"%s\"]`", c.brief(subject), strings.Join(passing, `", "`))
	message := fmt.Sprintf("the values of `%s` have no rank, and would be ordered by the alphabet", c.brief(subject))
	if areLetters || slices.IsSorted(words) || subject.Sources&bound.Sources&Output != 0 { // which may be what is meant
		c.warn(subject.at, help, message)
	} else {
		c.report(subject.at, help, "%s", message)
	}
	return true
}

// vetPresence reports has() of what is always there.
func (c *checker) vetPresence(of node) {
	switch {
	case of.isTest:
		c.report(of.at, "remove `has(` and its `)`", "`has` is true whether `%s` is true or false", c.brief(of))
	case of.neverNull && of.Shape.Types == schema.Array:
		c.report(of.at, "write `size(...) > 0` for some items, or `size(...) == 0` for none", "`has` is true even if `%s` is an empty list", c.brief(of))
	case of.neverNull && len(of.Risks) == 0:
		c.report(of.at, "compare it with something, or give `has` the field alone", "`has` is always true of `%s`, even if it is empty or 0", c.brief(of))
	}
}

var (
	holeInText  = lazy.Regexp(`\$\{\s*((?:input|output|context|item)\b[^{}]*)\}`)
	patternLike = lazy.Regexp(`\\[sdwSDW][+*{]|^(\\b|\x08).+(\\b|\x08)$|^\(\?i\)`)
)

// vetPlainText reports text that a function takes as it stands, though it is written as a template or a pattern.
func (c *checker) vetPlainText(name string, operands []node) {
	for i, operand := range operands {
		for _, l := range operand.literals {
			if hole := holeInText().FindStringSubmatch(l.value.Text()); hole != nil {
				c.report(l.at, "write `"+hole[1]+"` outside the quotes, and join it to any text with `+`", "`%s` is not filled in inside an expression", hole[0])
			} else if takesText := slices.Contains(seeksText, name) || name == "mentions" || name == "split" || name == "replace"; takesText && i == 1 && patternLike().MatchString(l.value.Text()) {
				c.report(l.at, "for a pattern, use `matches`, `regex.extractAll` or `regex.replace`", "`%s` looks for these very characters, not for a pattern", name)
			}
		}
	}
}

var (
	wildcard  = lazy.Regexp(`\pL\|\pL|^\*?[^*]+\pL\.?\*$`)
	fieldLike = lazy.Regexp(`^(input|output|context|item)\.\w+$`)
)

// vetSearch doubts a search of a text that looks for something other than it seems to.
func (c *checker) vetSearch(name string, operands []node) {
	if name != "mentions" && name != "quotes" && name != "contains" {
		return
	}
	text, sought := operands[0], operands[1]
	for _, l := range sought.knownValues() {
		if wildcard().MatchString(l.value.Text()) {
			c.warn(l.at, "list each word by itself; `contains` also finds a part of a word, and `matches` takes a pattern",
				fmt.Sprintf("`%s` looks for the very characters %s, in which `*` and `|` mean nothing special", name, l.value.Brief()))
		}
	}
	written, _ := sought.written()
	_, hasItem := c.Variables["item"]
	namesItem := hasItem && written.Text() == "item" || slices.ContainsFunc(c.locals, func(l local) bool { return l.name == written.Text() })
	if namesItem && !text.varies() || fieldLike().MatchString(written.Text()) {
		c.warn(sought.at, "remove the quotes", fmt.Sprintf("this looks for the text %s, not for the value of `%s`", written.Brief(), written.Text()))
	}
	const longestWord = 24
	isLong := func(l literal) bool { return len(l.value.Text()) > longestWord }
	// `"ABC".contains(output.grade)` is a way to list letters.
	seeksAnswer := sought.Path == OutputPath || name != "contains" && sought.Sources&Output != 0
	if known := text.knownValues(); seeksAnswer && len(known) > 0 && !slices.ContainsFunc(known, isLong) {
		c.warn(text.at, fmt.Sprintf("the text to search comes first: `%s.%s(%s)`", c.brief(sought), name, c.brief(text)),
			fmt.Sprintf("this looks for all of `%s` inside `%s`", c.brief(sought), c.brief(text)))
	}
}

// vetPattern compiles a pattern that is written out, so that the call need not.
func (c *checker) vetPattern(name string, operand *node) {
	source, ok := operand.written()
	if !ok {
		return
	}
	pattern, err := regex.Compile(source.Text())
	switch {
	case err != nil:
		c.report(operand.at, "patterns are RE2, which has no look-ahead or back-references; to match a sign such as ( or * itself, write [(] or [*]",
			"this pattern cannot be read: %v", err)
		return
	case strings.HasPrefix(name, "regex.extract") && pattern.Groups > 1:
		c.report(operand.at, "keep `(...)` around the part to extract, and write the others as `(?:...)`", "`%s` %s", name, eval.ManyGroups)
	case schema.IsSlashed(source.Text()):
		c.warn(operand.at, "leave the slashes out, and start with `(?i)` to ignore case; for a slash that is meant, write `[/]`", "the slashes around this pattern are looked for in the text")
	case name == "matches" && pattern.MatchesAnything():
		c.warn(operand.at, "to test the whole text, put `^` before it and `$` after it", "this pattern matches every text, since it can match nothing at all")
	}
	operand.code = c.Builder.NewLiteral(c.Builder.ID(), eval.PatternValue(pattern))
}
