package editor_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

type object = map[string]any

// server is a running language server, spoken to as an editor would.
type server struct {
	t       *testing.T
	in      io.Writer
	out     *textproto.Reader
	specDir string
	lastID  int
}

type message struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startServer(t *testing.T) *server {
	t.Helper()
	const program = "node_modules/.bin/yaml-language-server"
	if _, err := os.Stat(program); err != nil {
		t.Skip("run `npm install` in e2e/editor to enable this test")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	cmd := exec.CommandContext(ctx, program, "--stdio")
	s := &server{
		t: t, specDir: must(filepath.Abs("../../spec")),
		in: must(cmd.StdinPipe()), out: textproto.NewReader(bufio.NewReader(must(cmd.StdoutPipe()))),
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // it was just killed
	})
	s.call("initialize", object{"capabilities": object{"workspace": object{"configuration": true}}}, new(any))
	s.send(object{"method": "initialized", "params": object{}})
	return s
}

func (s *server) send(m object) {
	m["jsonrpc"] = "2.0"
	body := must(json.Marshal(m))
	fmt.Fprintf(s.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

// await reads messages until one is wanted, and answers the server's own requests meanwhile.
func (s *server) await(wanted func(message) bool) message {
	for {
		header, err := s.out.ReadMIMEHeader()
		if err != nil {
			s.t.Fatalf("the server stopped: %v", err)
		}
		body := make([]byte, must(strconv.Atoi(header.Get("Content-Length"))))
		must(io.ReadFull(s.out.R, body))
		var m message
		s.decode(body, &m)
		switch {
		case wanted(m):
			return m
		case m.Method == "workspace/configuration": // with no schema catalogues, it stays off the network
			off := object{"enable": false}
			settings := object{"validate": true, "hover": true, "completion": true, "schemaStore": off, "kubernetesCRDStore": off}
			s.send(object{"id": m.ID, "result": []object{settings, {}, {}, {}}})
		case m.Method != "" && m.ID != nil:
			s.send(object{"id": m.ID, "result": nil})
		}
	}
}

func (s *server) decode(data []byte, into any) {
	if err := json.Unmarshal(data, into); err != nil {
		s.t.Fatalf("%v: %s", err, data)
	}
}

func (s *server) call(method string, params object, result any) {
	s.lastID++
	s.send(object{"id": s.lastID, "method": method, "params": params})
	reply := s.await(func(m message) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(s.lastID) })
	s.decode(reply.Result, result)
}

// open opens a new file that names its schema on an added first line.
func (s *server) open(schema, source string) (uri string) {
	s.lastID++
	uri = fmt.Sprintf("file://%s/file%d.yaml", filepath.ToSlash(s.specDir), s.lastID)
	text := "# yaml-language-server: $schema=./" + schema + ".schema.json\n" + source
	s.send(object{"method": "textDocument/didOpen", "params": object{"textDocument": object{"uri": uri, "languageId": "yaml", "version": 1, "text": text}}})
	return uri
}

// ask makes a request at the place that ‸ marks in the source.
func (s *server) ask(method, schema, source string, result any) {
	before, after, _ := strings.Cut(source, "‸")
	position := object{"line": strings.Count(before, "\n") + 1, "character": len(before) - strings.LastIndex(before, "\n") - 1}
	s.call(method, object{"textDocument": object{"uri": s.open(schema, before+after)}, "position": position}, result)
}

func (s *server) problems(schema, source string) (messages []string) {
	uri := s.open(schema, source)
	var published struct {
		URI         string
		Diagnostics []struct{ Message string }
	}
	s.await(func(m message) bool {
		if m.Method == "textDocument/publishDiagnostics" {
			s.decode(m.Params, &published)
		}
		return published.URI == uri
	})
	for _, d := range published.Diagnostics {
		messages = append(messages, d.Message)
	}
	return messages
}
