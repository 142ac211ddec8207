package bulk

import (
	"context"
	"sync"
	"time"

	"github.com/regionwise/regionwise/internal/flight"
	"github.com/regionwise/regionwise/regional"
)

const (
	longestGather = 2 * time.Second
	firstGather   = 200 * time.Millisecond // for a look that has no pace yet
	followGather  = 20 * time.Millisecond  // for the later reads of one look, which start together
	pointReads    = 16                     // at once per scope, for those who wait
)

// Hub lets the waits of one client share listings. The zero value is ready.
//
// The first to look opens a round, and lets others join it for a third of its own
// polling interval, so the Waiter sets the pace. Then it lists, if that is
// cheaper than a point read each. A listing thus begins after every look that
// it serves, and so after their writes. Whatever it lacks gets a point read.
type Hub struct {
	mu     sync.Mutex
	scopes map[regional.Scope]*crowd
	open   map[key]*round
	last   map[key]listingCost
}

type listingCost struct {
	pages int // the least that a whole listing is known to take
	began time.Time
	took  time.Duration
	done  <-chan struct{}
}

type crowd struct {
	watches int
	gather  time.Duration
	slots   flight.Slots
}

type round struct {
	names, lookers int
	full, done     chan struct{}
	listing        any // a *listing, or nil
}

// Watch is one resource's reads during an apply. It is not for concurrent use.
type Watch struct {
	hub    *Hub
	scope  regional.Scope
	waits  bool
	looked time.Time
	gather time.Duration
	// Listed reports whether a shared listing served the last look.
	Listed bool
}

// Watch returns a Watch of a resource in a scope.
func (h *Hub) Watch(scope regional.Scope) *Watch { return &Watch{hub: h, scope: scope} }

// crowd needs the lock held.
func (h *Hub) crowd(scope regional.Scope) *crowd {
	if h.scopes == nil {
		h.scopes, h.open, h.last = map[regional.Scope]*crowd{}, map[key]*round{}, map[key]listingCost{}
	}
	if h.scopes[scope] == nil {
		h.scopes[scope] = &crowd{gather: firstGather, slots: make(flight.Slots, pointReads)}
	}
	return h.scopes[scope]
}

// Wait counts the resource among those that wait, until the returned function
// is called. Outside a wait, looks share nothing.
func (w *Watch) Wait() (end func()) {
	add := func(n int) {
		w.hub.mu.Lock()
		defer w.hub.mu.Unlock()
		w.hub.crowd(w.scope).watches += n
		w.waits, w.looked = n > 0, time.Time{}
	}
	add(1)
	return func() { add(-1) }
}

// Look calls read with a context in which Sources share listings.
func (w *Watch) Look(ctx context.Context, read func(context.Context)) {
	w.hub.mu.Lock()
	c := w.hub.crowd(w.scope)
	if !w.looked.IsZero() {
		c.gather = min(time.Since(w.looked)/3, longestGather)
	}
	w.gather, w.Listed = c.gather, false
	w.hub.mu.Unlock()
	read(context.WithValue(ctx, modeKey{}, w))
	if w.waits {
		w.looked = time.Now()
	}
}

// Applying reports whether the read is an apply's. Such a read may stop as soon
// as it finds the resource busy, and must otherwise make sure that it is not.
func Applying(ctx context.Context) bool {
	_, ok := ctx.Value(modeKey{}).(*Watch)
	return ok
}

// Point makes a point read, bounded in number if it is an apply's.
func Point[T any](ctx context.Context, scope regional.Scope, read func() (T, error)) (T, error) {
	if w, ok := ctx.Value(modeKey{}).(*Watch); ok && w.waits {
		w.hub.mu.Lock()
		slots := w.hub.crowd(scope).slots
		w.hub.mu.Unlock()
		if err := slots.Take(ctx); err != nil {
			var zero T
			return zero, err
		}
		defer slots.Free()
	}
	return read()
}

// share returns a listing begun after the call, or nil if point reads are cheaper.
func share[T any](ctx context.Context, w *Watch, k key, names int, list func(budget int) (*listing[T], error)) (*listing[T], error) {
	h := w.hub
	h.mu.Lock()
	watches := h.crowd(w.scope).watches
	if !w.waits || watches < 2 {
		cheaper := names >= manyNames && names > h.last[k].pages
		h.mu.Unlock()
		if !cheaper {
			return nil, nil
		}
		l, err := list(names)
		return listed(ctx, l, err)
	}
	r, joined := h.open[k]
	if !joined {
		r = &round{full: make(chan struct{}, 1), done: make(chan struct{})}
		h.open[k] = r
	}
	r.names += names
	if r.lookers++; r.lookers >= watches && len(r.full) == 0 {
		r.full <- struct{}{}
	}
	h.mu.Unlock()
	gather := w.gather
	w.gather = min(gather, followGather)

	if !joined {
		lead(ctx, h, k, r, gather, list)
	}
	select {
	case <-r.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	l, _ := r.listing.(*listing[T])
	w.Listed = w.Listed || l != nil
	return l, ctx.Err()
}

// lead gathers a round and, if that pays, lists for it.
func lead[T any](ctx context.Context, h *Hub, k key, r *round, gather time.Duration, list func(budget int) (*listing[T], error)) {
	defer close(r.done)
	select {
	case <-r.full:
	case <-time.After(gather):
	case <-ctx.Done():
	}
	h.mu.Lock()
	last := h.last[k]
	cheaper := r.names > max(last.pages, 1) && (r.lookers > 1 || r.names >= manyNames)
	if cheaper && last.done != nil {
		h.mu.Unlock()
		select {
		case <-last.done:
		case <-ctx.Done():
		}
		h.mu.Lock()
		last = h.last[k]
		h.mu.Unlock()
		// The pace outlasts the jitter of a polling interval, so that those who
		// shared the last listing share this one. And listings that are slow,
		// as under throttling, leave half of the time to other calls.
		_ = flight.Sleep(ctx, time.Until(last.began.Add(max(4*gather, 2*last.took))))
		h.mu.Lock()
	}
	delete(h.open, k)
	this := listingCost{pages: last.pages, began: time.Now(), done: r.done}
	if cheaper {
		h.last[k] = this
	}
	h.mu.Unlock()
	if !cheaper {
		return
	}
	l, err := list(r.names)
	h.mu.Lock()
	defer h.mu.Unlock()
	if this.took = time.Since(this.began); err == nil { // or else point reads will tell whether it matters
		if r.listing, this.pages = l, l.pages; !l.whole {
			this.pages *= 2
		}
	}
	h.last[k] = this
}
