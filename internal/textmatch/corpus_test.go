package textmatch_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/textmatch"
)

func readCorpus[Row any](t *testing.T, name string) (rows []Row) {
	t.Helper()
	folder := os.Getenv("INTENTD_CORPUS")
	if folder == "" {
		t.Skip("INTENTD_CORPUS is not set")
	}
	file, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(file)) {
		var row Row
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// The receipts were labelled by the organisers of ICDAR 2019 SROIE.
func TestReceiptCorpus(t *testing.T) {
	receipts := readCorpus[struct {
		Text  string
		Date  string  `json:"expect.date"`
		Total float64 `json:"expect.total"`
	}](t, "receipts.jsonl")
	missed := 0
	for i, r := range receipts {
		numbers := textmatch.ReadNumbers(r.Text, language.Und, textmatch.Unlimited{})
		days := textmatch.ReadDays(r.Text, language.Und, textmatch.Unlimited{})
		day, err := time.Parse(time.DateOnly, r.Date)
		if err != nil {
			t.Fatal(err)
		}
		amounts := textmatch.ReadAmounts(r.Text, language.Und, textmatch.Unlimited{})
		if !amounts.Find(strconv.FormatFloat(r.Total, 'f', -1, 64)).Found || !days.Find(day.Date()).Found {
			missed++
			t.Logf("receipt %d: %v or %s is not found", i+1, r.Total, r.Date)
		}
		if inflated := strconv.FormatFloat(r.Total*1000, 'f', 0, 64); numbers.Find(inflated).Found && !strings.Contains(r.Text, inflated) {
			t.Errorf("receipt %d shows %s", i+1, inflated)
		}
		for _, years := range []int{-100, -10, -3, -2, -1, 1, 2, 3, 10, 100} {
			if moved := day.AddDate(years, 0, 0); days.Find(moved.Date()).Found {
				t.Errorf("receipt %d shows %s", i+1, moved.Format(time.DateOnly))
			}
		}
	}
	if missed*100 > len(receipts) {
		t.Errorf("%d of %d receipts fail, which is over 1%%", missed, len(receipts))
	}
}

// The answers are XQuAD's. A few of them start or end inside a word.
func TestSpanCorpus(t *testing.T) {
	paragraphs := readCorpus[struct {
		Text    string
		Answers []string
	}](t, "spans.jsonl")
	for name, finds := range map[string]func(*textmatch.Text, string) bool{"mentions": (*textmatch.Text).Mentions, "quotes": (*textmatch.Text).Quotes} {
		answers, refused := 0, 0
		for _, p := range paragraphs {
			text := textmatch.New(p.Text, textmatch.Unlimited{})
			for _, answer := range p.Answers {
				if answers++; !finds(text, answer) {
					refused++
					why, _ := text.Difference(answer)
					t.Logf("%s refuses %q. %s", name, answer, why)
				}
			}
		}
		if refused*200 > answers {
			t.Errorf("%s refuses %d of %d answers, which is over 0.5%%", name, refused, answers)
		}
	}
}
