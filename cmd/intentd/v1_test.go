package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/intentd/intentd/cmd/intentd/cli"
	"github.com/intentd/intentd/internal/mockmodel"
)

// inCopyOfV1 moves the test to a copy of the files that an earlier intentd wrote.
func inCopyOfV1(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../testdata/v1")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func printedBy(t *testing.T, args string) string {
	var printed bytes.Buffer
	code := cli.Run(t.Context(), strings.Fields(args), nil, &printed, &printed)
	return fmt.Sprintf("%sexit %d\n", &printed, code)
}

func TestCallLogsOfFormat1KeepTheirVerdicts(t *testing.T) {
	inCopyOfV1(t)
	verdicts, err := txtar.ParseFile("logs/replayed.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range verdicts.Files {
		if want.Name == "--as-test=17" { // the test that it printed could not pass, so the call is now refused
			continue
		}
		if diff := cmp.Diff(string(want.Data), printedBy(t, "replay logs/calls.jsonl "+want.Name)); diff != "" {
			t.Errorf("%s:\n%s", want.Name, diff)
		}
	}
}

func TestWarningsInCallLogsOfFormat1(t *testing.T) {
	inCopyOfV1(t)
	edited := strings.NewReplacer("!= 7", "!= 2", "seven", "two").Replace(contentOf(t, "intents/lines.yaml"))
	if err := os.WriteFile("intents/lines.yaml", []byte(edited), 0o666); err != nil {
		t.Fatal(err)
	}
	got := printedBy(t, "replay logs/calls.jsonl")
	for _, want := range []string{"1 that passed would now get a warning from unusual\n  Line 2\n", "1 call had a warning that did not come again", "exit 0"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestAReplyOfFormat1IsNotReadInAnotherModelsDialect(t *testing.T) {
	inCopyOfV1(t)
	repaired := strings.Split(contentOf(t, "logs/calls.jsonl"), "\n")[2]
	repaired = strings.Replace(repaired, `"number":1,"provider":"azure"`, `"number":1,"provider":"other"`, 1)
	if err := os.WriteFile("one.jsonl", []byte(repaired), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := printedBy(t, "replay one.jsonl --dir edited"); got != "Replayed 1 of 1 call. No outcome changes.\nexit 0\n" {
		t.Error(got)
	}
}

func TestBatchesOfFormat1Resume(t *testing.T) {
	const flags = " --dir ../intents --context facts.json --dates dmy --century 2000 --timezone UTC --no-judge --concurrency 1 "
	for _, input := range []string{"comma.csv", "semicolon.csv", "lines.jsonl"} {
		for _, c := range []struct{ state, flag, asked string }{
			{"budget", "", "A-5 A-6 A-7 A-8"},
			{"killed", "", "A-4 A-8"},
			{"killed", "--retry-failed", "A-3 A-3 A-4 A-8"},
			{"whole", "", ""},
			{"whole", "--retry-failed", "A-3 A-3"},
		} {
			output := c.state + "-" + input
			t.Run(output+c.flag, func(t *testing.T) {
				inCopyOfV1(t)
				t.Chdir("batches")
				asked, want := startOrderModel(t), rowsOf(t, "whole-"+input)
				got := printedBy(t, "batch order --input "+input+" --output "+output+flags+c.flag)
				if !strings.Contains(got, "6 passed, 1 held for review, 1 failed") || strings.Join(*asked, " ") != c.asked {
					t.Errorf("asked about %v, want %s:\n%s", *asked, c.asked, got)
				}
				if diff := cmp.Diff(want, rowsOf(t, output)); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

// startOrderModel answers as the model of those batches did, and notes the SKUs that it is asked about.
func startOrderModel(t *testing.T) (asked *[]string) {
	asked, order := new([]string), regexp.MustCompile(`(\d+) x (A-\d) ?(WRONG|URGENT)?`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		found := order.FindStringSubmatch(string(request))
		sku, note := found[2], ""
		switch *asked = append(*asked, sku); found[3] {
		case "WRONG":
			sku = "A-999"
		case "URGENT":
			note = `, "note": "urgent"`
		}
		w.Write(mockmodel.Completion(fmt.Sprintf(`{"sku": %q, "quantity": %s%s}`, sku, found[1], note)))
	}))
	t.Cleanup(server.Close)
	for name, value := range mockmodel.Env(server) {
		t.Setenv(name, value)
	}
	return asked
}

// rowsOf returns a CSV output's lines as they are, and of JSON Lines what is the same on every run.
func rowsOf(t *testing.T, path string) (rows []string) {
	for line := range strings.Lines(contentOf(t, path)) {
		if strings.HasSuffix(path, ".jsonl") {
			var row struct{ Row, Columns, Outcome, Value, Held any }
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				t.Fatal(err)
			}
			line = fmt.Sprint(row)
		}
		rows = append(rows, line)
	}
	return rows
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
