package schema

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// file is a schema file, indexed for references into it.
type file struct {
	name      string // as in Problem.File
	path      string
	places    map[string]*place // its schemas, by pointer
	resources map[string][]*resource
}

// resource is a file's root or a schema with an $id: what "#" means inside it.
type resource struct {
	root    *place
	address *url.URL
	draft   draft
	anchors map[string][]*place
	dynamic []string // those of the anchors that are dynamic
}

// place is a schema as its author wrote it.
type place struct {
	file     *file
	pointer  string
	value    jsonval.Value
	resource *resource
}

// recursiveAnchor is the dynamic anchor that stands for draft 2019-09's $recursiveAnchor.
const recursiveAnchor = "$recursive"

func indexFile(name, path string, doc jsonval.Value) *place {
	f := &file{name: name, path: path, places: map[string]*place{}, resources: map[string][]*resource{}}
	outside := &resource{address: &url.URL{Scheme: "intentd", Path: "/\x00"}, draft: draft2020}
	return f.index(doc, "", outside)
}

func (f *file) index(schema jsonval.Value, pointer string, within *resource) *place {
	if known := f.places[pointer]; known != nil {
		return known
	}
	p := &place{file: f, pointer: pointer, value: schema, resource: within}
	f.places[pointer] = p

	declared := within.draft.of(schema)
	id := declared.id(schema)
	if pointer == "" || namesDocument(id) {
		p.resource = &resource{root: p, address: join(within.address, id), draft: declared}
		address := p.resource.address.String()
		f.resources[address] = append(f.resources[address], p.resource)
	}
	r := p.resource
	if r.draft < draft2019 {
		r.anchor(id.Fragment, p, false)
	} else {
		r.anchor(schema.Get("$anchor").Text(), p, false)
	}
	if r.draft == draft2020 {
		r.anchor(schema.Get("$dynamicAnchor").Text(), p, true)
	}
	if r.draft == draft2019 && r.root == p && schema.Get("$recursiveAnchor").Bool() {
		r.anchor(recursiveAnchor, p, true)
	}
	r.draft.eachSubschema(schema, pointer, func(sub jsonval.Value, at string) { f.index(sub, at, r) })
	return p
}

// id returns the identifier of a schema, which is empty if it has none that a reference could spell.
func (d draft) id(schema jsonval.Value) url.URL {
	id := schema.Get("$id")
	if d == draft4 {
		id = schema.Get("id")
	}
	if id.Kind() != jsonval.String || d.onlyRefCounts(schema) {
		return url.URL{}
	}
	parsed, err := url.Parse(id.Text())
	if err != nil {
		return url.URL{}
	}
	return *parsed
}

// onlyRefCounts reports whether schema is a $ref in a draft that ignores whatever is beside one.
func (d draft) onlyRefCounts(schema jsonval.Value) bool {
	return d < draft2019 && !schema.Get("$ref").IsNull()
}

func namesDocument(ref url.URL) bool {
	return ref.Scheme != "" || ref.Host != "" || ref.Path != "" || ref.RawQuery != ""
}

// join returns the address of the document that ref points into.
func join(base *url.URL, ref url.URL) *url.URL {
	if !namesDocument(ref) {
		return base
	}
	ref.Fragment, ref.RawFragment = "", ""
	return base.ResolveReference(&ref)
}

func (r *resource) anchor(name string, p *place, dynamic bool) {
	if name == "" {
		return
	}
	if r.anchors == nil {
		r.anchors = map[string][]*place{}
	}
	r.anchors[name] = append(r.anchors[name], p)
	if dynamic {
		r.dynamic = append(r.dynamic, name)
	}
}

// find returns the schemas that a fragment names in r.
func (r *resource) find(fragment string) []*place {
	if fragment != "" && fragment[0] != '/' {
		return r.anchors[fragment]
	}
	f, pointer := r.root.file, r.root.pointer+fragment
	if p := f.places[pointer]; p != nil {
		return []*place{p}
	}
	// A pointer may also lead below a key that is no keyword, as OpenAPI's components.
	if value, found := r.root.value.At(fragment); found {
		return []*place{f.index(value, pointer, r)}
	}
	return nil
}

