package batch

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/mockmodel"
)

// convert has LibreOffice open a file, and save it in another format.
func (b *bench) convert(name, format string) {
	cmd := exec.CommandContext(b.Context(), "soffice", "-env:UserInstallation=file://"+filepath.ToSlash(filepath.Join(b.dir, "profile")),
		"--headless", "--convert-to", format, name)
	cmd.Dir = b.dir
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
}

// The model echoes the input, so the output shows how each cell was read, and how LibreOffice reads ours.
func TestWorkbooksFromAndToLibreOffice(t *testing.T) {
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Skip("LibreOffice is not installed")
	}
	b, quoted := newBench(t), regexp.MustCompile(`Repeat <(.*?)>`)
	b.must(os.CopyFS(b.dir, os.DirFS("testdata")))
	b.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		var input string
		_ = json.Unmarshal([]byte(`"`+string(quoted.FindSubmatch(request)[1])+`"`), &input) // an empty reply fails its row
		w.Write(mockmodel.Completion(input))
	}))
	defer b.server.Close()

	b.convert("orders.fods", "xlsx")
	if output, _ := b.command("batch", "echo", "--input", "orders.xlsx", "--output", "out.xlsx").CombinedOutput(); !bytes.Contains(output, []byte("2 passed")) {
		t.Fatalf("%s", output)
	}
	b.convert("out.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true") // commas, UTF-8, and quotes around all that is text
	if diff := cmp.Diff(string(b.read("orders.want.csv")), string(b.read("out.csv"))); diff != "" {
		t.Error(diff)
	}
}
