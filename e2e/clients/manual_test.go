package clients_test

import (
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/internal/mockmodel"
)

var labelledBlock = regexp.MustCompile("(?ms)^```\\w+ (title|output)=(\\S+)\n(.*?)^```$")

// blocksOf returns a page's files by title, and what it says that each program prints.
func (s *site) blocksOf(page string) (files, outputs map[string]string) {
	blocks := map[string]map[string]string{"title": {}, "output": {}}
	for _, block := range labelledBlock.FindAllStringSubmatch(s.read("../../docs/"+page), -1) {
		blocks[block[1]][block[2]] = block[3]
	}
	return blocks["title"], blocks["output"]
}

// runner returns the command for a program, once TypeScript is compiled.
func runner(program string) string {
	if name, ok := strings.CutSuffix(program, ".ts"); ok {
		return "node " + name + ".js"
	}
	return "python " + program
}

func TestClientsPage(t *testing.T) {
	files, outputs := (&site{TB: t}).blocksOf("clients.md")
	s := newSite(t, mockmodel.Start(files["mock-replies.txt"]))
	for name, text := range files {
		s.write(name, text)
	}
	s.generate()
	s.lintPython()
	s.compileTypeScript()
	s.serve()
	for _, program := range []string{"app.py", "app.ts"} {
		if got := s.run(runner(program)); got != outputs[program] {
			t.Errorf("%s printed:\n%sbut the page shows:\n%s", program, got, outputs[program])
		}
	}
}

func TestValidatorsPage(t *testing.T) {
	for program, check := range map[string]func(*site){"stock.py": (*site).lintPython, "stock.ts": (*site).compileTypeScript} {
		t.Run(program, func(t *testing.T) {
			s := newSite(t, parrot())
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			s.must(err)
			address := listener.Addr().String()
			files, _ := s.blocksOf("validators.md")
			for name, text := range files {
				s.write(name, strings.ReplaceAll(text, "9000", strings.TrimPrefix(address, "127.0.0.1:")))
			}
			check(s)

			s.must(listener.Close())
			validator := s.command(t.Context(), "STOCK_TOKEN=right exec "+runner(program))
			s.must(validator.Start())
			t.Cleanup(func() { _ = validator.Wait() })
			s.awaitListener(address)

			for _, c := range []struct{ token, sku, want string }{
				{"right", "A-7", `"ending": "passed"`},
				{"right", "Z-9", "We do not stock Z-9."},
				{"wrong", "A-7", `"ending": "aborted"`},
			} {
				s.write("reply.json", `{"sku": "`+c.sku+`"}`)
				got := s.run("echo Pens | STOCK_TOKEN=" + c.token + " intentd verify reorder --input - --reply reply.json --json || true")
				if !strings.Contains(got, c.want) {
					t.Errorf("%v: got %s", c, got)
				}
			}
		})
	}
}

func (s *site) awaitListener(address string) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			s.must(connection.Close())
			return
		} else if time.Now().After(deadline) {
			s.Fatal(err)
		}
	}
}
