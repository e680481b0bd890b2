package playground

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/playground/internal/folder"
)

// edits are the open buffer, and the text of every other file that has unsaved changes, by path.
type edits struct {
	buffer
	Others map[string]string `json:"others"`
}

func (e edits) texts() map[string]string {
	texts := map[string]string{}
	maps.Copy(texts, e.Others)
	texts[e.Path] = e.Text
	return texts
}

// finding is a problem whose File is a path within the directory.
type finding struct {
	loader.Diagnostic
	Intents []string `json:"intents"` // with which it arises, if it lies in a file that they share
}

// draft is what would come of saving some edits.
type draft struct {
	revision *loader.Revision // if the open buffer is an intent that compiles
	problems []finding
	broken   []string // the files that would not load: the open one, or the intents that share it
}

// draft checks the open buffer. A file that is no intent is checked with every intent that uses it.
func (p *playground) draft(in edits) (d draft) {
	files := []string{in.Path}
	if folder.KindOf(in.Path) != folder.Intent {
		for _, user := range p.usersOf(in.Path) {
			files = append(files, user.File)
		}
	}
	for _, file := range files {
		revision, problems := p.catalog.DraftFile(file, in.texts())
		if file == in.Path {
			d.revision = revision
		}
		if problems.HasErrors() {
			d.broken = append(d.broken, file)
		}
		for _, problem := range problems {
			problem.File = p.within(problem.File)
			d.add(problem, file != in.Path)
		}
	}
	return d
}

// add lists a problem once, although every intent repeats a mistake that lies in a shared file.
func (d *draft) add(problem loader.Diagnostic, ofUser bool) {
	intent := problem.Intent
	problem.Intent = ""
	i := slices.IndexFunc(d.problems, func(f finding) bool { return f.Diagnostic == problem })
	if i < 0 {
		i, d.problems = len(d.problems), append(d.problems, finding{Diagnostic: problem})
	}
	if ofUser && intent != "" {
		d.problems[i].Intents = append(d.problems[i].Intents, intent)
	}
}

func (d draft) sameAs(other draft) bool {
	return slices.EqualFunc(d.problems, other.problems, func(a, b finding) bool { return a.Diagnostic == b.Diagnostic })
}

// within turns the path that a diagnostic shows into a slash path within the directory.
func (p *playground) within(shown string) string {
	if within, err := filepath.Rel(p.catalog.Dir(), shown); err == nil {
		return filepath.ToSlash(within)
	}
	return shown
}

// usersOf returns the other intents that take a file in, run it as a step, or have a problem that lies in it.
func (p *playground) usersOf(path string) []loader.Status {
	return slices.DeleteFunc(p.catalog.Status(), func(status loader.Status) bool {
		isAtFault := slices.ContainsFunc(status.Problems, func(d loader.Diagnostic) bool { return p.within(d.File) == path })
		return status.File == path || !isAtFault && !takesIn(status.Live, path)
	})
}

func takesIn(revision *loader.Revision, path string) bool {
	return revision != nil && slices.ContainsFunc(revision.Files(), func(f loader.File) bool { return f.Path == path })
}

// stillServed returns the text of a file in a revision that serves because the saved files are rejected.
func (p *playground) stillServed(path string) *string {
	onDisk, _ := p.folder.Read(path)
	for _, status := range p.catalog.Status() {
		if status.Live == nil || !status.Problems.HasErrors() || !takesIn(status.Live, path) {
			continue
		}
		content, _ := status.Live.Content(path)
		if served, err := folder.Decode(content); err == nil && served.Text != onDisk.Text {
			return &served.Text
		}
	}
	return nil
}
