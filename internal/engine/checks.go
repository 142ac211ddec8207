package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/regionwise/regionwise/internal/bulk"
	"github.com/regionwise/regionwise/internal/retried"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/validate"
)

// Checks collects what a kind finds when it asks AWS about a plan.
type Checks struct {
	Plan   *plan.Plan
	Issues validate.List

	applying bool
	facts    *bulk.Cache
	err      error
}

// Asked notes that a check called an IAM action, and reports whether it got an
// answer. A denial is a warning; any other error fails the plan.
func (c *Checks) Asked(action, what string, err error) bool {
	c.Plan.Reads = Union(c.Plan.Reads, []string{action})
	if retried.Denied(err) {
		c.Warn("could not check %s: %s was denied", what, action)
	} else if err != nil && c.err == nil {
		c.err = fmt.Errorf("checking %s: %w", what, err)
	}
	return err == nil
}

// Warn adds a warning to the plan.
func (c *Checks) Warn(format string, args ...any) {
	c.Plan.Warnings = Union(c.Plan.Warnings, []string{fmt.Sprintf(format, args...)})
}

// Changes reports whether a step of the plan changes the field.
func (c *Checks) Changes(path validate.Path) bool {
	return slices.ContainsFunc(c.Plan.Steps, func(s plan.Step) bool { return Changes(s.Changes).Has(path) })
}

// Unmet reports a fault in something that the spec needs. A plan only warns,
// since a stack may be about to mend it.
func (c *Checks) Unmet(at validate.Path, problem string) {
	if c.applying {
		c.Issues.Add(at, validate.Invalid, "%s", problem)
	} else {
		c.Warn("%s", problem)
	}
}

// Fact returns something that AWS seldom changes, such as its engine versions,
// asking for it at most once an hour. key is comparable.
func Fact[T any](ctx context.Context, c *Checks, key any, ask func() (T, error)) (T, error) {
	type dated struct {
		value T
		at    time.Time
	}
	for {
		d, err := bulk.Once(ctx, c.facts, key, func() (dated, error) {
			v, err := ask()
			return dated{v, time.Now()}, err
		})
		if err != nil || time.Since(d.at) < time.Hour {
			return d.value, err
		}
		c.facts.Forget(key)
	}
}

func (c *Client[S, T, A]) check(ctx context.Context, api A, g goal[S], have T, p *plan.Plan, applying bool) error {
	checks := &Checks{Plan: p, applying: applying, facts: &c.facts}
	switch {
	case p.Empty():
	case g.absent && c.kind.CheckDelete != nil:
		c.kind.CheckDelete(ctx, api, checks, have)
	case !g.absent && c.kind.Check != nil:
		c.kind.Check(ctx, api, checks, g.spec, have)
	}
	if checks.err != nil {
		return checks.err
	}
	if len(checks.Issues) > 0 {
		return fmt.Errorf("%w: %w", plan.ErrRefused, checks.Issues.Err())
	}
	return nil
}

// Missing is the problem of a needed resource that does not exist. A stack that
// holds the resource drops this warning.
func Missing(r plan.Ref) string { return fmt.Sprintf("%s %q does not exist yet", r.Kind, r.Name) }
