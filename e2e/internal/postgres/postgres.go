//go:build unix

// Package postgres gives a test a server of its own, which it may crash.
package postgres

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Server is a PostgreSQL on loopback, with the default settings.
type Server struct {
	URL string

	t        testing.TB
	bin, dir string
	port     int
	owner    *syscall.Credential
}

// Start runs the programs in the folder INTENTD_POSTGRES_BIN. Without that it skips the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, bin: os.Getenv("INTENTD_POSTGRES_BIN")}
	if s.bin == "" {
		t.Skip("INTENTD_POSTGRES_BIN is not set")
	}
	var err error
	s.dir, err = os.MkdirTemp("", "postgres") //nolint:usetesting // another user could not enter t.TempDir
	s.must(err)
	t.Cleanup(func() { os.RemoveAll(s.dir) })
	if os.Geteuid() == 0 { // which PostgreSQL refuses to be
		nobody, err := user.Lookup("nobody")
		s.must(err)
		id, err := strconv.ParseUint(nobody.Uid, 10, 31)
		s.must(err)
		s.owner = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
		s.must(os.Chown(s.dir, int(id), -1))
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.port = free.Addr().(*net.TCPAddr).Port
	s.URL = fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", s.port)
	s.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	s.must(free.Close())
	s.Resume()
	t.Cleanup(func() { _ = s.command("pg_ctl", "stop", "-m", "immediate").Run() }) // the test may have left it down
	return s
}

// Crash stops the server with no checkpoint, so that it has to recover from its log.
func (s *Server) Crash() { s.run("pg_ctl", "stop", "-m", "immediate") }

// Resume starts the server, and waits until it answers.
func (s *Server) Resume() {
	s.run("pg_ctl", "start", "-t", "300", "-l", filepath.Join(s.dir, "log"), "-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k ''", s.port))
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"PGDATA=" + filepath.Join(s.dir, "data")}, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
