package compile

import (
	"path"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/loader/internal/tree"
)

// Part checks a file that is not an intent, as far as that can be done without an intent that uses it.
func Part(own *tree.File, cache *tree.Cache, settings *Settings) diag.List {
	return compile("", own, cache, settings, lineage{}, (*compiler).part).Problems
}

func (c *compiler) part() {
	file, text := c.Files[0].Path, []byte(c.Files[0].Text)
	kind := path.Ext(strings.TrimSuffix(file, path.Ext(file)))
	if kind == ".schema" {
		data, problems := parse.Schema(file, text)
		if c.report(problems...); !problems.HasErrors() {
			c.schema(data)
		}
		return
	}
	// Any other file may as well be a test's input, unless its keys say otherwise.
	value, problems := parse.Data(file, text, nil)
	if kind == ".input" || !slices.ContainsFunc(value.Members(), isSharedPart) {
		c.report(problems...)
		return
	}
	c.Spec, problems = parse.Include(file, text)
	if c.report(problems...); c.Spec != nil {
		c.mergeIncludes()
		c.checkNames()
		c.checkValidators()
	}
}

func isSharedPart(member jsonval.Member) bool {
	return diag.Closest(member.Name, []string{"include", "system", "let", "rules", "validators"}) != ""
}
