package bulk

import (
	"context"
	"sync"

	"github.com/regionwise/regionwise/internal/flight"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

// Survey is one reading of many resources at about the same time. Its listings
// are never refreshed, so it serves plans and never writes.
type Survey struct {
	// Tags, if set, gives the tags of all resources of a type by ARN. It may lag.
	Tags func(ctx context.Context, s regional.Scope, resourceType string) (map[string]map[string]string, error)
	// Keep makes it hold the States of the resources that need no change.
	Keep bool

	listings Cache
	mu       sync.Mutex
	states   map[plan.Ref]plan.State
}

type surveyed struct {
	survey *Survey
	count  int
}

// With returns a context for reading one of count resources of the same kind
// and scope.
func (s *Survey) With(ctx context.Context, count int) context.Context {
	return context.WithValue(ctx, modeKey{}, surveyed{s, count})
}

// Unchanged records the State of a resource that was found as wanted, which is
// nil if that is absent.
func Unchanged(ctx context.Context, ref plan.Ref, state plan.State) {
	m, ok := ctx.Value(modeKey{}).(surveyed)
	if !ok || !m.survey.Keep {
		return
	}
	m.survey.mu.Lock()
	defer m.survey.mu.Unlock()
	if m.survey.states == nil {
		m.survey.states = map[plan.Ref]plan.State{}
	}
	m.survey.states[ref] = state
}

// Unchanged returns what the function of that name recorded.
func (s *Survey) Unchanged(ref plan.Ref) (plan.State, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state, ok := s.states[ref]
	return state, ok
}

// Cache holds values of any type for [Once].
type Cache = flight.Map[any, any]

// Once computes a cache's value for a comparable key once.
func Once[T any](ctx context.Context, c *Cache, key any, compute func() (T, error)) (T, error) {
	v, err := c.Get(ctx, key, func() (any, error) { return compute() })
	value, _ := v.(T)
	return value, err
}

// IndexedTags returns a resource's tags from the survey's index. It returns nil
// if there is no index, too few resources for it to pay, or no entry yet.
func IndexedTags(ctx context.Context, scope regional.Scope, resourceType, arn string) (map[string]string, error) {
	m, ok := ctx.Value(modeKey{}).(surveyed)
	if !ok || m.survey.Tags == nil || m.count < manyNames {
		return nil, nil
	}
	index, err := Once(ctx, &m.survey.listings, key{resourceType, scope}, func() (map[string]map[string]string, error) {
		return m.survey.Tags(ctx, scope, resourceType)
	})
	return index[arn], err
}
