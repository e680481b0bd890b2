package sheet

import "os"

// ScratchFile is a temporary file that not even a kill leaves behind, except on Windows.
type ScratchFile struct{ *os.File }

// Scratch returns an empty ScratchFile.
func Scratch() (*ScratchFile, error) {
	file, err := os.CreateTemp("", "intentd-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Windows allows it only after Close
	return &ScratchFile{file}, nil
}

// Close closes and removes the file.
func (s *ScratchFile) Close() error {
	defer os.Remove(s.Name())
	return s.File.Close()
}
