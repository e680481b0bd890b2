package textmatch

import (
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-playground/locales"
	"github.com/go-playground/locales/ar"
	"github.com/go-playground/locales/ar_SY"
	"github.com/go-playground/locales/bg"
	"github.com/go-playground/locales/ca"
	"github.com/go-playground/locales/cs"
	"github.com/go-playground/locales/da"
	"github.com/go-playground/locales/de"
	"github.com/go-playground/locales/de_AT"
	"github.com/go-playground/locales/el"
	"github.com/go-playground/locales/en"
	"github.com/go-playground/locales/es"
	"github.com/go-playground/locales/es_PE"
	"github.com/go-playground/locales/et"
	"github.com/go-playground/locales/fi"
	"github.com/go-playground/locales/fr"
	"github.com/go-playground/locales/he"
	"github.com/go-playground/locales/hi"
	"github.com/go-playground/locales/hr"
	"github.com/go-playground/locales/hu"
	"github.com/go-playground/locales/id"
	"github.com/go-playground/locales/is"
	"github.com/go-playground/locales/it"
	"github.com/go-playground/locales/lt"
	"github.com/go-playground/locales/lv"
	"github.com/go-playground/locales/ms"
	"github.com/go-playground/locales/nb"
	"github.com/go-playground/locales/nl"
	"github.com/go-playground/locales/pl"
	"github.com/go-playground/locales/pt"
	"github.com/go-playground/locales/ro"
	"github.com/go-playground/locales/ru"
	"github.com/go-playground/locales/sk"
	"github.com/go-playground/locales/sl"
	"github.com/go-playground/locales/sr"
	"github.com/go-playground/locales/sr_Latn"
	"github.com/go-playground/locales/sv"
	"github.com/go-playground/locales/th"
	"github.com/go-playground/locales/tr"
	"github.com/go-playground/locales/uk"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/unicode/norm"
)

// conventions is how a locale writes numbers and dates. Its zero value says nothing.
type conventions struct {
	language         string
	decimalMark      rune
	groupsWithSpaces bool
	order            order
}

// order is that of the parts of a date in digits.
type order int

const (
	dayFirst order = iota + 1
	monthFirst
	yearFirst
)

// The regions that do not put the day first.
var (
	monthFirstRegions = setOf("us as gu mp pr um vi ph fm mh")
	yearFirstRegions  = setOf("cn tw jp kr kp mn hu lt")
)

// Spelling returns the decimal mark of a locale and the order of its dates, such as "dmy". Either is zero if it has none.
func Spelling(locale language.Tag) (decimalMark rune, dateOrder string) {
	c := conventionsOf(locale)
	return c.decimalMark, map[order]string{dayFirst: "dmy", monthFirst: "mdy", yearFirst: "ymd"}[c.order]
}

var knownConventions sync.Map // by language.Tag

func conventionsOf(locale language.Tag) conventions {
	if locale == language.Und {
		return conventions{}
	}
	if c, known := knownConventions.Load(locale); known {
		return c.(conventions)
	}
	base, _ := locale.Base()
	c := conventions{language: base.String(), decimalMark: '.', order: dayFirst}
	sample := Simplify(message.NewPrinter(locale).Sprintf("%.1f", 1234567.5), Unlimited{})
	if strings.HasSuffix(sample, ",5") {
		c.decimalMark = ','
	}
	c.groupsWithSpaces = strings.ContainsFunc(sample, isBlank)
	switch region, confidence := locale.Region(); {
	case c.language == "en" && confidence != language.Exact: // English alone is written both ways
		c.order = 0
	case monthFirstRegions.has(region.String()), locale.String() == "en-CA":
		c.order = monthFirst
	case yearFirstRegions.has(region.String()):
		c.order = yearFirst
	}
	knownConventions.Store(locale, c)
	return c
}

// monthName is what a word means in one language.
type monthName struct {
	month    int
	language string
	isShort  bool
	// dotsDay is whether the language writes 15. März rather than 15 mars.
	dotsDay bool
}

// monthNames has each month's names by nameKey, English first.
type monthNames struct {
	words map[string][]monthName
	// stems find the other cases of a name, since the data has only that of a date: январь for января.
	stems map[string]monthName
}

const (
	shortestStem = 4
	// longestEnding is how many letters a case may change.
	longestEnding = 2
)

var months = sync.OnceValue(func() monthNames {
	names := monthNames{map[string][]monthName{}, map[string]monthName{}}
	inflected := setOf("ru uk pl cs sk sl hr fi lt lv el")
	for _, load := range []func() locales.Translator{
		en.New, de.New, de_AT.New, fr.New, es.New, es_PE.New, it.New, pt.New, nl.New, pl.New, cs.New, sk.New, sl.New,
		hr.New, sr.New, sr_Latn.New, hu.New, ro.New, bg.New, el.New, fi.New, et.New, lt.New, lv.New, sv.New, da.New,
		nb.New, is.New, ru.New, uk.New, tr.New, ca.New, id.New, ms.New, ar.New, ar_SY.New, he.New, hi.New, th.New,
	} {
		locale := load()
		name := monthName{dotsDay: strings.Contains(locale.FmtDateLong(time.Date(2000, 1, 17, 0, 0, 0, 0, time.UTC)), "17.")}
		name.language, _, _ = strings.Cut(locale.Locale(), "_")
		for month := time.January; month <= time.December; month++ {
			name.month = int(month)
			wide, short := locale.MonthWide(month), locale.MonthAbbreviated(month)
			for _, written := range []string{wide, strings.ReplaceAll(wide, "ä", "ae"), short} {
				key := strings.TrimPrefix(strings.TrimPrefix(written, "de "), "d’") // Catalan's come with their "of"
				key = nameKey(Simplify(key, Unlimited{}))
				name.isShort = written == short && (short != wide || name.language == "en")
				names.words[key] = append(names.words[key], name)
			}
			name.isShort = false
			for cut, letters := 1, []rune(nameKey(wide)); inflected[name.language] && cut <= longestEnding+1; cut++ {
				if stem := string(letters[:max(0, len(letters)-cut)]); len(letters)-cut >= shortestStem && names.stems[stem].month == 0 {
					names.stems[stem] = name
				}
			}
		}
	}
	names.words["mrz"] = names.words["mar"][1:2] // German software's, which the data has dropped
	return names
})

// nameKey leaves out case, accents and dots, which capitals and old printers lose.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || r > unicode.MaxASCII && (unicode.Is(unicode.Mn, r) && r < '\u0900' || unicode.IsPunct(r)) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFD.String(name))
}

// monthNamed returns what a word means. Of two meanings, as with the Polish and
// the Croatian listopada, it takes the locale's, or the one that fits how the day is written.
func (c conventions) monthNamed(word string, dotsDay bool) (best monthName) {
	for i, name := range months().words[nameKey(word)] {
		switch {
		case i == 0:
			best = name
		case name.language == c.language && best.language != "en":
			return name
		case name.month != best.month && best.language != c.language && best.language != "en" && dotsDay && name.dotsDay && !best.dotsDay:
			best = name
		}
	}
	return best
}

// monthWithStem returns the month of which word may be another case.
func monthWithStem(word string) monthName {
	letters := []rune(nameKey(word))
	for cut := 0; cut <= longestEnding && len(letters)-cut >= shortestStem; cut++ {
		if name, found := months().stems[string(letters[:len(letters)-cut])]; found {
			return name
		}
	}
	return monthName{}
}
