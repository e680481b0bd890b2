package yamlsrc

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
)

// This file guesses the indentation that was meant, so that the rest of a file can be checked.

// column returns where the parser sees an offset in the head of a line.
func (m *mender) column(l line, at int) int { return at - l.start + m.patches.growth(l.start) }

func indentTo(l line, column int) patch {
	return patch{drop: l.indent(), add: strings.Repeat(" ", max(0, column))}
}

// enclosing yields the line above l, then each line that it is indented under.
func (m *mender) enclosing(l line) iter.Seq[line] {
	return func(yield func(line) bool) {
		margin := math.MaxInt
		for above, ok := l.above(math.MaxInt); ok && margin > 0; above, ok = above.above(math.MaxInt) {
			if indent := m.column(above, above.content); indent < margin {
				if margin = indent; !yield(above) {
					return
				}
			}
		}
	}
}

// columnsFor returns where a line could start to stand beside one above it, deepest first.
func (m *mender) columnsFor(l line) (columns []int) {
	for above := range m.enclosing(l) {
		switch {
		case above.isItem() && l.isItem():
			columns = append(columns, m.column(above, above.content))
		case above.hasKey() && !l.isItem():
			columns = append(columns, m.column(above, above.key))
		}
	}
	return columns
}

// realign moves a line, alone or with those that follow it, to the nearest column that YAML accepts.
func (m *mender) realign(l line) {
	indent, next := m.column(l, l.content), lineAt(m.text, nextToken(m.text, l.end))
	distance := func(column int) int {
		if l.opensBlock() && column >= m.column(next, next.content) { // it would lose what is below it
			return math.MaxInt
		}
		return max(column-indent, indent-column)
	}
	columns := m.columnsFor(l)
	slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	var guesses []patches
	const nearest = 3
	for _, column := range columns[:min(len(columns), nearest)] {
		guesses = append(guesses, patches{l.start: indentTo(l, column)}, m.shiftBlock(l, column-indent))
	}
	if item, _ := l.above(math.MaxInt); item.isItem() { // it may be the dash above that is astray
		guesses = append(guesses, patches{item.start: indentTo(item, indent-(item.key-item.content))})
	}
	m.guess(l.end, guesses...)
}

// shiftBlock moves a line and those after it that are indented at least as far.
func (m *mender) shiftBlock(first line, by int) patches {
	shifted, margin := patches{}, m.column(first, first.content)
	for l := range first.onward() {
		indent := m.column(l, l.content)
		if l.isBlank() {
			continue
		}
		if indent < margin {
			break
		}
		shifted[l.start] = indentTo(l, indent+by)
	}
	return shifted
}

// respace replaces the tabs and no-break spaces that indent lines from first on.
func (m *mender) respace(first line) {
	widths := []int{4, 2, 8}
	guesses := []patches{{}, {}, {}}
	text, isTab := []byte(m.text), startsWithAny(m.text[first.content:], "\t")
	for l := range first.onward() {
		written := m.text[l.start:skip(m.text, l.start, " \t"+hardSpace)]
		if len(written) == l.indent() {
			continue
		}
		copy(text[l.start:], strings.Repeat(" ", len(written)))
		for i, width := range widths {
			spaces := strings.ReplaceAll(strings.ReplaceAll(written, hardSpace, " "), "\t", strings.Repeat(" ", width))
			guesses[i][l.start] = patch{len(written), spaces}
		}
	}
	m.text = string(text)
	if first = lineAt(m.text, first.start); isTab && len(guesses[0]) == 1 { // a lone tab stands for any depth
		columns := m.columnsFor(first)
		if above, _ := first.above(math.MaxInt); above.opensBlock() {
			columns = []int{m.column(above, above.key) + 2}
		}
		for _, column := range slices.Backward(columns) {
			guesses = slices.Insert(guesses, 0, patches{first.start: indentTo(first, column)})
		}
	}
	m.guess(first.end, guesses...)
}

// blockAbove returns the last line of a `|` or `>` text that ends just above l.
func (m *mender) blockAbove(l line) (last line, found bool) {
	for above := range m.enclosing(l) {
		if above.opensText() {
			last, _ = l.above(math.MaxInt)
			return last, true
		}
	}
	return l, false
}

// FollowsBlockText reports whether the line at that offset comes just after a `|` or `>` text.
func (f *File) FollowsBlockText(at int) bool {
	m := mender{File: f, text: f.Text}
	_, found := m.blockAbove(lineAt(f.Text, at))
	return found
}

// rejoinBlock indents a line like the text above it.
func (m *mender) rejoinBlock(l, last line) {
	column := m.column(last, last.content)
	if last.opensText() { // the text has no line yet
		column = m.column(last, last.key) + 2
	}
	run := patches{}
	for next := range l.onward() {
		if next.start > l.start && next.hasKey() && m.isKey(m.text[next.key:wordEnd(m.text, next.key)-1]) {
			break
		}
		run[next.start] = indentTo(next, column)
	}
	m.guess(l.end, patches{l.start: indentTo(l, column)}, run)
}
