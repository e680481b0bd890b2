package loader

import (
	"context"
	"errors"
	"slices"
	"testing/fstest"
	"time"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
)

// The rows of a table are facts of today, and no part of a revision. Whichever
// revision serves or stands by gets the last good rows, and its course goes on as it was.

// tables returns the table files of the revisions in a course, which may be nil. The newest's come first.
func (c *course) tables() (files []*tree.File) {
	if c == nil {
		return nil
	}
	files = slices.Clone(c.newest.unit.Tables)
	if c.other != nil {
		files = withOthers(files, c.other.unit.Tables)
	}
	return files
}

// withOthers adds the files of other paths.
func withOthers(files, others []*tree.File) []*tree.File {
	for _, other := range others {
		if tree.WithPath(files, other.Path) == nil {
			files = append(slices.Clip(files), other)
		}
	}
	return files
}

// followTables returns today's tables: those that the files name, and those that what serves does.
func (c *Catalog) followTables(e *entry) (files []*tree.File) {
	for _, file := range withOthers(e.latest.unit.Tables, e.course.Load().tables()) {
		files = append(files, c.files.ReadTable(file.Path))
	}
	return files
}

// recompile builds a revision from its sources and the tables that rows gives. Unless it is tested,
// one with tables need not pass its tests, which were written for the rows of their day.
func (c *Catalog) recompile(name string, sources []Source, rows func(path string) *tree.File, tested bool) *candidate {
	stored := fstest.MapFS{}
	for _, source := range sources {
		stored[source.Path] = &fstest.MapFile{Data: []byte(source.Text)}
	}
	files, all := tree.NewCache(tree.Dir{FS: stored}), map[*compile.Unit]*candidate{}
	files.Tables = rows
	built := c.test(compile.Intent(name, readAll(files, []string{sources[0].Path})[0], files, c.settings), all)
	for unit, each := range all {
		if !tested && unit.Tables != nil {
			each.problems = unit.Problems
		}
	}
	if built.revision != nil {
		built.revision.record = c.recordOf(built.revision)
	}
	return built
}

// lastGoodRows looks for a table among those in use, then in the ledger, and last in the directory.
// A failure of the store goes to failed.
func (c *Catalog) lastGoodRows(ctx context.Context, name string, inUse []*tree.File, failed *error) func(path string) *tree.File {
	asked := false
	return func(path string) *tree.File {
		if tree.WithPath(inUse, path) == nil && !asked {
			var kept []rollout.File
			asked, *failed = true, c.consult(ctx, time.Minute, func(ctx context.Context) (err error) {
				if kept, err = c.ledger.Sources(ctx, name, rollout.Rows); errors.Is(err, rollout.ErrUnknown) {
					return nil
				}
				return err
			})
			for _, file := range kept {
				inUse = append(slices.Clip(inUse), tree.NewFile(file.Path, file.Text))
			}
		}
		if file := tree.WithPath(inUse, path); file != nil {
			return file
		}
		return tree.NewCache(c.dir).ReadTable(path)
	}
}

// refreshRows gives today's rows to the revisions in an entry's course that lack them.
// The newest has to pass its tests with them, and the other follows it.
func (c *Catalog) refreshRows(e *entry) {
	for was := e.course.Load(); was != nil && e.latest != nil; was = e.course.Load() {
		next, today := *was, c.followTables(e)
		e.latest.tables = today
		if next.newest.ID() != e.latest.unit.Revision { // or else the gate has decided on it
			next.newest = c.withRows(e, was.newest, today, true)
		}
		if was.other != nil {
			next.other = c.withRows(e, was.other, withOthers(next.newest.unit.Tables, today), false).switched(false)
		}
		if next.newest == was.newest && next.other == was.other {
			return
		} else if was.standby != nil && next.other != was.other {
			next.standby = &loop.Standby{Pipeline: loop.Of(next.other).Pipeline}
		}
		c.serving.Lock()
		swapped := e.course.CompareAndSwap(was, &next)
		c.note(e, false)
		if c.serving.Unlock(); swapped {
			return
		}
	}
}

// withRows returns the revision with those tables, or as it is if it cannot take them.
func (c *Catalog) withRows(e *entry, revision *Revision, tables []*tree.File, tested bool) *Revision {
	if changedPaths(tables, revision.unit.Tables) == nil {
		return revision
	}
	built := c.recompile(e.name, asSources(revision.sources()), func(path string) *tree.File { return tree.WithPath(tables, path) }, tested)
	if problems := c.gate(built, standing{revision, e.bindings}, toServe); problems.HasErrors() {
		c.options.engine.Logger.Error("a revision that serves or stands by cannot take the new rows, and keeps the last good ones",
			"intent", e.name, "revision", revision.ID(), "problem", problems.Errors()[0].String())
		return revision
	}
	return built.revision
}

// changedPaths returns the paths of the files that were not there before, or not so.
func changedPaths(before, now []*tree.File) (paths []string) {
	for _, file := range now {
		if old := tree.WithPath(before, file.Path); old == nil || !old.Same(file) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
