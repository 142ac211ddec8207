package stack

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/regionwise/regionwise/internal/flight"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/waiter"
)

// slots bounds the resources at work, in all and per scope.
type slots struct {
	all      flight.Slots
	perScope int

	mu     sync.Mutex
	scopes map[regional.Scope]flight.Slots
}

func newSlots(s *Stack) *slots {
	return &slots{all: make(flight.Slots, cmp.Or(s.Concurrency, 128)), perScope: cmp.Or(s.PerScope, 16), scopes: map[regional.Scope]flight.Slots{}}
}

// slot is one resource's claim on the slots.
type slot struct {
	all, scope flight.Slots
	held       atomic.Bool
}

func (s *slots) slot(scope regional.Scope) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scopes[scope] == nil {
		s.scopes[scope] = make(flight.Slots, s.perScope)
	}
	return &slot{all: s.all, scope: s.scopes[scope]}
}

func (s *slot) take(ctx context.Context) error {
	if err := s.scope.Take(ctx); err != nil {
		return err
	}
	if err := s.all.Take(ctx); err != nil {
		s.scope.Free()
		return err
	}
	s.held.Store(true)
	return nil
}

// free reports whether the slot was held.
func (s *slot) free() bool {
	held := s.held.Swap(false)
	if held {
		s.all.Free()
		s.scope.Free()
	}
	return held
}

// idle gives the slot up while wait runs. If the context ends it is not taken
// again, and whatever comes next fails on the context.
func (s *slot) idle(ctx context.Context, wait func()) {
	held := s.free()
	wait()
	if held {
		_ = s.take(ctx)
	}
}

// yielding returns options whose Waiter and Locker give up the slot. That works
// for callers' own kinds too.
func (s *slot) yielding(o plan.Options) plan.Options {
	inner := o.Waiter
	if inner == nil {
		inner = waiter.Backoff{}
	}
	o.Waiter = waiter.Func(func(ctx context.Context, t waiter.Target, check waiter.Check) (err error) {
		s.idle(ctx, func() { err = inner.Wait(ctx, t, check) })
		return err
	})
	if o.Locker != nil {
		o.Locker = yieldingLocker{o.Locker, s}
	}
	return o
}

type yieldingLocker struct {
	plan.Locker
	slot *slot
}

func (l yieldingLocker) Lock(ctx context.Context, r plan.Ref) (held context.Context, unlock func(), err error) {
	l.slot.idle(ctx, func() { held, unlock, err = l.Locker.Lock(ctx, r) })
	return held, unlock, err
}
