package stack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regionwise/regionwise/internal/engine"
	"github.com/regionwise/regionwise/internal/text"
	"github.com/regionwise/regionwise/plan"
)

type node struct {
	resource plan.Resource
	ref      plan.Ref
	needs    []plan.Ref // the resource's, and those given to Add
	traits   engine.Traits
	pruned   bool
	spared   bool // by a prune, since something that stays depends on it
	waits    []*node

	plan *plan.Plan // nil if err is not
	err  error
}

func (n *node) deletes() bool { return n.plan != nil && n.plan.Action == plan.Delete }

// unsure reports whether the node is to be pruned only if it turns out to be ours.
func (n *node) unsure() bool { return n.traits.Unsure && n.plan != nil && n.plan.Busy != "" }

// shown returns the plan as a reviewer should see it.
func (n *node) shown() *plan.Plan {
	if !n.unsure() {
		return n.plan
	}
	return &plan.Plan{Ref: n.ref, Action: plan.None, Busy: n.plan.Busy, Warnings: []string{
		"is not in the stack, and is too busy to show its owner; an apply waits, and prunes it if it is the stack's",
	}}
}

type graph struct {
	nodes []*node
	byRef map[plan.Ref]*node
}

func (g *graph) add(r plan.Resource, after []plan.Ref) *node {
	n := &node{resource: r, ref: r.Ref(), traits: engine.TraitsOf(r), needs: slices.Concat(r.Needs(), after)}
	g.nodes, g.byRef[n.ref] = append(g.nodes, n), n
	return n
}

// find returns the nodes of those refs that are in the stack.
func (g *graph) find(refs []plan.Ref) []*node {
	var found []*node
	for _, r := range refs {
		if n := g.byRef[r]; n != nil && !slices.Contains(found, n) {
			found = append(found, n)
		}
	}
	return found
}

// order sets what each node waits for, now that the plans are known. What stays
// waits for its needs; what goes waits for whatever uses it in AWS.
func (g *graph) order() {
	for _, n := range g.nodes {
		n.waits = nil
	}
	for _, n := range g.nodes {
		var uses []plan.Ref
		if n.plan != nil {
			uses = n.plan.Uses
		}
		for _, other := range g.find(slices.Concat(n.needs, uses)) {
			needed, used := slices.Contains(n.needs, other.ref), slices.Contains(uses, other.ref)
			switch {
			case other == n:
			case other.deletes() && (used || n.deletes() || n.plan == nil):
				other.waits = append(other.waits, n)
			case !other.deletes() && !n.deletes() && needed:
				n.waits = append(n.waits, other)
			}
		}
	}
}

// cycles returns an error for each cycle of waits.
func (g *graph) cycles() []error {
	var found []error
	var path []*node
	done, open := make(map[*node]bool, len(g.nodes)), map[*node]int{}
	var visit func(*node)
	visit = func(n *node) {
		if i, ok := open[n]; ok {
			var names []string
			for _, p := range append(slices.Clone(path[i:]), n) {
				names = append(names, p.ref.String())
			}
			found = append(found, fmt.Errorf("stack: dependency cycle: %s", strings.Join(names, " -> ")))
			return
		}
		if done[n] {
			return
		}
		open[n], path = len(path), append(path, n)
		for _, w := range n.waits {
			visit(w)
		}
		delete(open, n)
		done[n], path = true, path[:len(path)-1]
	}
	for _, n := range g.nodes {
		visit(n)
	}
	return found
}

// Mermaid returns the dependency graph as a Mermaid flowchart, with a box for
// each account and region and an arrow from each resource to what it needs. It
// works offline, and on an invalid stack too.
func (s *Stack) Mermaid() string {
	g, _ := s.graph()
	nodes := slices.SortedFunc(slices.Values(g.nodes), func(a, b *node) int { return a.ref.Compare(b.ref) })
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	ids := make(map[*node]int, len(nodes))
	for i, n := range nodes {
		if ids[n] = i; i == 0 || nodes[i-1].ref.Scope != n.ref.Scope {
			fmt.Fprintf(&b, "  subgraph s%d[\"%s\"]\n", i, text.Mermaid(n.ref.Scope.String()))
		}
		fmt.Fprintf(&b, "    n%d[\"%s\"]\n", i, text.Mermaid(string(n.ref.Kind)+" "+n.ref.Name))
		if i == len(nodes)-1 || nodes[i+1].ref.Scope != n.ref.Scope {
			b.WriteString("  end\n")
		}
	}
	for i, n := range nodes {
		for _, w := range n.waits {
			fmt.Fprintf(&b, "  n%d --> n%d\n", i, ids[w])
		}
	}
	return b.String()
}
