package schema_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the want section of each case")

// golden runs each case in a folder. A case's first section is a schema, and its last is what run must write.
func golden(t *testing.T, folder string, run func(t *testing.T, out io.Writer, doc jsonval.Value, sections []txtar.File)) {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := txtar.Parse([]byte(read(t, path)))
			last := len(archive.Files) - 1
			var got strings.Builder
			run(t, &got, parse(t, string(archive.Files[0].Data)), archive.Files[1:last])
			if *update {
				archive.Files[last].Data = []byte(got.String())
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(archive.Files[last].Data), got.String()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// source serves a case's other sections as files, and records each request.
func source(t *testing.T, out io.Writer, files []txtar.File) schema.Source {
	return schema.Source{Path: "orders/new.yaml", Load: func(path string) (jsonval.Value, error) {
		fmt.Fprintln(out, "load", path)
		for _, file := range files {
			if file.Name == path {
				return parse(t, string(file.Data)), nil
			}
		}
		return jsonval.Value{}, errors.New("there is no such file")
	}}
}

func writeProblems(out io.Writer, problems []schema.Problem) {
	for _, p := range problems {
		key := ""
		if p.AtKey {
			key = " (key)"
		}
		fmt.Fprintf(out, "%s#%s%s: %s\n    %s\n", p.File, p.Pointer, key, p.Message, p.Help)
	}
}

// In these cases a section is named for the subject, and has one value on each line.
func TestFindings(t *testing.T) {
	golden(t, "findings", func(t *testing.T, out io.Writer, doc jsonval.Value, sections []txtar.File) {
		s := compile(t, doc.String())
		for _, section := range sections {
			for i, line := range slices.Collect(strings.Lines(string(section.Data))) {
				findings := s.Check(parse(t, line), section.Name)
				agree(t, s, parse(t, line), findings == nil)
				fmt.Fprintf(out, "%s %d: %d findings\n", section.Name, i+1, len(findings))
				for _, finding := range findings {
					fmt.Fprintf(out, "  #%s: %s\n", finding.Path, finding.Message)
				}
			}
		}
	})
}

func TestProblems(t *testing.T) {
	golden(t, "problems", func(t *testing.T, out io.Writer, doc jsonval.Value, files []txtar.File) {
		s, problems := schema.Compile(doc, source(t, out, files))
		if s != nil {
			t.Error("a schema came with the problems")
		}
		writeProblems(out, problems)
	})
}

func TestLint(t *testing.T) {
	golden(t, "lint", func(_ *testing.T, out io.Writer, doc jsonval.Value, _ []txtar.File) {
		writeProblems(out, schema.Lint(doc))
	})
}

func TestDoubts(t *testing.T) {
	golden(t, "doubts", func(_ *testing.T, out io.Writer, doc jsonval.Value, _ []txtar.File) {
		writeProblems(out, schema.Doubts(doc))
	})
}

func TestSlips(t *testing.T) {
	golden(t, "slips", func(_ *testing.T, out io.Writer, doc jsonval.Value, _ []txtar.File) {
		writeProblems(out, schema.Slips(doc, true))
	})
}

// In these cases the schema is a list of schemas.
func TestImplyTypes(t *testing.T) {
	golden(t, "implied", func(_ *testing.T, out io.Writer, docs jsonval.Value, _ []txtar.File) {
		for _, doc := range docs.Items() {
			fmt.Fprintln(out, schema.ImplyTypes(doc))
		}
	})
}

func TestDocuments(t *testing.T) {
	golden(t, "documents", func(t *testing.T, out io.Writer, doc jsonval.Value, files []txtar.File) {
		s, problems := schema.Compile(doc, source(t, out, files))
		if problems != nil {
			t.Fatal(problems)
		}
		if _, err := libraryAlone(s.Document()); err != nil {
			t.Errorf("the document does not stand alone: %v", err)
		}
		fmt.Fprintln(out, s.Document())
	})
}

func TestShapes(t *testing.T) {
	golden(t, "shapes", func(t *testing.T, out io.Writer, doc jsonval.Value, _ []txtar.File) {
		seen := map[*schema.Shape]string{}
		var write func(string, *schema.Shape)
		write = func(path string, s *schema.Shape) {
			if s == nil {
				return
			}
			if first, again := seen[s]; again {
				fmt.Fprintf(out, "%s: as %s\n", path, first)
				return
			}
			fmt.Fprintf(out, "%s: %s, format %q, enum %v, description %q\n", path, s.Types, s.Format, s.Enum, s.Description)
			if s == schema.Anything {
				return
			}
			seen[s] = path
			write(path+"[]", s.Items)
			for _, field := range s.Fields {
				if !field.Required {
					field.Name += "?"
				}
				write(path+"."+field.Name, field.Shape)
			}
			write(path+".*", s.Others)
		}
		write("$", compile(t, doc.String()).Shape())
	})
}
