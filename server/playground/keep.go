package playground

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/playground/internal/folder"
	"github.com/intentd/intentd/server/playground/internal/inserttest"
)

// maxInlineInput is about ten pages. More would bury the rest of the file.
const maxInlineInput = 32 << 10

type keepRequest struct {
	edits
	Run  string `json:"run"`
	Name string `json:"name"`
}

type kept struct {
	Text      string `json:"text"`
	Line      int    `json:"line"`       // where the test starts
	InputFile string `json:"input_file"` // if one was written
}

// keep returns the buffer with a run added as a test that passes. It does not
// save that. An input that holds a file, or is long, it writes beside the intent.
func (p *playground) keep(r *http.Request, in keepRequest) (out kept, _ *problem.Problem) {
	refuse := func(format string, args ...any) *problem.Problem {
		return problem.New(http.StatusUnprocessableEntity, format, args...)
	}
	name, texts := strings.TrimSpace(in.Name), in.texts()
	isNamed := func(test loader.Test) bool { return test.Name == name }
	run, found := p.runs.find(in.Run)
	before, _ := p.catalog.DraftFile(in.Path, texts)
	switch {
	case !found:
		return kept{}, refuse("That run is no longer at hand. Run it again, then keep it.")
	case name == "":
		return kept{}, refuse("Give the test a name that says what it shows.")
	case before == nil:
		return kept{}, refuse("Fix the problems listed under the editor first.")
	case slices.ContainsFunc(before.Tests(), isNamed):
		return kept{}, refuse("Another test is named %q. Choose another name.", name)
	}

	formatted, err := before.FormatTest(name, run.call, run.result)
	switch {
	case err != nil && before.ID() != run.result.Revision:
		return kept{}, refuse("The intent has changed since this run, and the test would fail. Run it again, then keep it.")
	case err != nil:
		return kept{}, refuse("Nothing was added: %v.", err)
	}
	item, input := string(formatted), hidden.Get(run.call.Input)
	if size, _ := input.Measure(); size > maxInlineInput || holdsFile(input) {
		out.InputFile = p.inputFileFor(in.Path, name)
		item, texts[out.InputFile] = inserttest.WithInputFile(item, path.Base(out.InputFile)), input.String()+"\n"
	}
	if out.Text, out.Line, err = inserttest.Into(in.Text, item); err != nil {
		return kept{}, refuse("Nothing was added: %v.", err)
	} else if len(out.Text) > folder.MaxFileBytes {
		return kept{}, refuse("Nothing was added: the file would pass the limit of %d MiB. Keep a run with less context or a shorter answer.", folder.MaxFileBytes>>20)
	}

	// A test that fails would keep the saved file from going live.
	texts[in.Path] = out.Text
	after, problems := p.catalog.DraftFile(in.Path, texts)
	if after == nil || !slices.ContainsFunc(after.Tests(), func(test loader.Test) bool { return isNamed(test) && after.RunTest(r.Context(), test).Passed }) {
		return kept{}, refuse("Nothing was added, because the file would not go live with this test:\n%v", problems)
	}
	if out.InputFile == "" {
		return out, nil
	}
	return out, fileProblem(out.InputFile, p.folder.Add(out.InputFile, []byte(texts[out.InputFile])))
}

var dataURL = lazy.Regexp(`^data:[\w/+.-]+;base64,`)

func holdsFile(value jsonval.Value) bool {
	return value.Kind() == jsonval.String && dataURL().MatchString(value.Text()) || slices.ContainsFunc(value.Items(), holdsFile) ||
		slices.ContainsFunc(value.Members(), func(member jsonval.Member) bool { return holdsFile(member.Value) })
}

var word = lazy.Regexp(`[\pL\d]{1,12}`)

// inputFileFor returns a free path beside an intent. Its underscore keeps it from being taken for one.
func (p *playground) inputFileFor(intent, test string) string {
	words := append([]string{"_" + path.Base(folder.IntentName(intent))}, word().FindAllString(strings.ToLower(test), 4)...)
	stem := path.Join(path.Dir(intent), strings.Join(words, "-"))
	file := stem + ".input.json"
	for n := 2; p.folder.Has(file) && n < 1000; n++ {
		file = fmt.Sprintf("%s-%d.input.json", stem, n)
	}
	return file
}
