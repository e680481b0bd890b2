package playground_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestListFollowsReloads(t *testing.T) {
	s := newSite(t, files{
		"a.yaml": "promt: Hi", "b.yaml": order, "c/d.yaml": "prompt: Hi\ndisabled: true", "e.yaml": order,
		"_house.yaml": "system: Hi", "c/x.schema.json": "{}", ".git/_x.yaml": "", "_notes.txt": "", "rows.csv": "", "b.yaml.copy": order,
	})
	s.write("e.yaml", order+"oops: 1\n")
	s.must(s.catalog.Reload())
	s.want(s.call(200, "list", object{}), map[string]string{
		"/intents/0/state": "broken", "/intents/1/state": "live", "/intents/2/state": "off", "/intents/3/state": "rejected",
		"/intents/2/path": "c/d.yaml", "/others/shared": `["_house.yaml","c/x.schema.json"]`, "/others/table": "rows.csv", "/others/copy": "b.yaml.copy",
	})
}

func TestSaveKeepsHowAFileIsStored(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"plain":        {"#\na\n", "#\né\n"},
		"CRLF and BOM": {"\ufeff#\r\na\r\n", "\ufeff#\r\né\r\n"},
		"CR":           {"#\ra\r", "#\ré\r"},
		"UTF-16":       {"\xff\xfe#\x00\n\x00a\x00\n\x00", "\xff\xfe#\x00\n\x00\xe9\x00\n\x00"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, files{"a.yaml": c.before})
			path := filepath.Join(s.dir, "a.yaml")
			s.must(os.Chmod(path, 0o660))
			before, err := os.Stat(path)
			s.must(err)

			if text := s.call(200, "read", object{"path": "a.yaml"}).Get("text").Text(); text != "#\na\n" {
				t.Errorf("read %q", text)
			}
			saved := s.call(200, "save", object{"path": "a.yaml", "text": "#\né\n", "base": s.hash("a.yaml")})
			s.wantOnDisk("a.yaml", c.after)
			s.want(saved, map[string]string{"/hash": s.hash("a.yaml")})

			after, err := os.Stat(path)
			s.must(err)
			if after.Mode() != before.Mode() || os.SameFile(before, after) {
				t.Errorf("the mode went from %v to %v, or the file was written in place", before.Mode(), after.Mode())
			}
			if left, _ := os.ReadDir(s.dir); len(left) != 1 {
				t.Errorf("the folder holds %v", left)
			}
		})
	}
}

func TestSaveNeverOverwritesAnUnseenEdit(t *testing.T) {
	s := newSite(t, files{"a.yaml": "first"})
	stale := s.hash("a.yaml")
	s.write("a.yaml", "theirs")
	s.call(409, "save", object{"path": "a.yaml", "text": "mine", "base": stale})
	s.call(409, "save", object{"path": "a.yaml", "text": "mine", "base": ""})
	s.call(409, "save", object{"path": "deleted.yaml", "text": "mine", "base": stale})
	s.wantOnDisk("a.yaml", "theirs")

	base := s.hash("a.yaml")
	var tabs sync.WaitGroup
	var saves atomic.Int32
	for i := range 8 {
		tabs.Go(func() {
			if s.post("save", object{"path": "a.yaml", "text": fmt.Sprint(i), "base": base}).Code == http.StatusOK {
				saves.Add(1)
			}
		})
	}
	if tabs.Wait(); saves.Load() != 1 {
		t.Errorf("%d saves from one base went through", saves.Load())
	}
}

func TestSaveRefusesWhatItWouldDamage(t *testing.T) {
	s := newSite(t, files{"latin.yaml": "caf\xe9", "locked.yaml": "a", "a.yaml": "a"})
	s.must(os.Chmod(filepath.Join(s.dir, "locked.yaml"), 0o444))
	s.want(s.call(422, "read", object{"path": "latin.yaml"}), map[string]string{"/detail": "not UTF-8"})
	s.want(s.call(422, "save", object{"path": "locked.yaml", "text": "b", "base": s.hash("locked.yaml")}), map[string]string{"/detail": "read-only"})
	s.want(s.call(422, "save", object{"path": "a.yaml", "text": strings.Repeat("a", 1<<20+1), "base": s.hash("a.yaml")}), map[string]string{"/detail": "1 MiB"})
	s.wantOnDisk("a.yaml", "a")
}

