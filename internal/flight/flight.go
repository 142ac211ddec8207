// Package flight computes values once for many callers, on a caller's own
// goroutine, so that nothing outlives the calls that asked for it.
package flight

import (
	"context"
	"sync"
	"time"
)

// Map holds one lazily computed value per key. The zero value is ready.
type Map[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]*call[V]
}

type call[V any] struct {
	done      chan struct{}
	value     V
	err       error
	abandoned bool // its caller's context ended, which says nothing to the others
}

// Get returns the key's value, computing it if nobody has. Concurrent callers
// share one attempt and its error; later callers try again.
func (m *Map[K, V]) Get(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	for {
		if err := ctx.Err(); err != nil {
			var zero V
			return zero, err
		}
		m.mu.Lock()
		c, found := m.calls[key]
		if !found {
			c = &call[V]{done: make(chan struct{}), abandoned: true}
			if m.calls == nil {
				m.calls = map[K]*call[V]{}
			}
			m.calls[key] = c
		}
		m.mu.Unlock()
		if !found {
			m.lead(ctx, key, c, compute)
			return c.value, c.err
		}
		select {
		case <-c.done:
			if !c.abandoned {
				return c.value, c.err
			}
		case <-ctx.Done():
		}
	}
}

func (m *Map[K, V]) lead(ctx context.Context, key K, c *call[V], compute func() (V, error)) {
	defer func() {
		if c.err != nil || c.abandoned {
			m.Forget(key)
		}
		close(c.done)
	}()
	c.value, c.err = compute()
	c.abandoned = c.err != nil && ctx.Err() != nil
}

// Forget drops the key's value.
func (m *Map[K, V]) Forget(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.calls, key)
}

// Sleep pauses for d, and returns the context's error if it has ended.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		t := time.NewTimer(d)
		defer t.Stop()
		select {
		case <-t.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Slots bounds how many callers are at work at once.
type Slots chan struct{}

// Take waits for a free slot.
func (s Slots) Take(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Free gives a slot back.
func (s Slots) Free() { <-s }
