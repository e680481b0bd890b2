package celrules

import (
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
)

// fileFinder is the set of shapes in an input that are a file or can hold one.
type fileFinder map[*schema.Shape]bool

func newFileFinder(input *schema.Shape) fileFinder {
	parents := map[*schema.Shape][]*schema.Shape{}
	var pending []*schema.Shape
	var visit func(shape, parent *schema.Shape)
	visit = func(shape, parent *schema.Shape) {
		if shape == nil {
			return
		}
		if parents[shape] = append(parents[shape], parent); len(parents[shape]) > 1 {
			return
		}
		if shape.Format == schema.FormatFile {
			pending = append(pending, shape)
		}
		visit(shape.Items, shape)
		visit(shape.Others, shape)
		for _, field := range shape.Fields {
			visit(field.Shape, shape)
		}
	}
	visit(input, nil)

	finder := fileFinder{}
	for i := 0; i < len(pending); i++ {
		if shape := pending[i]; shape != nil && !finder[shape] {
			finder[shape] = true
			pending = append(pending, parents[shape]...)
		}
	}
	return finder
}

// takeFiles returns the input with a short placeholder for each file, and the files.
func (v *variables) takeFiles(input jsonval.Value) (jsonval.Value, []provider.File) {
	if len(v.files) == 0 {
		return input, nil
	}
	var files []provider.File
	input = v.files.take(input, v.input, "", &files)
	return input, files
}

func (f fileFinder) take(v jsonval.Value, shape *schema.Shape, pointer string, files *[]provider.File) jsonval.Value {
	switch {
	case !f[shape]:
	case v.Kind() == jsonval.String && shape.Format == schema.FormatFile:
		if mediaType, data, ok := schema.SplitDataURL(v.Text()); ok {
			name := "input"
			if pointer != "" {
				name = jsonval.Dotted(pointer)
			}
			*files = append(*files, provider.File{Name: name, MediaType: mediaType, Base64: data})
			return jsonval.NewString("[attached file " + strconv.Itoa(len(*files)) + ": " + name + ", " + mediaType + "]")
		}
	case v.Kind() == jsonval.Array:
		items := slices.Clone(v.Items())
		for i, item := range items {
			items[i] = f.take(item, shape.Items, jsonval.Join(pointer, strconv.Itoa(i)), files)
		}
		return jsonval.NewArray(items...)
	case v.Kind() == jsonval.Object:
		members := slices.Clone(v.Members())
		for i, member := range members {
			members[i].Value = f.take(member.Value, eval.MemberShape(shape, member.Name), jsonval.Join(pointer, member.Name), files)
		}
		return jsonval.NewObject(members...)
	}
	return v
}

// only reports whether a shape holds files and nothing else.
func (f fileFinder) only(shape *schema.Shape, seen map[*schema.Shape]bool) bool {
	if !f[shape] || seen[shape] || shape.Format == schema.FormatFile {
		return f[shape]
	}
	seen[shape] = true
	if shape.Is(schema.Array) {
		return f.only(shape.Items, seen)
	}
	return !slices.ContainsFunc(shape.Fields, func(field schema.Field) bool { return !f.only(field.Shape, seen) })
}
