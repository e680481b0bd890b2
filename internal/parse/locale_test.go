package parse_test

import (
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/parse"
)

func TestLocale(t *testing.T) {
	for written, want := range map[string]string{
		"de-DE": "de-DE", "de_DE": "de-DE", "DE-ch": "de-CH", "de": "de", "DE": "de", "NO": "no", "uk": "uk",
		"en-UK": "en-GB", "zh-Hant-TW": "zh-Hant-TW", "es-419": "es-419",
	} {
		intent, problems := parse.Intent("x.yaml", []byte("prompt: Read the bill.\nlocale: "+written))
		if len(problems) > 0 || intent.Locale != want {
			t.Errorf("%s is read as %q, want %q: %v", written, intent.Locale, want, problems)
		}
	}
	for written, advice := range map[string]string{
		"german": "`de-DE`", "Deutsch": "`de-DE`", "en-England": "`de-DE`", "de-DEU-x": "`de-DE`", "und": "`de-DE`", "x-ours": "`de-DE`",
		"de DE": "`de-DE`", "de-YY": "`de-DE`", "UK": "as in `en-GB`", "us": "as in `en-US`", "CH": "as in `de-CH`", "BR": "as in `pt-BR`",
		"[de-DE, fr-FR]": "leave it out",
	} {
		_, problems := parse.Intent("x.yaml", []byte("prompt: Read the bill.\nlocale: "+written))
		if !problems.HasErrors() || !strings.Contains(problems.Error(), advice) {
			t.Errorf("%s: want an error with %s, got %v", written, advice, problems)
		}
	}
}
