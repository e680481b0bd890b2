package browser

import (
	"os"

	"github.com/chromedp/chromedp"
)

// axePath is from the folder of a test, which is directly below e2e.
const axePath = "../console/node_modules/axe-core/axe.min.js"

// Audit fails the test for whatever axe finds in the page as it stands, light and dark.
func (p *Page) Audit() {
	p.t.Helper()
	if p.Eval("'axe' in window") != "true" {
		axe, err := os.ReadFile(axePath)
		if err != nil {
			p.t.Skip("axe is missing: run npm install in e2e/console")
		}
		_, err = chromedp.Run(p.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
		p.must(err)
	}
	for _, pass := range []struct{ scheme, only string }{{"dark", "runOnly: ['color-contrast', 'link-in-text-block']"}, {"light", ""}} {
		p.prefer(pass.scheme)
		p.Eval(`(window.audited = null, axe.run({preload: false, iframes: false, resultTypes: ['violations'], %s}).then(({violations}) => {
			window.audited = violations.flatMap(({id, nodes}) => nodes.slice(0, 3).map((node) => id + ' at ' + node.target + ': ' + node.failureSummary));
		}))`, pass.only)
		p.Until("window.audited !== null")
		if found := p.Eval(`window.audited.join('\n')`); found != "" {
			p.t.Errorf("axe finds, in the %s scheme:\n%s", pass.scheme, found)
		}
	}
}
