// Package limits tries each size limit from both sides, on the real binary under a memory cap.
package limits

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/e2e/internal/built"
)

func TestMain(m *testing.M) { built.Main(m) }

const (
	memoryCapKiB = 2 << 20
	mib          = 1 << 20
	anyAnswer    = "prompt: List what is in this. ${input}\noutput: {type: [array, object]}\n"
)

// padded fills the middle so that the whole has exactly that size.
func padded(size int, before, filler, after string) string {
	room := size - len(before) - len(after)
	return before + strings.Repeat(filler, room/len(filler)) + strings.Repeat(" ", room%len(filler)) + after
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// aliased has about that many values once its aliases are written out.
func aliased(values int) string {
	return anyAnswer + "fallback: [&a [" + strings.Repeat("0,", 998) + "0]" + strings.Repeat(",*a", values/1000-1) + "]\n"
}

func rule(expression string) string {
	return anyAnswer + "input: string\nrules: [{message: No., rule: '" + expression + "'}]\n"
}

type files struct{ intent, input, reply string }

func TestEachLimitFromBothSides(t *testing.T) {
	text := func(size int) string { return padded(size, `"`, "a", `"`) }
	numbers := func(size int) string { return padded(size, "[", "0,", "0]") }
	const pairs = "output.all(a, output.all(b, a + b >= 0))"
	for _, c := range []struct {
		name, named  string
		within, past files
	}{
		{"intent file", "1 MiB", files{intent: padded(mib, anyAnswer+"#", "x", "\n")}, files{intent: padded(mib+1, anyAnswer+"#", "x", "\n")}},
		{"nodes", "100,000", files{intent: aliased(99_000)}, files{intent: aliased(101_000)}},
		{"input of text", "32 MiB", files{input: text(32 * mib)}, files{input: text(32*mib + 1)}},
		{"input of small values", "32 MiB", files{input: numbers(32 * mib)}, files{input: numbers(32*mib + 1)}},
		{"reply of text", "16 MiB", files{reply: "[" + text(16*mib-2) + "]"}, files{reply: "[" + text(16*mib-1) + "]"}},
		{"reply of small values", "16 MiB", files{reply: numbers(16 * mib)}, files{reply: numbers(16*mib + 1)}},
		{"input nesting", "200", files{input: nested(200)}, files{input: nested(201)}},
		{"reply nesting", "200", files{reply: nested(200)}, files{reply: nested(201)}},
		{"expression work", "250 million steps", files{intent: rule(pairs), reply: numbers(1000)}, files{intent: rule(pairs), reply: numbers(200_000)}},
		{"expression memory", "256 MiB",
			files{intent: rule(`input.replace("a", input) != ""`), input: text(14_000)},
			files{intent: rule(`input.replace("a", input) != ""`), input: text(17_000)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if code, output := verify(t, c.within); code != 0 {
				t.Errorf("within the limit: exit %d\n%s", code, output)
			}
			if code, output := verify(t, c.past); code == 0 || !strings.Contains(output, c.named) || strings.Contains(output, "out of memory") {
				t.Errorf("past the limit: exit %d\n%s", code, output)
			}
		})
	}
}

// A wrong answer costs more than a right one, since each mistake is explained.
func TestLargestReplyWithEveryValueWrong(t *testing.T) {
	for name, intent := range map[string]string{
		"schema": "prompt: List the words in this. ${input}\noutput: {items: string}\n",
		"rule":   anyAnswer + "rules: [{each: 'dyn(output)', rule: item > 0, message: '${index} is too small.'}]\n",
	} {
		if code, output := verify(t, files{intent: intent, reply: padded(16*mib, "[", "0,", "0]")}); code != 1 {
			t.Errorf("%s: exit %d\n%s", name, code, output)
		}
	}
}

func verify(t *testing.T, f files) (code int, output string) {
	t.Helper()
	command := capped(t, "verify it --input _input.json --reply _reply.txt")
	for name, choices := range map[string][2]string{"it.yaml": {f.intent, anyAnswer}, "_input.json": {f.input, `"x"`}, "_reply.txt": {f.reply, "[]"}} {
		if err := os.WriteFile(filepath.Join(command.Dir, name), []byte(cmp.Or(choices[0], choices[1])), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	printed, _ := command.CombinedOutput()
	state := command.ProcessState
	t.Logf("exit %d after %v of CPU", state.ExitCode(), state.UserTime()+state.SystemTime())
	return state.ExitCode(), string(printed[:min(len(printed), 3000)])
}
