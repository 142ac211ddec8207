package manifest

import (
	"fmt"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

func isNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func isMapping(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// pairs yields the keys and values of a mapping, and nothing for another node.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; isMapping(n) && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// resolver replaces aliases by what they stand for and carries out "<<" merges,
// in place. It visits each node once, so it knows the size of a tree that would
// be too large to write out.
type resolver struct {
	sizes map[*yaml.Node]int // of anchored nodes; 0 while one is being resolved
}

var knownTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge", "!!timestamp"}

// resolve returns the fewest bytes that n would take without aliases.
func (r resolver) resolve(n *yaml.Node) (size int, err error) {
	if n.Style&yaml.TaggedStyle != 0 && !slices.Contains(knownTags, n.Tag) {
		return 0, &Error{n.Line, `YAML tags are not supported; quote a value that starts with "!"`}
	}
	if n.Anchor != "" {
		r.sizes[n] = 0
		defer func() { r.sizes[n] = size }()
	}
	size = 1 + len(n.Value)
	for i, child := range n.Content {
		var part int
		if child.Kind != yaml.AliasNode {
			if part, err = r.resolve(child); err != nil {
				return 0, err
			}
		} else if n.Content[i], part = child.Alias, r.sizes[child.Alias]; part == 0 {
			return 0, &Error{child.Line, fmt.Sprintf("the alias *%s is inside what it stands for", child.Value)}
		}
		if size += part; size > MaxSize {
			return 0, &Error{child.Line, fmt.Sprintf("aliases expand the manifest past %d MiB", MaxSize>>20)}
		}
	}
	if isMapping(n) {
		err = merge(n)
	}
	return size, err
}

// merge refuses a repeated key, and puts what "<<" brings in its place. A
// mapping's own keys win, and then those of the earlier source.
func merge(n *yaml.Node) error {
	var sources []*yaml.Node
	lines, mergeAt := map[string]int{}, -1
	for key, value := range pairs(n) {
		if key.Kind != yaml.ScalarNode {
			return &Error{key.Line, "a key must be text; quote a value that starts with {{"}
		}
		if first, repeated := lines[key.Value]; repeated {
			return &Error{key.Line, fmt.Sprintf("the key %q is repeated; it was given on line %d", key.Value, first)}
		}
		if key.Tag == "!!merge" {
			if mergeAt, sources = 2*len(lines), []*yaml.Node{value}; value.Kind == yaml.SequenceNode {
				sources = value.Content
			}
			if slices.ContainsFunc(sources, func(s *yaml.Node) bool { return !isMapping(s) }) {
				return &Error{key.Line, `"<<" takes a mapping or a list of mappings`}
			}
		}
		lines[key.Value] = key.Line
	}
	if mergeAt >= 0 {
		n.Content = slices.Delete(n.Content, mergeAt, mergeAt+2)
	}
	for _, source := range sources {
		for key, value := range pairs(source) {
			if _, have := lines[key.Value]; !have {
				lines[key.Value], n.Content = key.Line, append(n.Content, key, value)
			}
		}
	}
	return nil
}

// overlay returns top laid over base, and changes neither. Mappings are merged
// by key; anything else is replaced.
func overlay(base, top *yaml.Node) *yaml.Node {
	if !isMapping(base) || !isMapping(top) {
		return top
	}
	out := &yaml.Node{Kind: yaml.MappingNode, Line: top.Line, Content: slices.Clone(base.Content)}
	at := make(map[string]int, len(base.Content)/2)
	for key := range pairs(base) {
		at[key.Value] = 2 * len(at)
	}
	for key, value := range pairs(top) {
		if i, ok := at[key.Value]; ok {
			out.Content[i], out.Content[i+1] = key, overlay(out.Content[i+1], value)
		} else {
			out.Content = append(out.Content, key, value)
		}
	}
	return out
}

// sizeOf is the size of a resolved tree, by the resolver's measure.
func sizeOf(n *yaml.Node) int {
	if n == nil {
		return 0
	}
	size := 1 + len(n.Value)
	for _, child := range n.Content {
		size += sizeOf(child)
	}
	return size
}
