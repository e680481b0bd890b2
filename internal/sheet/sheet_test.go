package sheet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
)

func known(header []string) (n int) {
	for _, name := range header {
		if strings.EqualFold(name, "text") {
			n++
		}
	}
	return n
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// read returns the columns and rows of a file, or its error.
func read(path string) string {
	file, err := workbook.Open(path, "", known)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	got := fmt.Appendf(nil, "%q", file.Columns)
	for row, err := range file.Rows() {
		if err != nil {
			return err.Error()
		}
		got = fmt.Appendf(got, " %d:%s%s", row.Number, jsonval.NewArray(row.Cells...), row.Problem)
		if len(row.Dates) > 0 {
			got = fmt.Append(got, " dates ", row.Dates)
		}
		for _, flaw := range row.Flaws {
			got = fmt.Append(got, " ", flaw)
		}
	}
	return string(got)
}

func TestSavedFormsReadAlike(t *testing.T) {
	const clean = "id,text\n007,\"é, \"\"b\"\"\nc\"\n2,d\n"
	const want = `["id" "text"] 1:["007","é, \"b\"\nc"] 2:["2","d"]`
	tabs := "id\ttext\r\n007\t\"é, \"\"b\"\"\nc\"\r\n2\td\r\n"
	for name, content := range map[string]string{
		"clean.csv":         clean,
		"mark.csv":          "\ufeff" + clean,
		"crlf.csv":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr.csv":            strings.ReplaceAll(clean, "\n", "\r"),
		"unended.CSV":       strings.TrimSpace(clean),
		"tabs.tsv":          tabs,
		"tabs.csv":          tabs,
		"utf16.txt":         string(sheet.Style{UTF16: true}.Encode("\ufeff" + tabs)),
		"semicolons.csv":    strings.ReplaceAll(tabs, "\t", ";"),
		"sep.csv":           "sep=;\r\n" + strings.ReplaceAll(tabs, "\t", ";"),
		"title.csv":         "Report, March; all \"teams\"\n,\n\n" + clean,
		"title-a-field.csv": "Text,\n" + clean,
		"empty-rows.csv":    strings.Replace(clean, "\n2", "\n\n,\n , \n2", 1) + ",,,\n",
		"header-again.csv":  strings.Replace(clean, "\n2", "\nid,text\n2", 1),
		"spaced.csv":        "id, text\n007, \"é, \"\"b\"\"\nc\"\n2, d\n",
		"spaced-quotes.csv": " \"id\", \"text\"\n007, \"é, \"\"b\"\"\nc\"\n2, d\n",
		"spaced-quotes.tsv": strings.Replace(tabs, "text", ` "text"`, 1),
		"spare-cells.csv":   strings.Replace(clean, "2,d", "2,d,,", 1),
		"lines.jsonl":       "\ufeff" + `{"id":"007","text":"é, \"b\"\nc"}` + "\r\n\r\n" + `{"text":"d","id":"2"}`,
	} {
		if got := read(write(t, name, content)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestOddFiles(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"one-column.csv", "text\na, b; c\n\"d, e\"\n", `["text"] 1:["a, b; c"] 2:["d, e"]`},
		{"inches.csv", "text,id\n5\" nail,1\nb,2\n", `1:["5\" nail","1"] 2:["b","2"]`},
		{"short.csv", "text,id\na\n", `1:["a",""]`},
		{"long.csv", "text,id\na,b,1\nc,2\n", `it has 3 cells, but the header has 2. Put double quotes around a cell that holds ',' 2:["c","2"]`},
		{"unclosed.csv", "text,id\na,1\n\"b,2\nc,3\n", "row 2 (line 3): a cell opens with a double quote"},
		{"inches-unclosed.csv", "text,id\n5\" nail,\"1\nb,2\n", "row 1 (line 2): a cell opens with a double quote"},
		{"endless.csv", "text\n\"" + strings.Repeat("a", 33<<20), "row 1: it is larger than the limit of 32 MiB"},
		{"latin1.csv", "text\na\ncaf\xe9\n", "row 2 (line 3): this is not UTF-8"},
		{"latin1.jsonl", "{}\n\n\"caf\xe9\"\n", "row 2 (line 3): this is not UTF-8"},
		{"unmarked.csv", string(sheet.Style{UTF16: true}.Encode("text\na\n")), "line 1: this is not UTF-8"},
		{"empty.csv", "\n\n", "has no header"},
		{"book.xlsx", "PK", "is not an .xlsx workbook"},
		{"book.xls", "", "save it as .xlsx or as \"CSV UTF-8\""},
		{"bad-line.jsonl", "{\"text\":\"a\"}\n{\"text\n\"b\"\n", `Write one whole JSON object on each line 3:[null,"b"]`},
	} {
		if got := read(write(t, c.name, c.content)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.300s, want %s", c.name, got, c.want)
		}
	}
}

func TestAChangedFileIsNotReadOn(t *testing.T) {
	path := write(t, "in.csv", "text\na\n")
	file, err := workbook.Open(path, "", known)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := os.WriteFile(path, []byte("text\nother\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, err := range file.Rows() {
		if err != nil && strings.Contains(err.Error(), "was changed") {
			return
		}
	}
	t.Error("the change went unnoticed")
}

func TestNoCellRunsAsAFormula(t *testing.T) {
	style := sheet.Style{Separator: ','}
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+49 30 1-2": "'+49 30 1-2", "-1+1": "'-1+1", "@SUM(A1)": "'@SUM(A1)", " =A1": "' =A1", "\t=A1": "\"'\t=A1\"", "＝A1": "'＝A1",
		"-5": "-5", "-1.5e3": "-1.5e3", "-1,5": `"-1,5"`, "a=b": "a=b", "a;=b": `"a;=b"`, "": "",
	} {
		if got := style.Record([]jsonval.Value{jsonval.NewString(text)}); got != want+"\n" {
			t.Errorf("%q is written %q, want %q", text, got, want)
		}
	}
	if got := style.Header([]string{"=A1", "b"}); got != "'=A1,b\n" {
		t.Errorf("the header is %q", got)
	}
}
