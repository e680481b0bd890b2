package testrun

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/spec"
)

// encode writes a test as an item of `tests`, indented by two spaces, that expects what rerun found.
func encode(test *Case, rerun Result) ([]byte, error) {
	item := &yaml.Node{Kind: yaml.MappingNode}
	put(item, "name", text(test.Name.Value))
	put(item, "now", plain(test.Now.Format(time.RFC3339Nano)))
	if !test.InputValue.IsNull() {
		put(item, "input", node(test.InputValue))
	}
	if context := test.ContextValue; !context.IsNull() && !context.Equal(jsonval.NewObject()) {
		put(item, "context", node(context))
	}
	if test.Tables != nil {
		tables := put(item, "tables", node(test.Tables.Value))
		for pair := range slices.Chunk(tables.Content, 2) {
			for _, row := range pair[1].Content {
				row.Style = yaml.FlowStyle
			}
		}
	}
	if test.Judge {
		put(item, "judge", plain("true"))
	}
	replies := &yaml.Node{Kind: yaml.SequenceNode}
	for _, reply := range test.Replies {
		replies.Content = append(replies.Content, replyNode(reply))
	}
	if test.Steps != nil {
		put(item, "steps", node(test.Steps.Value))
	} else {
		put(item, "replies", replies)
	}

	expect := put(item, "expect", &yaml.Node{Kind: yaml.MappingNode})
	put(expect, "outcome", plain(string(rerun.Call.Outcome)))
	put(expect, "attempts", plain(strconv.Itoa(len(rerun.Call.Attempts))))
	put(expect, "failed", texts(rerun.FailedChecks)).Style = yaml.FlowStyle
	if rerun.Call.Outcome != spec.Failed {
		put(expect, "output", node(outputOf(rerun.Call)))
	}

	file := &yaml.Node{Kind: yaml.MappingNode}
	put(file, "tests", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}})
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(file)
	return bytes.TrimPrefix(out.Bytes(), []byte("tests:\n")), err
}

func replyNode(reply intentfile.Reply) *yaml.Node {
	entry := &yaml.Node{Kind: yaml.MappingNode}
	switch key := string(reply.Kind); reply.Kind {
	case intentfile.Answer:
		put(entry, key, node(reply.Answer.Value))
	case intentfile.Verdict:
		put(entry, key, texts(reply.Problems))
	default:
		put(entry, key, text(reply.Text))
	}
	if len(reply.Findings) > 0 {
		findings := put(entry, "findings", &yaml.Node{Kind: yaml.MappingNode})
		for _, standIn := range reply.Findings {
			put(findings, standIn.Validator.Value, texts(standIn.Messages))
		}
	}
	return entry
}

func put(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	mapping.Content = append(mapping.Content, line(key), value)
	return value
}

func node(value jsonval.Value) *yaml.Node {
	switch value.Kind() {
	case jsonval.String:
		return text(value.Text())
	case jsonval.Array:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value.Items() {
			list.Content = append(list.Content, node(item))
		}
		return list
	case jsonval.Object:
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		for _, member := range value.Members() {
			put(mapping, member.Name, node(member.Value))
		}
		return mapping
	default:
		return plain(value.String())
	}
}

func texts(values []string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		list.Content = append(list.Content, text(value))
	}
	return list
}

func plain(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// text writes lines as a block where a block keeps every character.
func text(value string) *yaml.Node {
	value = strings.ToValidUTF8(value, "\uFFFD")
	odd := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	trimmed := strings.TrimSpace(value)
	if strings.Contains(value, "\n") && !strings.ContainsFunc(value, odd) && trimmed != "" && trimmed == strings.TrimSuffix(value, "\n") {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value, Style: yaml.LiteralStyle}
	}
	return line(value)
}

var harmless = lazy.Regexp(`^\pL([\pL\d_ .'-]*[\pL\d.])?$`)

// line quotes whatever some reader of YAML could take for anything but text.
func line(value string) *yaml.Node {
	keywords := []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
	if harmless().MatchString(value) && !slices.Contains(keywords, strings.ToLower(value)) {
		return plain(value)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value, Style: yaml.DoubleQuotedStyle}
}
