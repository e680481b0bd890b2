package table_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/table"
)

func fields(t testing.TB, properties string) *schema.Schema {
	document, err := jsonval.Parse(`{"type": "object", "properties": ` + properties + `}`)
	compiled, problems := schema.Compile(document, schema.Source{})
	if compiled == nil {
		t.Fatal(err, problems)
	}
	return compiled
}

const typed = `{"unit_price": {"type": "number"}, "day": {"type": "string", "format": "date"}}`

func load(format sheet.Format, text string, fields *schema.Schema) (*table.Table, []table.Fault) {
	return table.Load(table.Source{Format: format, Text: text, Hash: text}, fields, []string{"name"})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = `{"name":"Café, Bar","unit_price":1.085,"day":"2027-04-03"}`
	for text, wantFault := range map[string]string{
		"name,unit_price,day\n\"Café, Bar\",1.085,2027-04-03":                                     "",
		"\uFEFFName,Unit Price,DAY,,\r\n\"Café, Bar\",1.085,2027-04-03,,\r\n,,,,\r\n":             "",
		"Prices 2027;;\n\nname;unitPrice;day\nCafé, Bar;1,085;03/04/2027\nb;2,5;13/04/2027\n":     "",
		"name\tunit_price\tday\rCafé, Bar\t1.085\t4/3/2027\rb\t1,200.5\t4/13/2027\r":              "",
		`{"name": "Café, Bar", "unit_price": 1.085, "day": "2027-04-03"}` + "\n\n" + `{"name":5}`: "",
		"name;unit_price;day\na;1.085;2027-04-03\n":                                               "line 2: `unit_price` in line 2 has two readings",
		"name,unit_price,day\n\n\"a\nb\",1,2027-04-03\nc,1,03/04/2027\n":                          "line 5: `day` in line 5 has two readings",
		"name,unit_price,day\nCaf\xe9,1,2027-04-03\n":                                             "not UTF-8",
		"name;unit_price;day\na;1;2027-04-03\nb,2,2027-04-03\n":                                   "line 3: this row cannot be read: it has ',' between its cells",
		"name ;Unit-Price.;day\n Café, Bar\u00a0;1,085 ;2027-04-03\nb;0,5;2027-04-03\n":           "",
		"name,unit_price,day\na,1":                        "line 2: the table ends in the middle of a row",
		"name\n" + strings.Repeat("a\n", table.MaxRows+1): "more than 1000000 rows",
	} {
		format := sheet.CSV
		if text[0] == '{' {
			format = sheet.JSONLines
		}
		switch rows, faults := load(format, text, fields(t, typed)); {
		case rows != nil && (wantFault != "" || rows.Row(0).String() != want):
			t.Errorf("%.80q gives %s", text, rows.Row(0))
		case rows == nil && (wantFault == "" || !strings.Contains(fmt.Sprintf("line %d: %s", faults[0].Line, faults[0].Message), wantFault)):
			t.Errorf("%.80q: %+v", text, faults)
		}
	}
}

func TestOneStrayCellChangesNoOther(t *testing.T) {
	const refused = "two readings"
	for _, c := range []struct{ locale, rows, want string }{
		{"", "a;1,050;\nb;1.1;", refused},
		{"de-DE", "a;1.500;\nb;12.50;", refused},
		{"", "a;;01.02.2027\nb;;12/25/2027", refused},
		{"", "a,\"1,050\",\nb,\"1,1\",", refused},
		{"", "a;1,168;01.02.2027", refused},
		{"de-CH", "a;1.168;", refused},
		{"de-DE", "a;1,168;01.02.2027", `"unit_price":1.168,"day":"2027-02-01"`},
		{"de-CH", "a;1.168;\nb;0.5;", `"unit_price":1.168`},
		{"de-DE", "a,1.168,", `"unit_price":1.168`},
		{"de-DE", "a,1,02/01/2027\nb,1,12/25/2027", `"day":"2027-02-01"`},
		{"", "a;1.5;\nb;2;", `"unit_price":1.5`},
	} {
		text := strings.ReplaceAll("name_unitPrice_day\n", "_", c.rows[1:2]) + c.rows + "\n"
		rows, faults := table.Load(table.Source{Format: sheet.CSV, Text: text, Hash: text, Locale: language.Make(c.locale)}, fields(t, typed), nil)
		got := fmt.Sprint(faults)
		if rows != nil {
			got = rows.Row(0).String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q under %q gives %s", text, c.locale, got)
		}
	}
}

