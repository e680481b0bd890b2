package playground_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
)

func keepOf(run jsonval.Value, path, text, name string) object {
	return object{"run": run.Get("id").Text(), "path": path, "text": text, "name": name}
}

func TestKeepOnEveryShippedIntent(t *testing.T) {
	s := newSite(t, nil)
	s.must(os.CopyFS(s.dir, os.DirFS("../../intents")))
	s.must(s.catalog.Reload())
	if len(s.catalog.Status()) == 0 {
		t.Fatal("no intent was found")
	}
	for _, status := range s.catalog.Status() {
		text := s.call(200, "read", object{"path": status.File}).Get("text").Text()
		run := s.call(200, "run", object{"path": status.File, "text": text, "source": "test", "test": status.Live.Tests()[0].Name})
		kept := s.call(200, "keep", keepOf(run, status.File, text, "kept")).Get("text").Text()
		report := s.call(200, "check", object{"path": status.File, "text": kept})
		s.want(report, map[string]string{"/problems": "[]", "/intent/tests": `"name":"kept"`})
	}
}

func TestAKeptTestBringsTheRowsThatItNeeds(t *testing.T) {
	const intent = `prompt: Name a part.
tables: {parts: {file: _parts.csv, fields: {price: number}}}
output: {fields: {sku: string, 'price?': {from: 'tables.parts.find("sku", output.sku).price'}}}
`
	rows := "sku,price\n"
	for n := range 1000 {
		rows += fmt.Sprintf("%04d,%d.50\n", n, n)
	}
	s := newSite(t, files{"_parts.csv": rows})
	run := s.call(200, "run", object{"path": "a.yaml", "text": intent, "source": "reply", "reply": `{"sku": "0617"}`, "input": "x"})
	kept := s.call(200, "keep", keepOf(run, "a.yaml", intent, "priced"))
	s.want(kept, map[string]string{"/text": "parts:\n        - {sku: \"0617\", price: 617.50}\n    replies:"})
	s.write("_parts.csv", "sku,price\n0617,1\n")
	s.want(s.call(200, "check", object{"path": "a.yaml", "text": kept.Get("text").Text()}), map[string]string{"/problems": "[]"})
}

func TestKeepPutsAPhotoInAFileBesideTheIntent(t *testing.T) {
	const intent = "input: {fields: {text: string, photo: file}}\nprompt: Describe it.\n"
	photo := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n"+strings.Repeat("x", 1<<20)))
	input := object{"text": "Lunch", "photo": photo}
	s := newSite(t, files{"shop/look.yaml": intent, "shop/_look-a-photo.input.json": "taken"})
	run := s.call(200, "run", object{"path": "shop/look.yaml", "text": intent, "source": "reply", "reply": "A receipt.", "input": input})
	kept := s.call(200, "keep", keepOf(run, "shop/look.yaml", intent, "A photo!"))
	s.want(kept, map[string]string{"/text": `input_file: "_look-a-photo-2.input.json"`})
	if strings.Contains(kept.Get("text").Text(), "base64") {
		t.Error("the photo is in the intent's file")
	}
	encoded, _ := json.Marshal(photo)
	s.wantOnDisk("shop/_look-a-photo-2.input.json", `{"text":"Lunch","photo":`+string(encoded)+"}\n")
	s.wantOnDisk("shop/look.yaml", intent)
	s.want(s.call(200, "check", object{"path": "shop/look.yaml", "text": kept.Get("text").Text()}), map[string]string{"/problems": "[]"})
	if problems := s.catalog.CheckFile("shop/_look-a-photo-2.input.json"); len(problems) > 0 {
		t.Error(problems)
	}
}
