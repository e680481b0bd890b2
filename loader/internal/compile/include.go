package compile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/loader/internal/tree"
)

var errMissing = errors.New(tree.Missing)

// open reads a file that the intent depends on. Its error completes the sentence "the file ...".
func (c *compiler) open(file string, limit int) (*tree.File, error) {
	read := c.cache.Read(file, limit)
	if !slices.Contains(c.Files, read) {
		c.Files = append(c.Files, read)
	}
	return c.usable(read)
}

func (c *compiler) usable(read *tree.File) (*tree.File, error) {
	switch {
	case !c.Files[0].Reaches(read):
		return nil, errors.New("is a link to a place outside the intents directory")
	case read.Fault == tree.Missing:
		return nil, errMissing
	case read.Fault != "":
		return nil, errors.New(read.Fault)
	}
	return read, nil
}

// openNamed reads the file that a path in another file leads to, or reports why not.
func (c *compiler) openNamed(written intentfile.Text, limit int) *tree.File {
	return c.openWith(written, func(file string) (*tree.File, error) { return c.open(file, limit) })
}

func (c *compiler) openWith(written intentfile.Text, open func(file string) (*tree.File, error)) *tree.File {
	from := written.Span.File.Name
	slashed := strings.ReplaceAll(written.Value, `\`, "/")
	file := path.Join(path.Dir(from), slashed)
	if path.IsAbs(slashed) || strings.Contains(slashed, ":") || !fs.ValidPath(file) {
		c.report(diag.Errorf(written.Span, "`%s` is outside the intents directory", written.Value).
			WithHelp("move the file into the directory, and give its path from the folder of this file"))
		return nil
	}
	read, err := open(file)
	if err != nil {
		problem := diag.Errorf(written.Span, "the file `%s` %v", file, err)
		if similar := c.similarFile(file, err); similar != "" {
			problem.Help = fmt.Sprintf("did you mean `%s`?", path.Join(path.Dir(slashed), similar))
		} else if errors.Is(err, errMissing) {
			problem.Help = "create it, or correct the path, which starts from the folder of this file"
		}
		c.report(problem)
	}
	return read
}

// similarFile returns the base name that a missing file is most likely a slip for, or "".
func (c *compiler) similarFile(file string, err error) string {
	if !errors.Is(err, errMissing) {
		return ""
	}
	// An extension is long enough to make any two short names look alike.
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	var names, stems []string
	for _, name := range c.cache.Siblings(file) {
		if _, isIntent := tree.IntentName(path.Join(path.Dir(file), name)); !isIntent {
			names, stems = append(names, name), append(stems, stem(name))
		}
	}
	if i := slices.Index(stems, diag.Closest(stem(path.Base(file)), stems)); i >= 0 && stems[i] != "" {
		return names[i]
	}
	return ""
}

// merger gathers the parts of included files, each file once and after those that it includes.
type merger struct {
	*compiler
	merged intentfile.Intent
	done   map[string]bool
}

func (c *compiler) mergeIncludes() {
	m := merger{compiler: c, done: map[string]bool{}}
	m.add(c.Spec, []string{c.Files[0].Path})
	c.Spec.System, c.Spec.Let, c.Spec.Rules, c.Spec.Validators = m.merged.System, m.merged.Let, m.merged.Rules, m.merged.Validators
}

// add merges part, which is the last file of the chain of includes.
func (m *merger) add(part *intentfile.Intent, chain []string) {
	for _, include := range part.Include {
		m.include(include, chain)
	}
	// Counting within each file keeps a name the same when another file gains a rule.
	prefix := ""
	if file := chain[len(chain)-1]; len(chain) > 1 {
		prefix = strings.TrimLeft(strings.TrimSuffix(path.Base(file), path.Ext(file)), "_.") + "-"
	}
	for i, rule := range part.Rules {
		if rule.Name.Value == "" {
			rule.Name = intentfile.Text{Value: fmt.Sprintf("%srule-%d", prefix, i+1)}
		}
		m.merged.Rules = append(m.merged.Rules, rule)
	}
	m.merged.System = append(m.merged.System, part.System...)
	m.merged.Let = append(m.merged.Let, part.Let...)
	m.merged.Validators = append(m.merged.Validators, part.Validators...)
}

func (m *merger) include(written intentfile.Text, chain []string) {
	file := m.openNamed(written, parse.MaxFileBytes)
	if file == nil {
		m.incomplete = true
		return
	}
	if start := slices.Index(chain, file.Path); start >= 0 {
		m.report(diag.Errorf(written.Span, "the includes go round in a circle: %s → %s", strings.Join(chain[start:], " → "), file.Path).
			WithHelp("remove this include; if both files need the same parts, move those to a third file"))
		return
	}
	if m.done[file.Path] {
		return
	}
	m.done[file.Path] = true
	part, problems := parse.Include(file.Path, []byte(file.Text))
	if _, isIntent := tree.IntentName(file.Path); isIntent && problems.HasErrors() {
		m.report(diag.Errorf(written.Span, "`%s` is an intent, not a file of shared parts", written.Value).
			WithHelp("move the parts to share into a file whose name starts with `_`, and include that"))
		m.incomplete = true
		return
	}
	if m.report(problems...); part == nil {
		m.incomplete = true
		return
	}
	m.add(part, append(slices.Clip(chain), file.Path))
}
