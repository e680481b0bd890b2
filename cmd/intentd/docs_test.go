package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/internal/mockmodel"
	"github.com/intentd/intentd/spec"
)

var repository = os.DirFS("../..")

// TestDocs runs what the manual shows. Each page gets a scratch folder with a
// copy of intents/, and its fenced blocks are taken in order:
//
//	title=PATH     writes that file; an intent must pass `check` unless the block also says broken
//	               (mock-replies.txt starts a model that replies with its lines)
//	yaml fragment  must fit the schema of an intent or of intentd.yaml
//	console        runs each `$ command`, which must print what follows it; ... matches anything
//	               (`intentd serve &` starts a service; see pageService)
//	sh             has commands that need a clone, a key or a terminal; their flags must exist
//	go             must be an excerpt of code that compiles
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the manual's commands need a POSIX shell")
	}
	goSource := squeezed(strings.Join(filesEnding(t, ".go"), "\n"))
	docs, _ := fs.Glob(repository, "*/*.md")
	for _, path := range append(docs, "README.md") {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			text, err := fs.ReadFile(repository, path)
			if err != nil {
				t.Fatal(err)
			}
			p := newPage(t)
			for _, block := range fenced.FindAllStringSubmatch(string(text), -1) {
				p.take(strings.Fields(block[1]), block[2], goSource)
			}
			p.checkWritten()
			checkLinks(t, path, string(text))
		})
	}
}

var fenced = regexp.MustCompile("(?ms)^```(\\w[^\n]*)\n(.*?)^```$")

type page struct {
	*testing.T
	dir     string
	env     []string
	written []string // the intents not yet checked
	service *pageService
}

func newPage(t *testing.T) *page {
	p := &page{T: t, dir: t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "XDG_STATE_HOME=" + t.TempDir()}}
	for _, variable := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"} {
		p.env = append(p.env, variable+"=http://127.0.0.1:1") // no page reaches a real service
	}
	if err := os.CopyFS(filepath.Join(p.dir, "intents"), os.DirFS("../../intents")); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *page) take(info []string, body, goSource string) {
	if title, titled := strings.CutPrefix(strings.Join(info[1:min(2, len(info))], ""), "title="); titled {
		p.write(title, body, slices.Contains(info, "broken"))
		return
	}
	switch info[0] {
	case "yaml":
		p.checkFragment(body, slices.Contains(info, "fragment"))
	case "console":
		p.checkWritten()
		p.replay(body)
	case "sh":
		for _, command := range intentdCommand.FindAllStringSubmatch(strings.ReplaceAll(body, "\\\n", " "), -1) {
			if output, err := p.run("intentd " + command[1] + " --help"); err != nil {
				p.Errorf("intentd %s: %s", command[1], output)
			}
		}
	case "go":
		if !strings.Contains(goSource, squeezed(body)) {
			p.Errorf("this Go is in no file that compiles:\n%s", body)
		}
	}
}

var intentdCommand = regexp.MustCompile(`(?m)^(?:\w+=\S+ )*intentd ([^#|&<>\n]*)`)

func (p *page) write(title, body string, broken bool) {
	path := filepath.Join(p.dir, title)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(body), 0o666); err != nil {
		p.Fatal(err)
	}
	switch {
	case title == "mock-replies.txt":
		server := mockmodel.Start(body)
		p.Cleanup(server.Close)
		for name, value := range mockmodel.Env(server) {
			p.env = append(p.env, name+"="+value)
		}
	case !broken && strings.HasSuffix(title, ".yaml") && (strings.Contains(title, "intents/") || title == "intentd.yaml"):
		p.written = append(p.written, title)
	}
}

func (p *page) checkWritten() {
	if len(p.written) > 0 {
		if output, err := p.run("intentd check --strict " + strings.Join(p.written, " ")); err != nil {
			p.Errorf("%s", output)
		}
	}
	p.written = nil
}

func (p *page) checkFragment(body string, ours bool) {
	var fragment map[string]any
	if err := yaml.Unmarshal([]byte(body), &fragment); err != nil {
		p.Errorf("%v in:\n%s", err, body)
		return
	}
	if !ours {
		if fragment["prompt"] != nil || fragment["rules"] != nil || fragment["providers"] != nil {
			p.Errorf("give this block a title, or mark it as a fragment:\n%s", body)
		}
		return
	}
	if p.validate(spec.ConfigSchema, fragment) == nil {
		return
	}
	fragment["prompt"] = "Whatever the page leaves out."
	if err := p.validate(spec.IntentSchema, fragment); err != nil {
		p.Errorf("%v in:\n%s", err, body)
	}
}

func (p *page) validate(schema string, value any) error {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("urn:format", document) != nil {
		p.Fatal("the format's schema does not load")
	}
	return compiler.MustCompile("urn:format").Validate(value)
}

var prompted = regexp.MustCompile(`(?s)^((?:[^\n]*\\\n)*[^\n]*)\n?(.*)$`)

func (p *page) replay(session string) {
	for _, step := range strings.Split("\n"+session, "\n$ ")[1:] {
		parts := prompted.FindStringSubmatch(step)
		command, want := strings.Replace(parts[1], "go run ./cmd/intentd", "intentd", 1), strings.TrimSpace(parts[2])
		if command == "intentd serve &" {
			p.serve()
			continue
		}
		pattern := strings.NewReplacer(`\.\.\.`+"\n", `(?s:.*)`, "\n"+`\.\.\.`+"\x00", `(?s:.*)`, `\.\.\.`, `(?s:.*)`, "\x00", "").Replace(regexp.QuoteMeta(want) + "\x00")
		// A service writes its records behind its calls, so what reads them may have to wait.
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(100 * time.Millisecond) {
			got, err := p.runBesideService(command)
			if regexp.MustCompile("^"+pattern+"$").MatchString(strings.TrimSpace(got)) && (want != "..." || err == nil) {
				break
			} else if p.service == nil || p.Failed() || time.Now().After(deadline) {
				p.Errorf("$ %s\n%s\nbut the page shows:\n%s", command, got, want)
				break
			}
		}
	}
}

func (p *page) run(command string) (string, error) {
	shell := exec.CommandContext(p.Context(), "sh", "-c", command)
	shell.Dir, shell.Env = p.dir, p.env
	output, err := shell.CombinedOutput()
	return regexp.MustCompile(`(?m) +$`).ReplaceAllString(string(output), ""), err
}

func checkLinks(t *testing.T, page, text string) {
	for _, link := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		if _, err := fs.Stat(repository, filepath.ToSlash(filepath.Join(filepath.Dir(page), link[1]))); err != nil {
			t.Errorf("the link to %s is broken", link[1])
		}
	}
}

func filesEnding(t *testing.T, suffix string) (texts []string) {
	err := fs.WalkDir(repository, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == "node_modules") && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, suffix) {
			return err
		}
		text, err := fs.ReadFile(repository, path)
		texts = append(texts, string(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }
