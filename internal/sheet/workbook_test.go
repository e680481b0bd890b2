package sheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"io"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
)

// book is the parts of a workbook that tests vary. Style 1 has the format, or the built-in one of that number.
type book struct {
	format, properties, strings string
	sheets                      []string // the XML of their rows; one that starts with "hidden" is
}

func (b book) bytes(t testing.TB) *bytes.Buffer {
	const main, links = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`, "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	const linkList = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
	id := 164
	_, _ = fmt.Sscanf(b.format, "built-in %d", &id)
	parts := map[string]string{
		"_rels/.rels":          fmt.Sprintf(linkList, `<Relationship Id="a" Type="`+links+`/officeDocument" Target="xl/workbook.xml"/>`),
		"xl/sharedStrings.xml": "<sst" + main + ">" + b.strings + "</sst>",
		"xl/styles.xml": fmt.Sprintf(`<styleSheet%s><numFmts><numFmt numFmtId="164" formatCode="%s"/></numFmts><cellXfs><xf/><xf numFmtId="%d"/></cellXfs></styleSheet>`,
			main, html.EscapeString(b.format), id),
	}
	var listed, linked string
	for i, rows := range b.sheets {
		state := "visible"
		if rest, hidden := strings.CutPrefix(rows, "hidden"); hidden {
			rows, state = rest, "hidden"
		}
		parts[fmt.Sprintf("xl/worksheets/sheet%d.xml", i)] = "<worksheet" + main + "><sheetData>" + rows + "</sheetData></worksheet>"
		listed += fmt.Sprintf(`<sheet name="Tab %d" sheetId="%[1]d" r:id="s%[1]d" state="%s"/>`, i, state)
		linked += fmt.Sprintf(`<Relationship Id="s%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i, links)
	}
	parts["xl/workbook.xml"] = fmt.Sprintf(`<workbook%s xmlns:r="%s"><workbookPr %s/><sheets>%s</sheets></workbook>`, main, links, b.properties, listed)
	parts["xl/_rels/workbook.xml.rels"] = fmt.Sprintf(linkList, linked)
	packed := new(bytes.Buffer)
	archive := zip.NewWriter(packed)
	for name, content := range parts {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed
}

func (b book) read(t *testing.T) string { return read(write(t, "book.xlsx", b.bytes(t).String())) }

func textRow(texts ...string) string {
	row := "<row>"
	for _, text := range texts {
		row += `<c t="inlineStr"><is><t>` + text + "</t></is></c>"
	}
	return row + "</row>"
}

