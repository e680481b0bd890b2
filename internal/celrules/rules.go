package celrules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

const (
	longestValue  = 2000 // characters of one value in a message
	longestSource = 300  // characters of an expression in a message
	mostShown     = 4    // values in a message that the file did not write
)

type rule struct {
	selection
	name    string
	onFail  spec.OnFail
	test    *eval.Expr
	message template
	static  bool   // it needs only the input and what the model writes
	pointer string // the one part of the answer that it is about, if evident

	reads        []check.Read
	readsDerived bool           // among them is a field with `from`
	needs        []*eval.Origin // optional facts without which the model cannot meet it

	// A rule with no usable message says what it demands, and what the answer has there.
	demand       string
	hidesHints   bool // it reads context, and a model reads its findings
	hidesIndex   bool // its list is drawn from context, and a model reads its findings
	readsPrivate bool // it reads what an adjustment may have set from context, and a model reads its findings
	shown        []check.Path
}

func (c *compiler) rule(written intentfile.Rule) rule {
	sel := c.selection(written.Each, written.When)
	test := c.expression(sel.scope, written.Rule, check.Want{Kind: eval.Bool, Key: "rule", Repeated: sel.repeats()})
	message, holes := c.template(sel.scope, written.Message, sel.repeats())
	r := rule{selection: sel.selection, name: written.Name.Value, onFail: written.OnFail, test: test.Code, message: message}
	if r.onFail == "" {
		r.onFail = spec.Retry
	}
	r.reads = slices.Concat(sel.reads, test.AllReads())
	r.readsDerived = slices.ContainsFunc(slices.Concat(sel.chosenBy, test.AllReads()), func(read check.Read) bool { return slices.ContainsFunc(c.derived, read.Sees) })
	r.static = (sel.sources|test.Sources)&^(check.Input|check.Output|check.Item) == 0 && !r.readsDerived
	r.demand = "The answer must meet this rule: " + eval.Shorten(check.OneLine(test.Source()), longestSource)
	if r.onFail.ReachesModel() {
		for _, hole := range holes {
			c.keepContextOut(hole, "this message", "leave it out of the message, or use `on_fail: review`, `stop` or `warn`, whose messages no model sees")
		}
		c.addRisks(sel, test.Needs)
		for _, need := range test.Needs {
			r.needs = append(r.needs, &eval.Origin{Source: need.Source, Fact: string(need.Path), Context: true})
		}
		r.hidesIndex, r.readsPrivate = sel.privateList, c.setFromContext(&check.Info{Reads: r.reads}) != ""
		if r.hidesHints = c.drawsOnContext(&test.Info); r.hidesHints {
			r.demand = "The answer must be changed to pass the check " + strconv.Quote(r.name)
		}
	}
	r.pointer, r.shown = c.subjects(test)
	c.lintRule(r, sel, test)
	return r
}

// subjects returns the part of the answer that a rule is about, if there is
// just one, and the parts whose values its findings may quote.
func (c *compiler) subjects(test *check.Expr) (pointer string, shown []check.Path) {
	var subjects []string
	for _, read := range test.AllReads() {
		if !read.Path.Within(check.OutputPath) {
			continue
		}
		subjects = append(subjects, read.Path.Fixed().Pointer())
		if !c.drawsOnContext(&check.Info{Path: read.Path}) && len(shown) < mostShown && !slices.Contains(shown, read.Path) {
			shown = append(shown, read.Path)
		}
	}
	if subjects = slices.Compact(subjects); len(subjects) == 1 {
		pointer = subjects[0]
	}
	return pointer, shown
}

// Rules returns the findings of every rule, in the order of the file.
func (a *Attempt) Rules(output jsonval.Value) []Finding { return a.runRules(output, false) }

// StaticRules is like Rules, but leaves out those that need more than the input and what the model writes.
func (a *Attempt) StaticRules(output jsonval.Value) []Finding { return a.runRules(output, true) }

// failure is a finding, and its cause if the rule could not be worked out.
type failure struct {
	Finding
	cause cause
}