// resolve follows the reference written at pointer, inside from. It returns
// the target and the fragment that named it, or nil after reporting why not.
func (b *bundler) resolve(from *place, pointer, text string) (*place, string) {
	document, fragment, _ := strings.Cut(text, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	ref, err := url.Parse(document)
	if err != nil {
		b.report(pointer, fmt.Sprintf("`%s` is not a reference", text), refHelp)
		return nil, ""
	}
	resources := from.file.resources[join(from.resource.address, *ref).String()]
	if resources == nil {
		root := b.load(from.file, pointer, ref)
		if root == nil {
			return nil, ""
		}
		resources = []*resource{root.resource}
	}

	// Real schemas repeat ids. That is harmless until a reference has two meanings.
	var target *place
	for _, r := range resources {
		for _, p := range r.find(fragment) {
			if target == nil {
				target = p
			} else if !p.value.Equal(target.value) {
				b.report(pointer, fmt.Sprintf("`%s` could mean the schema at `#%s` or the one at `#%s`", text, target.pointer, p.pointer),
					"give each of them an id or anchor of its own")
				return nil, ""
			}
		}
	}
	if target == nil {
		help := refHelp
		if b.mayCompare(len(resources[0].root.file.places)) {
			help = resources[0].suggest(document, fragment)
		}
		b.report(pointer, fmt.Sprintf("`%s` points to nothing", text), help)
	}
	return target, fragment
}

const refHelp = "write `#/$defs/NAME` for a definition in this schema, or the path of a file from this one, such as `address.schema.yaml`"

func (r *resource) suggest(document, fragment string) string {
	var refs, names []string
	for _, container := range []string{"$defs", "definitions"} {
		for _, definition := range r.root.value.Get(container).Members() {
			refs = append(refs, document+"#"+jsonval.Join("/"+container, definition.Name))
			names = append(names, definition.Name)
		}
	}
	if len(names) == 0 {
		return refHelp
	}
	closest := diag.Closest(path.Base(fragment), names)
	for i, name := range names {
		if name == closest {
			return fmt.Sprintf("did you mean `%s`?", refs[i])
		}
	}
	return diag.Suggest("", "definitions", refs)
}

// load returns the root of another file. Nothing else is ever fetched.
func (b *bundler) load(from *file, pointer string, ref *url.URL) *place {
	const copyIt = "copy the schema into the intents directory, and refer to it by its path from this file"
	name := path.Join(path.Dir(from.path), ref.Path)
	switch {
	case ref.Scheme != "" || ref.Host != "":
		b.report(pointer, fmt.Sprintf("`%s` is an address, and `$ref` reaches only files in the intents directory", ref), copyIt)
	case path.IsAbs(ref.Path):
		b.report(pointer, fmt.Sprintf("`%s` is an absolute path, and `$ref` reaches only files in the intents directory", ref.Path), copyIt)
	case strings.Contains(name, `\`):
		b.report(pointer, fmt.Sprintf("`%s` has a backslash", ref.Path), "separate folders with `/` on every system")
	case name == ".." || strings.HasPrefix(name, "../"):
		b.report(pointer, fmt.Sprintf("`%s` is outside the intents directory", ref.Path), copyIt)
	case b.source.Load == nil:
		b.report(pointer, fmt.Sprintf("`%s` is another file, and this schema can refer to none", ref.Path), "put the schema under `$defs` and write `#/$defs/NAME`")
	case b.files[name] == nil:
		doc, err := b.source.Load(name)
		if err != nil {
			b.add(Problem{Pointer: pointer, Message: fmt.Sprintf("cannot use `%s`: %v", ref.Path, err), Help: refHelp, Cause: err})
			return nil
		}
		b.files[name] = indexFile(name, name, doc)
		fallthrough
	default:
		return b.files[name]
	}
	return nil
}
