package compile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/loader/internal/tree"
)

// revisionOf disregards what a checkout on another system would change.
func revisionOf(files []*tree.File) string {
	texts := make([]string, len(files))
	for i, file := range files {
		texts[i] = strings.ReplaceAll(strings.TrimPrefix(file.Text, "\uFEFF"), "\r\n", "\n")
	}
	return shortHash(texts)
}

// promptRevision covers the first request of a call and the judge's criteria.
func (c *compiler) promptRevision() string {
	templates := append(values(c.Spec.System), c.Spec.Prompt.Value, c.Spec.History.Value, c.Spec.Judge.Criteria.Value)
	for _, choice := range c.Schemas.Choices {
		templates = append(templates, choice.Template.Value)
	}
	told := slices.Clone(templates)
	for _, let := range slices.Backward(c.Spec.Let) { // a let can use only earlier ones
		if slices.ContainsFunc(templates, func(text string) bool { return mayUse(text, let.Name.Value) }) {
			templates = append(templates, "${"+let.Expr.Value)
			told = append(told, let.Expr.Value)
		}
	}
	output := jsonval.Value{}
	if c.asked != nil {
		output = c.asked.Document()
	}
	told = append(told, output.String())
	for _, step := range c.Steps {
		told = append(told, step.Pipeline.PromptRevision)
	}
	for _, example := range c.examples {
		told = append(told, example.Request.Text, example.Answer.String())
		for _, file := range example.Request.Files {
			told = append(told, file.Base64)
		}
	}
	return shortHash(told)
}

func mayUse(template, name string) bool {
	_, expressions, _ := strings.Cut(template, "${")
	return strings.Contains(expressions, name)
}

func shortHash(parts []string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}
