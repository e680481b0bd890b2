// Package built gives end-to-end tests the real intentd binary.
package built

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Binary is the absolute path of the binary: the one in INTENTD_BINARY, or else the one that [Main] builds.
var Binary = os.Getenv("INTENTD_BINARY")

// Main is a TestMain for a package directly below e2e.
func Main(m *testing.M) {
	if Binary != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "intentd")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "intentd.exe") // Windows needs the ending, and others do not mind it
	if output, err := exec.Command("go", "build", "-C", "../..", "-o", Binary, "./cmd/intentd").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	if err := os.Setenv("XDG_STATE_HOME", dir); err != nil { // for the default stores
		panic(err)
	}
	m.Run()
}
