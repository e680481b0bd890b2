package loader

import (
	"io/fs"
	"slices"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
)

// Draft compiles an intent without making it live: from text, such as an
// editor's buffer, or from its file if text is nil.
//
// The revision is nil unless the intent compiles and its examples pass; its
// tests may fail. The diagnostics are all that would keep it from going live,
// and warnings. Validators listed under app_validators count as known.
func (c *Catalog) Draft(name string, text []byte) (*Revision, Diagnostics) {
	files, paths := tree.NewCache(c.dir), c.dir.Find(name)
	switch {
	case text == nil && len(paths) == 0:
		return nil, Diagnostics{diag.Errorf(diag.Span{}, "%v", notFoundError{name, c.Names})}
	case !tree.ValidName(name):
		return nil, Diagnostics{diag.Errorf(diag.Span{}, "`%s` cannot be the name of an intent", name).
			WithHelp("a name is a path within the directory; no part of it starts with `.` or `_`, and it does not end in `.schema`")}
	case len(paths) == 0:
		paths = []string{name + ".yaml"}
	}
	if text != nil {
		files.Unsaved = map[string]string{paths[0]: string(text)}
	}
	return c.draft(name, paths, files, toCheck)
}

func (c *Catalog) draft(name string, paths []string, files *tree.Cache, why purpose) (*Revision, Diagnostics) {
	built, before := c.build(name, readAll(files, paths), files), c.standingOf(name)
	return built.revision, append(c.gate(built, before, why), c.draftBreaks(before.live, built.unit, files)...)
}

func (c *Catalog) standingOf(name string) (before standing) {
	c.serving.Lock()
	defer c.serving.Unlock()
	if e := c.entries[name]; e != nil {
		before = e.standing()
	}
	return before
}

// CheckFile returns the problems of a file, given by its slash path within
// the directory: an intent, as [Catalog.Draft] finds them, a file of shared
// parts, or a schema. The expressions in shared parts are checked only with an
// intent that includes them, whose schemas give them their types.
func (c *Catalog) CheckFile(path string) Diagnostics {
	_, problems := c.draftFile(path, nil, toCheck)
	return problems
}

// DraftFile is [Catalog.CheckFile] for an editor. It reads the unsaved texts,
// which are given by path, in place of their files, and finds what this very
// program would if they were saved. An intent that compiles has a revision.
func (c *Catalog) DraftFile(path string, unsaved map[string]string) (*Revision, Diagnostics) {
	return c.draftFile(path, unsaved, toPreview)
}

func (c *Catalog) draftFile(path string, unsaved map[string]string, why purpose) (*Revision, Diagnostics) {
	if !fs.ValidPath(path) {
		return nil, Diagnostics{{Severity: diag.Error, File: path, Message: "the file is outside the intents directory"}}
	}
	files := tree.NewCache(c.dir)
	files.Unsaved = unsaved
	if name, ok := tree.IntentName(path); ok && slices.Contains(files.Find(name), path) {
		return c.draft(name, files.Find(name), files, why)
	}
	return nil, compile.Part(files.Read(path, parse.MaxDataBytes), files, c.settings)
}

// prober gives the playground [Catalog.probe].
type prober = hidden.Part[func(path string, unsaved map[string]string, probe *celrules.Probe)]

// probe compiles the intent in a file, only to fill the probe in.
func (c *Catalog) probe(path string, unsaved map[string]string, probe *celrules.Probe) {
	files, settings := tree.NewCache(c.dir), *c.settings
	files.Unsaved, settings.Probe = unsaved, probe
	if name, ok := tree.IntentName(path); ok {
		compile.Intent(name, files.Read(path, parse.MaxFileBytes), files, &settings)
	}
}
