package diag

import (
	"strings"
	"unicode/utf8"
)

// position is where an offset stands in its file. Lines and columns count from 1.
type position struct {
	line, column int
	lineEnd      int // an offset
}

// stride is how many bytes lie between the positions that a file keeps, so
// that placing a problem costs the same in a file of any size or line length.
const stride = 1024

func (f *File) position(at int) position {
	f.indexed.Do(func() {
		p := position{1, 1, LineEnd(f.Text, 0)}
		for from := 0; from <= len(f.Text); from += stride {
			f.positions = append(f.positions, p)
			if p = p.after(f.Text[from:min(from+stride, len(f.Text))]); p.lineEnd < from+stride {
				p.lineEnd = LineEnd(f.Text, min(from+stride, len(f.Text)))
			}
		}
	})
	block := at / stride
	p := f.positions[block].after(f.Text[block*stride : at])
	next := min((block+1)*stride, len(f.Text))
	if p.lineEnd = LineEnd(f.Text[:next], at); p.lineEnd == next && next < len(f.Text) {
		p.lineEnd = f.positions[block+1].lineEnd
	}
	return p
}

// after moves the line and column past text, which may start or end inside a character.
func (p position) after(text string) position {
	for i := range len(text) {
		if text[i] == '\n' {
			p.line, p.column = p.line+1, 1
		} else if utf8.RuneStart(text[i]) {
			p.column++
		}
	}
	return p
}

// LineEnd returns the offset of the end of the line that at is on.
func LineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(text)
}
