package schema

import (
	"cmp"
	"fmt"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// This file finds what checks less than it seems to, but may be meant so.

func (l *linter) doubt(pointer string, atKey bool, message, help string) {
	l.doubts = append(l.doubts, Problem{Pointer: pointer, AtKey: atKey, Message: message, Help: help})
}

func (l *linter) untyped(schema jsonval.Value, pointer string, implied jsonval.Value) {
	first := schema.Members()[slices.IndexFunc(schema.Members(), func(m jsonval.Member) bool { return limited(m) != 0 })]
	l.doubt(pointer+"/"+first.Name, true,
		fmt.Sprintf("with no `type`, `%s` lets anything but %s pass", first.Name, limited(first)), fmt.Sprintf(`add "type": %s beside it`, implied))
}

func (l *linter) content(schema jsonval.Value, pointer string) {
	if _, found := schema.Lookup("contentSchema"); found {
		l.doubt(pointer+"/contentSchema", true, "`contentSchema` only describes the text, and checks nothing", "ask for the value itself, not for text that holds it")
	}
}

// looseBranch finds an alternative such as `string` beside `date`, which takes all that the other refuses.
func (l *linter) looseBranch(schema jsonval.Value, pointer string) {
	branches := schema.Get("anyOf").Items()
	narrows := func(m jsonval.Member) bool { return m.Name != "type" && isCheck(m.Name) }
	var loose Types
	for _, branch := range branches {
		if !branch.Get("type").IsNull() && !slices.ContainsFunc(branch.Members(), narrows) {
			loose |= declaredTypes(branch)
		}
	}
	for i, branch := range branches {
		types := declaredTypes(branch)
		if types&^loose == 0 && slices.ContainsFunc(branch.Members(), func(m jsonval.Member) bool { return limited(m)&types != 0 }) {
			l.doubt(pointer+"/anyOf/"+strconv.Itoa(i), false, fmt.Sprintf("this alternative checks nothing, because another takes %s of any kind", types),
				"remove one of the two, or narrow the other")
		}
	}
}

// foreignPattern finds a pattern that does not say what it would in a program's source.
func (l *linter) foreignPattern(source, pointer string) bool {
	switch {
	case source == "":
		return false
	case IsSlashed(source):
		l.doubt(pointer, false, "the slashes around this pattern are looked for in the text",
			"leave the slashes out, and write `[Rr]` for a letter in either case; for a slash that is meant, write `[/]`")
	case RestoreWordEdges(source) != source:
		l.doubt(pointer, false, "with one backslash, `\\b` is a backspace here and not the edge of a word", "write `\\\\b`")
	default:
		return false
	}
	return true
}

// neverAsked finds the values under `not` or `if` that the schemas around them rule out.
func (l *linter) neverAsked(schema jsonval.Value, pointer string, around setting) {
	values, at := schema.Get("enum").Items(), func(i int) string { return pointer + "/enum/" + strconv.Itoa(i) }
	if only, found := schema.Lookup("const"); found {
		values, at = []jsonval.Value{only}, func(int) string { return pointer + "/const" }
	}
	var found []Problem
	for i, value := range values {
		if help := l.ruledOut(value, around); help != "" {
			found = append(found, Problem{Pointer: at(i), Message: fmt.Sprintf("the value here can never be %s, so this never applies", value.Brief()), Help: help})
		}
	}
	if len(found) < len(values) { // the others still check something
		l.doubts = append(l.doubts, found...)
		return
	}
	for _, problem := range found {
		l.add(problem)
	}
}

// neverThere finds the fields under `not` or `if` that a closed object around them does not have.
func (l *linter) neverThere(schema jsonval.Value, pointer string, around setting) {
	for _, peer := range around.peers {
		if !peer.Get("additionalProperties").Equal(jsonval.NewBool(false)) || !peer.Get("patternProperties").IsNull() {
			continue
		}
		var names []string
		for _, field := range peer.Get("properties").Members() {
			names = append(names, field.Name)
		}
		for _, asked := range schema.Get("properties").Members() {
			if l.mayCompare(len(names)) && !slices.Contains(names, asked.Name) {
				l.doubt(jsonval.Join(pointer+"/properties", asked.Name), true,
					fmt.Sprintf("there is no field `%s`, so nothing is tested here", asked.Name), l.suggest(asked.Name, "fields", names))
			}
		}
	}
}

// ruledOut returns how to mend a value that cannot stand in a setting, or "".
func (l *linter) ruledOut(value jsonval.Value, around setting) string {
	if value.IsNull() { // often refused twice, to be safe
		return ""
	}
	if !around.types.Admits(value) {
		return retypeHelp(value, around.types)
	}
	for _, peer := range around.peers {
		if allowed := peer.Get("enum").Items(); len(allowed) > 0 && l.mayCompare(len(allowed)) && !slices.ContainsFunc(allowed, value.Equal) {
			names := make([]string, len(allowed))
			for i, v := range allowed {
				names[i] = cmp.Or(v.Text(), v.String())
			}
			return l.suggest(value.Text(), "values", names)
		}
	}
	return ""
}

func (l *linter) loosePattern(source, pointer string) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || source == "" || !l.pattern(source, pointer, false) {
		return // none, or one that only ECMAScript has
	}
	const whole = "to check the whole text, write `^(%s)$`"
	bare := strings.TrimSuffix(strings.TrimPrefix(source, "^"), "$")
	isAnchor := func(r *syntax.Regexp) bool { return syntax.OpBeginLine <= r.Op && r.Op <= syntax.OpNoWordBoundary }
	switch last := lastPart(tree); {
	case tree.Op == syntax.OpAlternate && len(bare) == len(source)-2 && !strings.Contains(bare, "$|") && !strings.Contains(bare, "|^"):
		l.doubt(pointer, false, "`^` holds only for the first choice in this pattern, and `$` only for the last", fmt.Sprintf(whole, bare))
	case strings.Trim(bare, "(.*)") == "", strings.HasSuffix(bare, ".*"), strings.HasSuffix(bare, ".+"): // meant to be open
	case !holds(tree, isAnchor) && l.patterns[source].MatchString(""):
		l.doubt(pointer, false, "any text fits this pattern, because it may match nothing, anywhere", fmt.Sprintf(whole, bare))
	case last.Op == syntax.OpRepeat && last.Max > 0, last.Op == syntax.OpPlus || last.Op == syntax.OpStar:
		l.doubt(pointer, false, "a pattern need only match a part of the text, so anything may follow this one", fmt.Sprintf(whole, bare))
	}
}

