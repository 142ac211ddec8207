package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Format is the version of the JSON of a [Set]. Every later release reads it. A
// release refuses what it does not know, rather than approve what it cannot see.
const Format = 1

const maxSetBytes = 128 << 20

// Set is the plans of one owner: the JSON that a reviewer approves.
type Set struct {
	Format int     `json:"format"`
	Owner  string  `json:"owner"`
	Plans  []*Plan `json:"plans"`
	// Unplanned is what could not be planned. Approving a Set approves no write
	// to these.
	Unplanned []Failure `json:"unplanned,omitempty"`
}

// Failure is a resource that could not be planned, or a scope that could not be
// listed for pruning.
type Failure struct {
	Ref   Ref    `json:"ref"`
	Error string `json:"error"`
}

// NewSet returns a Set of the current format.
func NewSet(owner string, plans ...*Plan) *Set {
	return &Set{Format: Format, Owner: owner, Plans: plans}
}

// Find returns the plan of a resource, or nil.
func (s *Set) Find(r Ref) *Plan {
	s = cmp.Or(s, &Set{})
	for _, p := range s.Plans {
		if p != nil && p.Ref == r {
			return p
		}
	}
	return nil
}

// Empty reports whether everything was planned, and there is nothing to do.
func (s *Set) Empty() bool {
	return s != nil && len(s.Unplanned) == 0 && !slices.ContainsFunc(s.Plans, func(p *Plan) bool { return !p.Empty() })
}

// ReadSet reads the JSON of a Set, in UTF-8 or, after a byte-order mark, UTF-16.
// It refuses null, an unknown format or field, two plans for one resource, and
// more than 128 MiB.
func ReadSet(r io.Reader) (*Set, error) {
	s, err := readSet(r)
	if err != nil {
		return nil, fmt.Errorf("reading a plan: %w", err)
	}
	return s, nil
}

func readSet(r io.Reader) (*Set, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSetBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSetBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxSetBytes>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	var head struct{ Format int }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, err
	}
	switch head.Format {
	case Format:
	case 0:
		return nil, errors.New("format: is missing, so this is not a saved plan")
	default:
		return nil, fmt.Errorf("format: is %d; this release reads %d", head.Format, Format)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	var s Set
	if err := dec.Decode(&s); err != nil {
		return nil, err
	}
	seen := make(map[Ref]bool, len(s.Plans))
	for i, p := range s.Plans {
		switch {
		case p == nil:
			return nil, fmt.Errorf("plans[%d]: is null", i)
		case seen[p.Ref]:
			return nil, fmt.Errorf("plans[%d]: is a second plan for %s", i, p.Ref)
		case !slices.Contains([]Action{None, Create, Update, Replace, Delete}, p.Action):
			return nil, fmt.Errorf("plans[%d].action: %q is not an action", i, p.Action)
		}
		seen[p.Ref] = true
	}
	return &s, nil
}

// Policy is an IAM policy document. Marshal it as JSON.
type Policy struct {
	Version   string
	Statement []Statement
}

// Statement is one grant of a Policy.
type Statement struct {
	Effect   string
	Action   []string
	Resource []string
}

// Policy returns the least IAM policy that applies the plan: its reads, and the
// writes of its steps on its own resources. It does not cover assuming roles,
// nor what AWS does on the caller's behalf with keys, log groups and topics.
func (p *Plan) Policy() Policy { return NewSet("", p).Policy(cmp.Or(p, &Plan{}).Ref.Scope.Account) }

// Policy returns the least IAM policy that applies the plans of one account;
// see [Plan.Policy].
func (s *Set) Policy(account string) Policy {
	s = cmp.Or(s, &Set{})
	var reads []string
	resources := map[string][]string{} // by their actions
	for _, p := range s.Plans {
		if p == nil || p.Ref.Scope.Account != account {
			continue
		}
		reads = append(reads, p.Reads...)
		var writes []string
		for _, step := range p.Steps {
			writes = append(writes, step.Calls...)
		}
		if key := strings.Join(sortedSet(writes), " "); key != "" {
			if resources[key] = append(resources[key], p.ARNs...); len(p.ARNs) == 0 {
				resources[key] = append(resources[key], "*")
			}
		}
	}
	policy := Policy{Version: "2012-10-17", Statement: []Statement{}}
	if len(reads) > 0 {
		policy.Statement = append(policy.Statement, Statement{Effect: "Allow", Action: sortedSet(reads), Resource: []string{"*"}})
	}
	for _, key := range slices.Sorted(maps.Keys(resources)) {
		policy.Statement = append(policy.Statement, Statement{Effect: "Allow", Action: strings.Fields(key), Resource: sortedSet(resources[key])})
	}
	return policy
}

func sortedSet(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}
