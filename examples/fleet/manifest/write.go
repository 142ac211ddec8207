package manifest

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

// KindSpec is the Spec of any kind.
type KindSpec interface {
	Ref() plan.Ref
	Validate() error
}

// WriteYAML writes a manifest of specs, each in the scope that it names.
func WriteYAML(w io.Writer, owner string, specs []KindSpec) error {
	root, err := tree(owner, specs)
	if err != nil {
		return err
	}
	style(root)
	e := yaml.NewEncoder(w)
	e.SetIndent(2)
	if err := e.Encode(root); err != nil {
		return err
	}
	return e.Close()
}

// WriteJSON is [WriteYAML] for JSON.
func WriteJSON(w io.Writer, owner string, specs []KindSpec) error {
	root, err := tree(owner, specs)
	if err != nil {
		return err
	}
	var doc map[string]any
	if err := root.Decode(&doc); err != nil {
		return err
	}
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(doc)
}

// tree goes by way of JSON, which is where the Specs have their names and keep
// an empty list apart from an unset one.
func tree(owner string, specs []KindSpec) (*yaml.Node, error) {
	type entry struct {
		Kind plan.Kind        `json:"kind"`
		Spec KindSpec         `json:"spec"`
		In   []regional.Scope `json:"in,omitzero"`
	}
	entries := make([]entry, len(specs))
	for i, spec := range specs {
		ref := spec.Ref()
		if entries[i] = (entry{Kind: ref.Kind, Spec: spec}); ref.Scope.Region != "" {
			entries[i].In = []regional.Scope{ref.Scope}
		}
	}
	text, err := json.Marshal(struct {
		Owner     string  `json:"owner"`
		Resources []entry `json:"resources"`
	}{owner, entries})
	if err != nil {
		return nil, err
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	for _, r := range child(root, "resources").Content {
		spec := child(r, "spec")
		if i := slices.Index(spec.Content, child(spec, "scope")); i > 0 {
			spec.Content = slices.Delete(spec.Content, i-1, i+1)
		}
	}
	return root, nil
}

var word = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)

// style quotes the text that some YAML reader would take for something else,
// and puts lists of scalars on one line.
func style(n *yaml.Node) {
	for _, child := range n.Content {
		style(child)
	}
	_, boolean := truth[strings.ToLower(n.Value)]
	if n.Tag == "!!str" && (boolean || !word.MatchString(n.Value)) {
		n.Style = yaml.DoubleQuotedStyle
	} else if n.Kind == yaml.SequenceNode && !slices.ContainsFunc(n.Content, isMapping) {
		n.Style = yaml.FlowStyle
	}
}