func lastPart(r *syntax.Regexp) *syntax.Regexp {
	if r.Op == syntax.OpConcat || r.Op == syntax.OpCapture {
		return lastPart(r.Sub[len(r.Sub)-1])
	}
	return r
}

func holds(r *syntax.Regexp, is func(*syntax.Regexp) bool) bool {
	return is(r) || slices.ContainsFunc(r.Sub, func(sub *syntax.Regexp) bool { return holds(sub, is) })
}

// isCheck reports whether a keyword can refuse a value.
func isCheck(name string) bool {
	return limited(jsonval.Member{Name: name}) != 0 || slices.Contains([]string{
		"type", "format", "enum", "const", "$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "minContains", "maxContains", "additionalItems",
	}, name)
}

// ChecksNothing reports whether no keyword of a schema can refuse a value.
func ChecksNothing(schema jsonval.Value) bool {
	return schema.Kind() == jsonval.Object && !slices.ContainsFunc(schema.Members(), func(m jsonval.Member) bool { return isCheck(m.Name) })
}

// looksLikeACheck tells a slip in a standard schema from the notes that tools add to one.
func (d draft) looksLikeACheck(member jsonval.Member, schema jsonval.Value) bool {
	meant := d.meantKeyword(member.Name, schema)
	if meant == "fields" {
		return member.Value.Kind() == jsonval.Object
	}
	if typeNamed(member.Value.Text()) != 0 && !slices.ContainsFunc(schema.Members(), func(m jsonval.Member) bool { return m.Name != "type" && isCheck(m.Name) }) &&
		declaredTypes(schema)&Object != 0 {
		return true // a field that is not under `properties`
	}
	takes, _ := d.lookUp(jsonval.Member{Name: meant})
	var v vetter
	_, present := schema.Lookup(meant)
	return isCheck(meant) && !present && v.keyword(member, takes, "") && (takes != aSchema || v.schema(member.Value, ""))
}

// isOpenAPIFormat reports the formats that OpenAPI adds to say how a value is stored.
func isOpenAPIFormat(name string) bool {
	return slices.Contains([]string{"int32", "int64", "float", "double", "byte", "binary", "password"}, name)
}
