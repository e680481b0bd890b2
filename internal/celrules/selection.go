package celrules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// noItem is the index of a rule or adjustment that is not at an item of a list.
const noItem = -1

// selection is the `each` and `when` of a rule or adjustment.
type selection struct {
	each, when  *eval.Expr
	whenPerItem bool
	list        check.Path // of each, if it is simply a part of the output
	origins     []string   // otherwise, JSON Pointers to the parts of the output that its items may come from

	privateList bool // the context can decide which items there are
}

// selected is a selection and what compiling its owner needs to know of it.
type selected struct {
	selection
	scope    *check.Scope // with item and index, if there is a list
	sources  check.Sources
	reads    []check.Read
	chosenBy []check.Read // reads, less the contents of a list that is simply gone through
	item     check.Info
	guard    *check.Expr // when, or nil
	private  bool        // the context can decide what is selected
}

func (c *compiler) selection(each, when intentfile.Text) selected {
	sel := selected{scope: c.scope}
	var risks []check.Risk
	if !absent(each) {
		list := c.expression(c.scope, each, check.Want{Kind: eval.List, Key: "each", EmptyIfAbsent: true})
		item, index := check.ItemOf(list.Info)
		risks, index.Risks = index.Risks, nil
		item.Sources, index.Sources = item.Sources|check.Item, index.Sources|check.Item
		sel.each, sel.item, sel.sources = list.Code, item, list.Sources
		sel.reads, sel.privateList = list.AllReads(), c.drawsOnContext(&index)
		sel.private, sel.chosenBy = sel.privateList, index.Reads
		if list.Path.Within(check.OutputPath) {
			sel.list = list.Path
		}
		for _, read := range list.Reads {
			setPrivately := slices.ContainsFunc(c.fromContext, read.Path.Within)
			if read.Path.Within(check.OutputPath) && read.Path == read.Path.Fixed() && !setPrivately {
				sel.origins = append(sel.origins, read.Path.Pointer())
			}
		}
		sel.scope = c.scope.With(map[string]check.Variable{
			"item":  {Info: item, Op: eval.Read(eval.Item)},
			"index": {Info: index, Op: eval.Index},
		})
	}
	if !absent(when) {
		sel.guard = c.expression(sel.scope, when, check.Want{Kind: eval.Bool, Key: "when", Repeated: sel.repeats()})
		sel.when, sel.whenPerItem = sel.guard.Code, sel.guard.Sources&check.Item != 0
		sel.sources, sel.chosenBy = sel.sources|sel.guard.Sources, slices.Concat(sel.chosenBy, sel.guard.AllReads())
		sel.reads, sel.private = slices.Concat(sel.reads, sel.guard.AllReads()), sel.private || c.drawsOnContext(&sel.guard.Info)
		if sel.guard.NeverTrue {
			c.warnf(sel.guard.Span(), "change it so that it is true of some answers", "this `when` is never true, so what it guards never runs")
		}
		c.risks = append(c.risks, sel.guard.Risks...)
	}
	if sel.whenPerItem { // and so runs too late to guard the list
		c.risks = append(c.risks, risks...)
	} else {
		c.addRisks(sel, risks)
	}
	return sel
}

func (s selected) repeats() bool { return s.item.Shape != nil }

// itemShape returns the shape of the items, which is anything if there are none.
func (s selected) itemShape() *schema.Shape {
	if !s.repeats() {
		return schema.Anything
	}
	return s.item.Shape
}

// run calls visit for each item that is selected, or once with noItem if there
// is no list. It passes on what cannot be evaluated, and ends with the budget.
func (sel *selection) run(s *eval.State, visit func(index int, err error)) {
	if sel.when != nil && !sel.whenPerItem {
		if applies, err := sel.when.Holds(s); err != nil {
			visit(noItem, err)
			return
		} else if !applies {
			return
		}
	}
	if sel.each == nil {
		visit(noItem, nil)
		return
	}
	list, err := sel.each.Eval(s)
	if err != nil {
		visit(noItem, err)
		return
	}
	for i := range eval.Len(list) {
		s.BindItem(list, i)
		spent, applies := s.Err() != nil, true
		if sel.whenPerItem {
			applies, err = sel.when.Holds(s)
		}
		if applies || err != nil {
			visit(i, err)
		}
		if spent { // the visit has failed with the cause
			return
		}
	}
}

// itemPointer returns where the current item stands in the output, or "".
func (sel *selection) itemPointer(s *eval.State, output jsonval.Value, index int) string {
	if index == noItem {
		return ""
	}
	if sel.list != "" {
		return sel.list.Join(strconv.Itoa(index)).Pointer()
	}
	for _, origin := range sel.origins {
		array, _ := output.At(origin)
		if position, found := s.ItemIn(array); found {
			return jsonval.Join(origin, strconv.Itoa(position))
		}
	}
	return ""
}

// at returns path with the position of the current item filled in.
func (sel *selection) at(path check.Path, index int) check.Path {
	if rest, inItem := strings.CutPrefix(string(path), string(sel.list.Join(check.AnyStep))); inItem && sel.list != "" && index != noItem {
		return sel.list.Join(strconv.Itoa(index)) + check.Path(rest)
	}
	return path
}
