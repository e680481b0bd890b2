package celrules

import (
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/check"
)

// Caret stands in a text for the word that is being written.
const Caret = check.Caret

type (
	// Probe learns, as a file is compiled, what could be written in place of [Caret].
	Probe = check.Probe
	// Name is a variable, a field or a function.
	Name = check.Name
)

// FieldsRead returns, by the name of each rule, JSON Pointers to the parts of the answer that it reads.
func (p *Program) FieldsRead() map[string][]string {
	fields := map[string][]string{}
	for _, r := range p.rules {
		for _, read := range r.reads {
			if pointer := read.Path.Fixed().Pointer(); read.Path.InOutput() && pointer != "" && !slices.Contains(fields[r.name], pointer) {
				fields[r.name] = append(fields[r.name], pointer)
			}
		}
	}
	return fields
}
