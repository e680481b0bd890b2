package batch

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/intentd/intentd/internal/sheet"
)

// slot says where a row's line is in the journal.
type slot struct {
	offset int64
	length int
	failed bool
}

func (s slot) isEmpty() bool { return s.length == 0 }

const slotBytes = 8 + 4 + 1

// index finds rows in the journal. It is a scratch file, so that memory stays
// the same however many rows wait behind a slow one.
type index struct {
	mu   sync.Mutex
	file *sheet.ScratchFile
}

func newIndex() (*index, error) {
	file, err := sheet.Scratch()
	return &index{file: file}, err
}

func (x *index) put(row int, s slot) error {
	var encoded [slotBytes]byte
	binary.LittleEndian.PutUint64(encoded[0:], uint64(s.offset))
	binary.LittleEndian.PutUint32(encoded[8:], uint32(s.length))
	if s.failed {
		encoded[12] = 1
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	_, err := x.file.WriteAt(encoded[:], int64(row)*slotBytes)
	return err
}

func (x *index) get(row int) (slot, error) {
	var encoded [slotBytes]byte
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, err := x.file.ReadAt(encoded[:], int64(row)*slotBytes); err != nil && !errors.Is(err, io.EOF) {
		return slot{}, err
	}
	return slot{int64(binary.LittleEndian.Uint64(encoded[0:])), int(binary.LittleEndian.Uint32(encoded[8:])), encoded[12] == 1}, nil
}

func (x *index) close() error { return x.file.Close() }