// vendors returns made-up names, no two alike, and a file of them.
func vendors(count int) (names []string, file string) {
	r, text := rand.New(rand.NewPCG(1, 2)), strings.Builder{}
	word := func() (word string) {
		for range 2 + r.IntN(3) {
			word += string("bcdfghklmnprstvwz"[r.IntN(17)]) + string([]rune("aeiouü")[r.IntN(6)])
		}
		return strings.ToUpper(word[:1]) + word[1:]
	}
	text.WriteString("name,id,unit_price,day\n")
	for seen := map[string]bool{}; len(names) < count; {
		name := word() + " " + word() + []string{" GmbH", " Ltd", " Trading", ""}[r.IntN(4)]
		if key := strings.ToLower(strings.ReplaceAll(name, " ", "")); !seen[key] {
			seen[key], names = true, append(names, name)
			fmt.Fprintf(&text, "%s,V-%d,%d.%02d,2027-01-%02d\n", name, len(names), r.IntN(900), r.IntN(100), 1+r.IntN(28))
		}
	}
	return names, text.String()
}

func TestEveryRowIsFoundAndNearlyEverySlip(t *testing.T) {
	names, file := vendors(20_000)
	rows, _ := load(sheet.CSV, file, nil)
	index, likeness, missed := rows.Index([]int{0}), rows.Likeness(0), 0
	for row, name := range names {
		if first, second := index.Find([]jsonval.Value{jsonval.NewString(strings.ToUpper(name))}); first != row || second != -1 {
			t.Fatalf("%s is row %d, not %d and %d", name, row, first, second)
		}
		if first, _ := index.Find([]jsonval.Value{jsonval.NewString(name + "q")}); first != -1 {
			t.Fatalf("%sq is no row, not %d", name, first)
		}
		if letters := []rune(name); row%100 == 0 {
			letters[row/100%len(letters)] = 'q'
			if likeness.Closest(string(letters), 3)[0] != row {
				missed++
			}
		}
	}
	if missed > 4 {
		t.Errorf("for %d of 200 slips, another row is closest", missed)
	}
}

func heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestTablesOnOneFileShareTheirMemory(t *testing.T) {
	_, file := vendors(30_000)
	empty, tables := heap(), []*table.Table{}
	for _, s := range []*schema.Schema{nil, nil, fields(t, typed), fields(t, `{"day": {"type": "string"}}`)} {
		rows, _ := table.Load(table.Source{Format: sheet.CSV, Text: file, Hash: "shared"}, s, nil)
		rows.Index([]int{0})
		rows.Likeness(0)
		tables = append(tables, rows)
	}
	if times := 1 + float64(heap()-empty)/float64(len(file)); times > 4 {
		t.Errorf("with the file itself, four tables take %.1f times its size", times)
	}
	runtime.KeepAlive(tables)
	if left := heap() - empty; left > len(file)/2 {
		t.Errorf("%d bytes outlive the tables", left)
	}
	runtime.KeepAlive(file)
}

func FuzzLoad(f *testing.F) {
	f.Add("name,unit_price,day\n\"a,b\",1.5,2027-01-01\nA B,1e2,\n", false)
	f.Add("\xff\xfen\x00;\x00d\x00\n\x00", false)
	f.Add(`{"name": "a", "unit_price": -0.0, "x": [1]}`+"\n5\n", true)
	s := fields(f, typed)
	f.Fuzz(func(t *testing.T, text string, lines bool) {
		rows, faults := load(map[bool]sheet.Format{false: sheet.CSV, true: sheet.JSONLines}[lines], text, s)
		if (rows == nil) != (len(faults) > 0) {
			t.Fatalf("rows: %v, faults: %v", rows != nil, faults)
		} else if rows == nil {
			return
		}
		for position, column := range rows.Shape.Items.Fields {
			index := rows.Index([]int{position})
			for row := range rows.Len() {
				value := rows.Row(row).Get(column.Name)
				if first, _ := index.Find([]jsonval.Value{value}); first > row || first < 0 && strings.ContainsAny(value.Text(), "abc123") {
					t.Fatalf("%s of row %d is found in row %d", value, row, first)
				}
			}
			rows.Likeness(position).Closest(text, 3)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for _, count := range []int{1000, table.MaxRows} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			names, file := vendors(count)
			rows, _ := load(sheet.CSV, file, fields(b, typed))
			index, i := rows.Index([]int{0}), 0
			for b.Loop() {
				i = (i + 7919) % count
				row, _ := index.Find([]jsonval.Value{jsonval.NewString(names[i])})
				rows.Row(row)
			}
		})
	}
}

func BenchmarkClosest(b *testing.B) {
	names, file := vendors(100_000)
	rows, _ := load(sheet.CSV, file, nil)
	likeness, i := rows.Likeness(0), 0
	for b.Loop() {
		i = (i + 7919) % len(names)
		likeness.Closest(names[i][1:], 3)
	}
}
