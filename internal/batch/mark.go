package batch

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/sheet"
)

// markForExcel puts a byte order mark before a complete CSV output that Excel
// would garble without one. A mark trips up some programs, so it is left out
// wherever the output is ASCII, or the input shows that its owner needs none.
func (s *store) markForExcel() error {
	id := s.journal.identity
	if sheet.FormatOf(s.job.Output) != sheet.CSV || strings.HasPrefix(id.Header, sheet.Mark) {
		return nil
	}
	if first := s.input.files[0]; !first.isTyped() {
		// Excel's own plain CSV has no mark, ends its lines in CRLF, and is UTF-8 only if it is ASCII.
		if !first.Style.CRLF {
			return nil
		}
		if plain, err := isASCII(first.Path); err != nil || !plain {
			return err
		}
	}
	if plain, err := isASCII(s.path); err != nil || plain {
		return err
	}
	id.Header = sheet.Mark + id.Header
	if err := s.beginReplacing(); err != nil {
		return err
	}
	if err := s.journal.append(&record{Version: journalVersion, Identity: &id}); err != nil {
		return err
	}
	return s.replaceOutput()
}

func isASCII(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for content := bufio.NewReader(file); ; {
		if b, err := content.ReadByte(); errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil || b >= utf8.RuneSelf {
			return false, err
		}
	}
}