func TestWorkbookCells(t *testing.T) {
	const styled = `<c s="1"><v>%s</v></c>`
	for _, c := range []struct{ format, cell, want string }{
		{"", "<c><v>1.234</v></c>", `[1.234]`},
		{"", `<c t="str"><f>A1</f><v>1.234</v></c>`, `["1.234"]`},
		{"", `<c t="s"><v>0</v></c>`, `["007 rich\r"]`},
		{"", "<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", `[0.3]`},
		{"", "<c><v>1.5E-7</v></c>", `[0.00000015]`},
		{"", "<c><v>9007199254740993</v></c>", `[9007199254740993]`},
		{"", "<c><v>4111111111111110</v></c>", `keeps only 15 digits`},
		{"", `<c t="b"><v>1</v></c>`, `[true]`},
		{"", `<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, `it shows the error #DIV/0!`},
		{"", "<c><f>1+1</f></c>", `its formula has no saved value`},
		{"", `<c t="d"><v>2027-03-25T00:00:00</v></c>`, `["2027-03-25T00:00:00"]`},
		{"built-in 14", "46471.6", `["2027-03-25"]`},
		{"built-in 22", "46471.604166666664", `["2027-03-25 14:30:00"]`},
		{"built-in 20", "0.604166666666667", `["14:30"]`},
		{"built-in 9", "0.15", `[0.15]`},
		{`dd\.mm\.yy;@`, "46471", `["2027-03-25"]`},
		{`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "46471", `["2027-03-25"]`},
		{`m/d/yy\ h:mm\ AM/PM`, "46471.5", `["2027-03-25 12:00:00"]`},
		{`[h]:mm:ss`, "1.5", `["36:00:00"]`},
		{`#,##0.00\ [$USD];[Red]\-0`, "1234.5", `[1234.5]`},
		{`0 "days"`, "3", `[3]`},
		{`0.00E+00`, "1200", `[1200]`},
		{"General", "12", `[12]`},
		{"00000", "123", `["00123"]`},
		{`000\-0000`, "12345", `["001-2345"]`},
	} {
		if !strings.HasPrefix(c.cell, "<") {
			c.cell = fmt.Sprintf(styled, c.cell)
		}
		b := book{format: c.format, strings: "<si><r><t>007</t></r><r><t> rich_x000D_</t></r></si>", sheets: []string{textRow("text") + "<row>" + c.cell + "</row>"}}
		if got := b.read(t); !strings.Contains(got, c.want) {
			t.Errorf("%s in the format %q: got %s, want %s", c.cell, c.format, got, c.want)
		}
	}
}

func TestWorkbookLayouts(t *testing.T) {
	header, rows := textRow("id", "text"), textRow("1", "a")+textRow("2", "b")
	const clean = `["id" "text"] 1:["1","a"] 2:["2","b"]`
	for name, c := range map[string]struct {
		book
		want string
	}{
		"title":        {book{sheets: []string{textRow("Text") + `<row r="4"/>` + header + rows + `<row r="900"><c r="B900" s="1"/></row>`}}, clean},
		"header again": {book{sheets: []string{header + textRow("1", "a") + textRow(" ", "") + header + textRow("2", "b")}}, clean},
		"cover sheet":  {book{sheets: []string{"", textRow("Notes"), "hidden" + header, header + rows, header}}, clean},
		"gaps":         {book{sheets: []string{header + `<row r="7"><c r="C7"><v>5</v></c></row>`}}, `["id" "text" ""] 1:[null,null,5]`},
		"1904":         {book{format: "built-in 14", properties: `date1904="1"`, sheets: []string{header + `<row><c s="1"><v>45009</v></c></row>`}}, `"2027-03-25"`},
		"empty":        {book{sheets: []string{""}}, "has no header"},
		"cut short":    {book{sheets: []string{header + rows + "<row><c"}}, `sheet "Tab 0": it is damaged`},
		"out of order": {book{sheets: []string{header + rows + `<row r="2"/>`}}, "it is damaged"},
		"too wide":     {book{sheets: []string{header + `<row><c r="XFD2"><v>1</v></c></row>`}}, "beyond the first 1000 columns"},
	} {
		if got := c.read(t); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}

	rotten := strings.Replace(book{strings: "<si><t>a</t></si>", sheets: []string{header + rows}}.bytes(t).String(), "<si>", "<sx>", 1)
	if got := read(write(t, "book.xlsx", rotten)); !strings.Contains(got, "it is damaged") {
		t.Errorf("a wrong checksum: got %s", got)
	}

	path := write(t, "book.xlsx", book{sheets: []string{header, "hidden" + textRow("text", "other")}}.bytes(t).String())
	if file, err := workbook.Open(path, "tab 1", known); err != nil || file.Columns[1] != "other" || file.Close() != nil {
		t.Errorf("by name: got %+v, %v", file, err)
	}
	if _, err := workbook.Open(path, "Tob 1", known); err == nil || !strings.Contains(err.Error(), "did you mean `Tab 1`") {
		t.Errorf("a misspelt name: got %v", err)
	}
}

func TestALargeWorkbookIsRefusedUnread(t *testing.T) {
	for name, want := range map[string]string{"xl/worksheets/sheet1.xml": "unpacks to more than 256 MiB", "xl/styles.xml": "more than 64 MiB"} {
		var packed bytes.Buffer
		archive, size := zip.NewWriter(&packed), uint64(65<<20)
		if strings.Contains(name, "sheet1") {
			size = 1 << 40
		}
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size}); err != nil || archive.Close() != nil {
			t.Fatal(err)
		}
		if got := read(write(t, "book.xlsx", packed.String())); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func written(t *testing.T, cells []jsonval.Value, dates ...int) string {
	var packed bytes.Buffer
	err := workbook.Write(&packed, func(yield func(sheet.Row, error) bool) {
		_ = yield(sheet.Row{Cells: []jsonval.Value{jsonval.NewString("text")}}, nil) && yield(sheet.Row{Cells: cells, Dates: dates}, nil)
	})
	if err != nil {
		t.Fatal(err)
	}
	return write(t, "out.xlsx", packed.String())
}

func TestAWrittenWorkbookKeepsItsValues(t *testing.T) {
	row, _ := jsonval.Parse(`["=1+1", "007", " a\r\nb ", "_x0041_ <&>", 12.50, -3, 12345678901234567890, true, null, [1], "2027-03-25", "2027-03-25 14:30:00", "1850-01-01"]`)
	const want = `1:["=1+1","007"," a\r\nb ","_x0041_ <&>",12.5,-3,"12345678901234567890",true,null,"[1]","2027-03-25","2027-03-25 14:30:00","1850-01-01"] dates [10 11]`
	if got := read(written(t, row.Items(), 10, 11, 12)); !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := read(written(t, []jsonval.Value{jsonval.NewString(strings.Repeat("😀", 20_000))})); !strings.HasSuffix(got, ` [cut: too long for a cell]"]`) {
		t.Errorf("a long text ends in %s", got[len(got)-50:])
	}
}

// Whatever a sheet holds, reading it ends in an error or in rows of valid values.
func FuzzWorkbookCells(f *testing.F) {
	f.Add("yyyy-mm-dd h:mm", `<row r="3"><c r="B3" s="1"><v>46471.5</v></c><c t="s"><v>0</v></c></row>`)
	f.Add("000-00", `<row><c s="1"><v>1e308</v></c><c t="b"><f>A1</f></c><c><v>-0</v></c></row>`)
	f.Add("[h]", `<row><c s="7"><v>NaN</v></c><c s="1"><v>0x1p-1074</v></c></row><row r="-1"/>`)
	f.Fuzz(func(t *testing.T, format, rows string) {
		b := book{format: format, strings: "<si><t>a</t></si>", sheets: []string{textRow("text") + rows}}
		file, err := workbook.Open(write(t, "book.xlsx", b.bytes(t).String()), "", known)
		if err != nil {
			return
		}
		defer file.Close()
		for row, err := range file.Rows() {
			if err != nil {
				t.Fatal(err)
			}
			if _, err := jsonval.Parse(jsonval.NewArray(row.Cells...).String()); err != nil || len(row.Cells) != len(file.Columns) {
				t.Fatalf("%q has the row %v (%v)", file.Columns, row.Cells, err)
			}
		}
	})
}