func TestFilesStayInsideTheFolder(t *testing.T) {
	s := newSite(t, files{"../outside/a.yaml": "private", "notes.txt": "private", "intentd.yaml": "private", "real.yaml": "a"})
	outside := filepath.Join(filepath.Dir(s.dir), "outside")
	for link, target := range map[string]string{
		"out.yaml": "../outside/a.yaml", "out": outside, "dangling.yaml": "../outside/new.yaml",
		"notes.yaml": "notes.txt", "config.yaml": "intentd.yaml", "alias.yaml": "real.yaml",
	} {
		if err := os.Symlink(target, filepath.Join(s.dir, link)); err != nil {
			t.Skip(err)
		}
	}
	for _, path := range []string{
		"../outside/a.yaml", "x/../../outside/new.yaml", `..\outside\new.yaml`, filepath.Join(outside, "new.yaml"), "",
		"out.yaml", "out/a.yaml", "out/new.yaml", "dangling.yaml", "notes.yaml", "config.yaml",
		"notes.txt", "run.sh", "intentd.yaml", "IntentD.yaml", ".github/ci.yaml",
	} {
		s.call(422, "read", object{"path": path})
		s.call(422, "save", object{"path": path, "text": "changed", "base": ""})
		if w := s.post("rename", object{"path": "real.yaml", "to": path}); w.Code == http.StatusOK {
			t.Fatalf("a file was renamed to %s", path)
		}
	}
	for _, path := range []string{"../outside/a.yaml", "out/a.yaml", "notes.txt", "intentd.yaml"} {
		s.call(422, "delete", object{"path": path, "base": ""})
		s.call(422, "rename", object{"path": path, "to": "taken.yaml"})
	}
	if left, _ := os.ReadDir(outside); len(left) != 1 {
		t.Errorf("the folder outside holds %v", left)
	}

	s.call(200, "save", object{"path": "alias.yaml", "text": "b", "base": s.hash("alias.yaml")})
	s.wantOnDisk("real.yaml", "b")
	s.call(200, "save", object{"path": "billing/refund.yaml", "text": "c", "base": ""})
	s.wantOnDisk("billing/refund.yaml", "c")
}

func TestANewNameIsRefusedWithItsReason(t *testing.T) {
	s := newSite(t, files{"invoice.json": "{}", "billing/refund.yaml": order, "mine.yaml": order})
	for path, reason := range map[string]string{
		"Q3: refunds.yaml": "has a colon", "why?.yaml": "question mark", ".mine.yaml": "starts with a dot", "a//b.yaml": "both sides",
		"Invoice.yaml": "`invoice.json` only in capitals", "Billing/new.yaml": "`billing` only in capitals", "invoice.yaml": "exists already",
	} {
		for endpoint, body := range map[string]object{"save": {"path": path, "text": order}, "rename": {"path": "mine.yaml", "to": path}} {
			if answer := s.post(endpoint, body).Body.String(); !strings.Contains(answer, reason) {
				t.Errorf("%s as %s: %s", endpoint, path, answer)
			}
		}
	}
	s.wantOnDisk("mine.yaml", order)
}

func TestRenameAndDelete(t *testing.T) {
	s := newSite(t, files{"Order.yaml": order, "latin.yaml": "caf\xe9"})
	s.call(200, "rename", object{"path": "Order.yaml", "to": "order.yaml"})
	s.call(200, "rename", object{"path": "order.yaml", "to": "desk/order.yaml"})
	s.wantOnDisk("desk/order.yaml", order)

	seen := s.hash("desk/order.yaml")
	s.write("desk/order.yaml", "theirs")
	s.call(409, "delete", object{"path": "desk/order.yaml", "base": seen})
	s.call(409, "delete", object{"path": "desk/order.yaml", "base": ""})
	s.call(200, "delete", object{"path": "desk/order.yaml", "base": s.hash("desk/order.yaml")})
	s.call(200, "delete", object{"path": "latin.yaml", "base": ""})
	s.wantOnDisk("desk/order.yaml", "")
	s.want(s.call(200, "list", object{}), map[string]string{"/intents": "[]"})
}

func TestCompareSeesALineThatAlsoOccursElsewhere(t *testing.T) {
	s := newSite(t, nil)
	difference := s.call(200, "compare", object{"mine": "a\nstop\nb\nc\nmine\n", "theirs": "a\nstop\nb\nstop\nc\n"})
	s.want(difference, map[string]string{"": `{"mine":[5],"theirs":[4]}`})
}
