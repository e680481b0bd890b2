package batch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// publisher copies the journal's rows to the output in order, as far as the first that is not done.
type publisher struct {
	journal *journal
	layout  appendable
	next    int // the row to copy next; 0 is the header
	partial int // how many of its bytes the output already has

	file *os.File
	size int64
}

// pending returns the bytes that come next, if the first limit bytes of the journal have them.
func (p *publisher) pending(limit int64) (piece []byte, ready bool, err error) {
	text := p.journal.identity.Header
	if p.next > 0 {
		at, err := p.journal.index.get(p.next)
		if err != nil || at.isEmpty() || at.offset >= limit {
			return nil, false, err
		}
		r, err := p.journal.read(at)
		if err != nil {
			return nil, false, err
		}
		text = r.Text
	}
	return p.layout.encode(text)[p.partial:], true, nil
}

// catchUp moves past what an output already holds, and reports whether that is what it should hold.
func (p *publisher) catchUp(path string) (ours bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for existing := bufio.NewReader(file); ; p.next++ {
		if _, err := existing.Peek(1); errors.Is(err, io.EOF) {
			return true, nil
		}
		piece, ready, err := p.pending(p.journal.size)
		if !ready {
			return false, err
		}
		found, err := io.ReadAll(io.LimitReader(existing, int64(len(piece))))
		if err != nil || !bytes.HasPrefix(piece, found) {
			return false, err
		}
		if p.size += int64(len(found)); len(found) < len(piece) {
			p.partial = len(found)
			return true, nil
		}
	}
}

func (p *publisher) open(path string) (err error) {
	if p.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err != nil {
		return err
	}
	return p.publish()
}

func (p *publisher) publish() error {
	opened, err := p.file.Stat()
	if err != nil {
		return err
	}
	if current, err := os.Stat(p.file.Name()); err != nil || !os.SameFile(opened, current) || current.Size() != p.size {
		return changedMeanwhile(p.file.Name())
	}
	buffered := bufio.NewWriterSize(p.file, 64<<10)
	return errors.Join(p.copyTo(buffered), buffered.Flush())
}

// copyTo copies only what is safely on disk, so that even a power cut cannot put the output ahead of the journal.
func (p *publisher) copyTo(w io.Writer) error {
	_, limit := p.journal.totals()
	if err := p.journal.file.Sync(); err != nil {
		return err
	}
	for ; ; p.next, p.partial = p.next+1, 0 {
		piece, ready, err := p.pending(limit)
		if !ready {
			return err
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
		p.size += int64(len(piece))
	}
}

func (p *publisher) close() error {
	if p.file == nil {
		return nil
	}
	return errors.Join(p.file.Sync(), p.file.Close())
}

func changedMeanwhile(path string) error {
	return fmt.Errorf("%s was changed by another program during the run. No row is lost: move that file away, and run the same command again", path)
}
