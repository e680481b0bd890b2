package main

import (
	"bufio"
	"io"
	"os/exec"
	"regexp"
	"strings"
)

// pageService is the `intentd serve &` of a page. In the commands after it, its
// address stands in for 127.0.0.1:8080, and the call last printed for the word ID.
type pageService struct{ address, callID string }

var (
	servedAt = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)`)
	callID   = regexp.MustCompile(`\b[0-9a-z]{32}\b`)
	wordID   = regexp.MustCompile(`\bID\b`)
)

func (p *page) serve() {
	if _, err := exec.LookPath("curl"); err != nil {
		p.Skip("this page needs curl")
	}
	process := exec.CommandContext(p.Context(), "intentd", "serve", "--addr", "127.0.0.1:0")
	process.Dir, process.Env = p.dir, p.env
	log, err := process.StderrPipe()
	if err != nil || process.Start() != nil {
		p.Fatal("the service does not start")
	}
	p.Cleanup(func() { _ = process.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := servedAt.FindStringSubmatch(lines.Text()); found != nil && strings.Contains(lines.Text(), "msg=serving") {
			p.service = &pageService{address: found[1]}
			go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process
			return
		}
	}
	p.Fatal("the service has ended")
}

func (p *page) runBesideService(command string) (string, error) {
	s := p.service
	if s == nil {
		return p.run(command)
	}
	output, err := p.run(wordID.ReplaceAllString(strings.ReplaceAll(command, "127.0.0.1:8080", s.address), s.callID))
	if id := callID.FindString(output); id != "" {
		s.callID = id
	}
	return output, err
}
