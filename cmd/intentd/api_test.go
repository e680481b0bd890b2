package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"strings"
	"testing"
)

// An app cannot import an internal package, so it could not name such a type either.
func TestNoExportedDeclarationNamesAnInternalType(t *testing.T) {
	sources, checked := token.NewFileSet(), 0
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == "internal" || entry.Name() == "testdata" || name == "e2e") {
			return cmp.Or(err, fs.SkipDir)
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(sources, "../../"+name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		internal := make(map[string]bool)
		for _, imported := range file.Imports {
			internal[path.Base(strings.Trim(imported.Path.Value, `"`))] = strings.Contains(imported.Path.Value, "/internal/")
		}
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				node.Body = nil
				return node.Recv == nil || ast.IsExported(strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"))
			case *ast.SelectorExpr:
				if checked++; internal[types.ExprString(node.X)] {
					t.Errorf("%s names %s", sources.Position(node.Pos()), types.ExprString(node))
				}
			}
			return true
		})
		return nil
	})
	if err != nil || checked < 100 {
		t.Errorf("%d names checked: %v", checked, err)
	}
}
