package schema

import (
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/jsonval"
)

// CheckPart returns the reasons why no valid value can have v, which is no
// object or list, at that path. It leaves out those that depend on the rest of the value.
func (s *Schema) CheckPart(path []string, v jsonval.Value) []Finding {
	var findings []Finding
	var visit func(n *node, rest []string)
	visit = func(n *node, rest []string) {
		if n == nil || findings != nil {
			return
		}
		if len(rest) == 0 {
			if quick := (pass{schema: s, value: v}); quick.check(n, v) != yes {
				findings = s.explain(part{n, v, path}, "answer")
				findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Path == "" && len(path) > 0 }) // a remark on the whole
			}
			return
		}
		visit(n.field(rest[0]).node, rest[1:])
		if index, err := strconv.ParseUint(rest[0], 10, 31); err == nil {
			visit(n.item(int(index)), rest[1:])
		}
		for _, also := range n.all {
			visit(also, rest)
		}
	}
	visit(s.root, path)
	return findings
}
