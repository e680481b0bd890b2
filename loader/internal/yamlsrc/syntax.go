package yamlsrc

// mender explains syntax errors and masks them.
type mender struct {
	*File
	text   string
	masked map[int]bool
}

func (m *mender) mend(f *failure) bool {
	m.Fail(m.Span(f.at, f.at+1), "this cannot be read as YAML", "check the indentation, and put text that has punctuation in single quotes")
	return false
}
