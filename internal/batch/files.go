package batch

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// lock keeps other runs from an output until unlock is called or the process ends.
func lock(output string) (unlock func() error, err error) {
	path := output + ".lock"
	for {
		held := flock.New(path)
		if ok, err := held.TryLock(); err != nil {
			return nil, fmt.Errorf("cannot write beside %s: %w", output, err)
		} else if !ok {
			return nil, refuse(output, Busy, "another batch is writing %s", output)
		}
		// The run before may have removed the file between our opening and our locking it.
		locked, err := held.Stat()
		if current, currentErr := os.Stat(path); err == nil && currentErr == nil && os.SameFile(locked, current) {
			return func() error {
				_ = os.Remove(path) // an empty file that stays does no harm
				return held.Unlock()
			}, nil
		}
		if err = errors.Join(err, held.Unlock()); err != nil {
			return nil, err
		}
	}
}

// writeScratch makes a file that is then renamed, so that another is replaced whole or not at all. The lock makes its name safe.
func writeScratch(scratch string, mode fs.FileMode, write func(*bufio.Writer) error) error {
	if err := removeFile(scratch); err != nil {
		return err
	}
	file, err := os.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err := errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(scratch))
	}
	return nil
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "absent", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
