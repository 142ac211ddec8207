// Package bulk turns many point reads into few listings.
//
// Kinds read through a [Source] and need not know how. The context decides: in
// a [Survey], a stack's plan, one listing serves everybody; in a wait, those
// who look at about the same time share one; otherwise it is a point read.
package bulk

import (
	"context"

	"github.com/regionwise/regionwise/regional"
)

// manyNames is the number of names from which a single caller, or a plan, tries
// a listing.
const manyNames = 8

// Source reads the items of type T through an API of type A.
type Source[A, T any] struct {
	// One returns nil if the item does not exist.
	One func(ctx context.Context, api A, name string) (*T, error)
	// Pages starts a listing.
	Pages func(api A) Pager[T]
	Name  func(*T) string
	// Alike, if set, lets an item of a listing stand for the next, to save memory.
	Alike func(a, b *T) bool
}

// Pager is one of the SDK's paginators, reduced to its items.
type Pager[T any] struct {
	more func() bool
	next func(context.Context) ([]T, error)
}

// Paginator is what the SDK's paginators have in common.
type Paginator[Out, Opt any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Opt)) (Out, error)
}

// Paged returns a Pager of the items that it takes from each page.
func Paged[Out, Opt, T any](p Paginator[Out, Opt], items func(Out) []T) Pager[T] {
	return Pager[T]{p.HasMorePages, func(ctx context.Context) ([]T, error) {
		out, err := p.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		return items(out), nil
	}}
}

// All returns the items of every page.
func (p Pager[T]) All(ctx context.Context) ([]T, error) {
	var all []T
	for p.more() {
		items, err := p.next(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

type key struct {
	source any // a *Source
	scope  regional.Scope
}

// listing is the items of a scope, or the first of them.
type listing[T any] struct {
	items map[string]*T
	pages int
	whole bool
}

// list reads at most budget pages, so that a crowded region costs little more
// than the point reads that then follow.
func (s *Source[A, T]) list(ctx context.Context, api A, budget int) (*listing[T], error) {
	l := &listing[T]{items: map[string]*T{}}
	pager, named := s.Pages(api), true
	for ; l.pages < budget && pager.more(); l.pages++ {
		items, err := pager.next(ctx)
		if err != nil {
			return nil, err
		}
		var kept *T
		for i := range items {
			if kept == nil || s.Alike == nil || !s.Alike(kept, &items[i]) {
				kept = new(items[i])
			}
			name := s.Name(&items[i])
			l.items[name], named = kept, named && name != ""
		}
	}
	l.whole = named && !pager.more()
	return l, nil
}

// Get returns the named item, or nil if it does not exist. The item may be
// shared, and must not be changed.
func (s *Source[A, T]) Get(ctx context.Context, api A, scope regional.Scope, name string) (*T, error) {
	items, err := s.GetAll(ctx, api, scope, []string{name})
	if err != nil {
		return nil, err
	}
	return items[0], nil
}

// GetAll is Get for several names.
func (s *Source[A, T]) GetAll(ctx context.Context, api A, scope regional.Scope, names []string) ([]*T, error) {
	var l *listing[T]
	var err error
	trustAbsence := false
	switch m := ctx.Value(modeKey{}).(type) {
	case surveyed:
		if m.count >= manyNames {
			l, err = Once(ctx, &m.survey.listings, key{s, scope}, func() (*listing[T], error) {
				l, err := s.list(ctx, api, m.count/2)
				return listed(ctx, l, err)
			})
			trustAbsence = l != nil && l.whole
		}
	case *Watch:
		l, err = share(ctx, m, key{s, scope}, len(names), func(budget int) (*listing[T], error) { return s.list(ctx, api, budget) })
	}
	if err != nil {
		return nil, err
	}
	items := make([]*T, len(names))
	for i, name := range names {
		if l != nil {
			items[i] = l.items[name]
		}
		if items[i] == nil && !trustAbsence {
			if items[i], err = Point(ctx, scope, func() (*T, error) { return s.One(ctx, api, name) }); err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}

// listed turns a failed listing into an empty partial one. Point reads then
// find out whether it matters: a role may be allowed those and not the listing.
func listed[T any](ctx context.Context, l *listing[T], err error) (*listing[T], error) {
	if err != nil && ctx.Err() == nil {
		return &listing[T]{}, nil
	}
	return l, err
}

type modeKey struct{}

// Direct returns a context in which every read is a point read.
func Direct(ctx context.Context) context.Context {
	return context.WithValue(ctx, modeKey{}, nil)
}
