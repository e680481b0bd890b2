package parse_test

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/intentd/intentd/internal/parse"
)

func TestTheOffSwitchIsFoundInAnyFile(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("prompt: [unclosed\r\ndisabled: true\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, text string
		off        bool
	}{
		{"a.yaml", "prompt: Count.\ndisabled: yes\n", true},
		{"a.yaml", "prompt: Count.\ncolour: blue\ndisabled: true # until Monday\n", true},
		{"a.yaml", "prompt: [unclosed\ndisabled: true\n", true},
		{"a.yaml", "prompt: \"unclosed\ndisabled: true\n", true},
		{"a.yaml", "disabled: false\nprompt: Count.\ndisabled: true\n", true},
		{"a.yaml", "Disabled:TRUE\nprompt: Count.\n", true},
		{"a.yaml", "disabled: \"true\"\nprompt: Count.\n", true},
		{"a.yaml", "  disabled: true\nprompt: Count.\n", true},
		{"a.yaml", "\uFEFFdisabled: true\r\nprompt: Z\xe4hle.\r\n", true},
		{"a.yaml", wide, true},
		{"a.json", "{\n  \"prompt\": \"Count.\"\n  \"disabled\": true\n}", true},
		{"a.json", `{"disabled": true, "prompt": }`, true},

		{"a.yaml", "prompt: [unclosed\n# disabled: true\n", false},
		{"a.yaml", "prompt: [unclosed\ndisabled: false\n", false},
		{"a.yaml", "prompt: |\n  disabled: true\ncolour: blue\n", false},
		{"a.yaml", "prompt: [unclosed\ntests:\n  - input:\n      disabled: true\n", false},
		{"a.json", "{\n  \"prompt\": \"Count.\"\n  \"fallback\": {\n    \"disabled\": true\n  }\n}", false},
	} {
		if off := parse.SwitchedOff(c.name, []byte(c.text)); off != c.off {
			t.Errorf("%q: got %v", c.text, off)
		}
	}
}