func (a *Attempt) runRules(output jsonval.Value, onlyStatic bool) (findings []Finding) {
	if a.state == nil {
		return nil
	}
	a.state.Bind(eval.Output, output, a.program.output)
	var failures []failure
	var refusing []*rule // those that were worked out, and are false
	for i := range a.program.rules {
		if r, before := &a.program.rules[i], len(failures); r.static || !onlyStatic {
			failures = a.check(r, output, failures)
			if slices.ContainsFunc(failures[before:], func(f failure) bool { return f.cause.err == nil }) {
				refusing = append(refusing, r)
			}
		}
	}
	for _, f := range failures {
		// If a rule refuses the answer for what it looks up, it is not the app that lacks a fact.
		if f.Blocked == MissingFact && slices.ContainsFunc(refusing, func(r *rule) bool { return r.tests(f.cause) }) {
			if f.OnFail.ReachesModel() {
				continue
			}
			f.Blocked = NoObstacle
		}
		findings = append(findings, f.Finding)
	}
	return findings
}

// tests reports whether the rule holds the answer against the facts in which a look-up by the answer failed.
func (r *rule) tests(c cause) bool {
	reads := func(path check.Path) bool {
		return slices.ContainsFunc(r.reads, func(read check.Read) bool { return read.Path.Within(path) || path.Within(read.Path) })
	}
	return r.onFail != spec.Warn && reads(c.lookedUpIn()) && reads(check.OutputPath)
}

// check appends the ways in which the answer fails the rule.
func (a *Attempt) check(r *rule, output jsonval.Value, failures []failure) []failure {
	s := a.state
	r.run(s, func(index int, err error) {
		holds := false
		s.TakeHint()
		if err == nil {
			holds, err = r.test.Holds(s)
		}
		if holds {
			return
		}
		for _, need := range r.needs {
			if fact, _ := a.context.At(check.Path(need.Fact).Pointer()); err == nil && fact.IsNull() {
				err = need.Missing()
			}
		}
		hint, f := s.TakeHint(), failure{cause: a.program.causeOf(err)}
		item := r.itemPointer(s, output, index)
		if r.hidesIndex && r.list != "" { // a position would tell of a list that the model did not write
			item = r.list.Pointer()
		}
		f.Finding = Finding{Check: r.name, Path: cmp.Or(item, r.pointer), OnFail: r.onFail, Blocked: f.cause.obstacle()}
		f.Message = r.explain(s, output, item, index, f.cause)
		if hint != "" && err == nil && !r.hidesHints {
			f.Message += " " + hint
		}
		s.Keep(recordBytes + len(f.Message))
		failures = append(failures, f)
	})
	return failures
}

func (r *rule) explain(s *eval.State, output jsonval.Value, item string, index int, c cause) string {
	place := ""
	if item != "" {
		place = " for " + jsonval.Dotted(item)
	} else if index != noItem && !r.hidesIndex {
		place = " for item " + strconv.Itoa(index+1) + " of its list"
	}
	// A model is told that a rule failed, but not how the context made it fail.
	private := r.readsPrivate || c.readsContext() && r.onFail.ReachesModel()
	if c.obstacle() != NoObstacle || c.err != nil && !private {
		return "The rule " + strconv.Quote(r.name) + " could not be checked" + place + ": " + c.describe()
	}
	if message, err := r.message.render(s, longestValue); err == nil && strings.TrimSpace(message) != "" {
		return strings.TrimSpace(message)
	}
	var facts []string
	for _, path := range r.shown {
		path = r.at(path, index)
		if fact, ok := scalarAt(output, path); ok {
			facts = append(facts, path.String()+" is "+fact)
		}
	}
	if len(facts) > 0 {
		place = " where " + strings.Join(facts, " and ")
	}
	if place == "" {
		return r.demand + "."
	}
	return r.demand + ". It fails" + place + "."
}

// scalarAt quotes a part of the answer, unless it is many values.
func scalarAt(output jsonval.Value, path check.Path) (string, bool) {
	v, _ := output.At(path.Pointer())
	switch {
	case v.Kind() == jsonval.Array, v.Kind() == jsonval.Object, path != path.Fixed():
		return "", false
	case v.Kind() == jsonval.String: // Brief would first encode all of it
		v = jsonval.NewString(eval.Shorten(v.Text(), longestSource))
	}
	return v.Brief(), true
}
