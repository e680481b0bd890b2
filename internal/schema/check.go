package schema

import "github.com/intentd/intentd/internal/jsonval"

// Finding is one way in which a value misses its schema.
type Finding struct {
	Path    string // a JSON Pointer
	Message string
}

// Check returns nil if v is valid.
func (s *Schema) Check(v jsonval.Value, subject string) []Finding {
	if err := s.root.Validate(v.Any()); err != nil {
		return []Finding{{Message: "The " + subject + " does not fit the schema: " + err.Error()}}
	}
	return nil
}
