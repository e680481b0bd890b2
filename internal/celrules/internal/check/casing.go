package check

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/jsonval"
)

// matchCase makes a test on text in one letter case ignore case, as whoever
// writes one means it to. Otherwise a banned word would pass for an umlaut
// that lowerAscii() left, or for a capital in the list of words.
func (c *checker) matchCase(name string, operands []node) {
	seeks, compares := slices.Contains(seeksText, name), isEquality(name) || name == operators.In || slices.Contains(comparesSets, name)
	cased := slices.IndexFunc(operands, func(n node) bool { return n.casing != "" })
	// `without` gives items back, and must not change them.
	if cased < 0 || name == "without" || !seeks && !compares && name != "matches" && name != "isUnique" {
		return
	}
	subject := operands[cased]
	for i := range operands {
		operand := &operands[i]
		recase := eval.Recase{Casing: subject.casing, Part: seeks, Names: name == operators.In && i == 1}
		mustMatch := operand.casing == "" && (compares || seeks && cased == 0)
		if v, isWritten := operand.written(); isWritten && v.Kind() == jsonval.String {
			if text := recase.Applied(v.Text()); mustMatch && text != v.Text() {
				c.report(operand.at, fmt.Sprintf("write %q", text), "`%s` never matches %s, whose letters `%s()` would change", c.brief(subject), v.Brief(), subject.casing)
			}
			if name == "matches" && i == 1 {
				operand.literals = []literal{{jsonval.NewString("(?i)" + v.Text()), operand.at}}
			}
		} else {
			// What comes from the answer, or from the same place, may be what is tested for its case.
			const data = Input | Context | Output
			recase.Apply = mustMatch && subject.Sources&data != 0 && operand.Sources&(Output|subject.Sources)&data == 0
		}
		if recase.Apply || recase.IsASCII() {
			operand.code, operand.costly, operand.scalars = c.Builder.Apply(recase.Run, operand.code), true, nil
		}
	}
}
