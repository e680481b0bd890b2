package schema

import "github.com/intentd/intentd/internal/jsonval"

// QuickPass returns the quick pass's verdict on v, and whether it is sure.
func (s *Schema) QuickPass(v jsonval.Value) (valid, sure bool) {
	quick := pass{schema: s, value: v}
	verdict := quick.check(s.root, v)
	return verdict == yes, verdict != unsure
}

// LibraryAccepts reports whether v is valid without the quick pass.
func (s *Schema) LibraryAccepts(v jsonval.Value) bool {
	return s.explain(part{node: s.root, value: v}, "answer") == nil
}

// KeywordNames returns the keywords of every draft.
func KeywordNames() []string {
	var names []string
	for _, k := range keywords {
		names = append(names, k.name)
	}
	return names
}
