package console_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// The main path is from `intentd init` to a corrected answer that shows up in an evaluation.
const (
	feedback   = "Lovely app, but it lost my notes twice."
	reviewRule = "rules:\n  - {name: check-praise, rule: output.kind != \"praise\", message: A person should confirm praise., on_fail: review}\n"
)

func startFresh(t *testing.T) *project {
	p := newProject(t, func(string) string { return `{"quote": "Lovely app", "kind": "praise"}` })
	p.must(p.command("init").Run())
	return p.start("dev")
}

func TestTheMainPathInChromium(t *testing.T) {
	p := startFresh(t).open("/")
	p.edit("rules:\n", reviewRule)
	p.Press("s", chromedp.ModifierCtrl)
	p.Until("!('draft:sort-feedback.yaml' in sessionStorage)")
	p.Fill(field("feedback"), feedback)
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".outcome", "Held for review")
	p.See("#nav .badge", "1 waiting")

	p.goTo("Review")
	p.See("mark", "Lovely app")
	p.Press("c")
	p.Until("document.activeElement.ariaLabel === 'kind'")
	p.Press("c") // for complaint
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".news", "corrected")

	p.goTo("Evaluate")
	p.Click("#reviewed")
	p.Click("form .primary")
	p.See(".standing", "Answers from Review: 1.")
	p.See(".history", feedback)
	p.See("[aria-label=Mistakes]", "kindcomplaintpraise")
	p.Picture("evaluate-reviewed")
}

func TestTheMainPathInFirefox(t *testing.T) {
	firefox, err := exec.LookPath("firefox-esr")
	if _, missing := os.Stat("node_modules/puppeteer-core"); err != nil || missing != nil {
		t.Skip("this needs firefox-esr on PATH, and npm install in e2e/console")
	}
	if output, err := exec.CommandContext(t.Context(), "node", "firefox.js", firefox, startFresh(t).url, reviewRule, feedback).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestAnAnswerToUnsavedTextOffersNoCorrection(t *testing.T) {
	p := startFresh(t).open("/")
	p.edit("rules:\n", reviewRule)
	p.Fill(field("feedback"), feedback)
	p.Press(kb.Enter, chromedp.ModifierCtrl)
	p.See(".outcome", "Held for review")
	p.goTo("Review")
	p.See(".verdict-pane", "the text that gave it was never saved")
	p.Until("!$('.decide').textContent.includes('Correct')")
	p.Press("r")
	p.See(".news", "rejected")

	p.press("Edit")
	p.Until("Boolean($('#source')?.value.includes('check-praise'))")
}
