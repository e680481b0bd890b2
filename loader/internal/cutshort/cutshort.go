// Package cutshort spots files that their writer may not have finished.
//
// The first half of an intent file is often a valid intent, only without its
// rules. Nothing in the text proves that more is coming, so this package errs
// towards suspicion wherever a mistake would let an answer past a check.
package cutshort

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
)

// New reports whether an intent with no live revision may be unfinished. With
// nothing to compare it to, any that compiles may be. One that does not
// compile can do no harm, and its author wants to hear of it.
func New(unit *compile.Unit) bool {
	own := unit.Files[0]
	return unit.Pipeline != nil || own.Fault == "" && strings.TrimSpace(own.Text) == ""
}

// Edit reports whether the files of next may be an unfinished rewrite of those of live.
func Edit(live, next *compile.Unit) bool {
	before := make(map[string]string, len(live.Files))
	for _, file := range live.Files {
		before[file.Path] = file.Text
	}
	newEnding := false
	for _, file := range next.Files {
		old, known := before[file.Path]
		switch {
		case file.Fault == tree.Missing && known:
			return true
		case file.Fault != "":
		case !known:
			newEnding = true
		case lostEnding(old, file.Text):
			return true
		default:
			newEnding = newEnding || !sameEnding(old, file.Text)
		}
	}
	if next.Pipeline == nil {
		return false
	}
	// A cut can alter a check only if it also alters how some file ends.
	removed, altered := compare(checksOf(live), checksOf(next))
	return removed || altered && newEnding
}

func lines(text string) []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r", "")), "\n")
}

// sameEnding also counts the last line, since one such as `on_fail: stop` ends many parts of a file.
func sameEnding(before, after string) bool {
	old, now := lines(before), lines(after)
	last := now[len(now)-1]
	differs := func(line string) bool { return line != last }
	return old[len(old)-1] == last && len(slices.DeleteFunc(now, differs)) >= len(slices.DeleteFunc(old, differs))
}

// lostEnding reports whether a file now stops at or within a line that used
// to be followed by more, whatever else has changed above it.
func lostEnding(before, after string) bool {
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	if strings.HasPrefix(after, before) {
		return false
	}
	if strings.HasPrefix(before, after) {
		return true
	}
	now := lines(after)
	last := now[len(now)-1]
	return !sameEnding(before, after) && slices.ContainsFunc(lines(before), func(line string) bool { return strings.HasPrefix(line, last) })
}
