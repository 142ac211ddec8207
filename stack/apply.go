package stack

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/regionwise/regionwise/internal/bulk"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/waiter"
)

// Apply plans the stack, checks consent and approval over all of it, and then
// applies each resource within its plan. If that check fails, nothing is written.
//
// The Report is non-nil on error too, and the error joins those of its entries.
func (s *Stack) Apply(ctx context.Context, o plan.Options) (*Report, error) {
	report := &Report{Owner: o.Owner}
	r, err := s.start(ctx, o, &bulk.Survey{Keep: true})
	if err != nil {
		return report, err
	}
	a := &apply{run: r, entries: make(map[*node]*Entry, len(r.nodes)), approved: map[plan.Ref]*plan.Plan{}}
	report.Entries = make([]Entry, len(r.nodes))
	for i, n := range r.nodes {
		e := &report.Entries[i]
		*e, a.entries[n] = Entry{Ref: n.ref, Outcome: NotRun, Pruned: n.pruned}, e
		if n.err != nil {
			e.fail(ctx, n.err)
		} else {
			e.Action, e.Warnings = n.shown().Action, n.shown().Warnings
		}
	}
	if o.Approved != nil {
		for _, p := range slices.Backward(o.Approved.Plans) {
			if p != nil {
				a.approved[p.Ref] = p
			}
		}
	}
	r.order()
	if cycles := r.cycles(); len(cycles) > 0 {
		return report, errors.Join(cycles...)
	}
	if a.admit() {
		a.all(ctx)
	}
	return report, report.err(ctx)
}

type apply struct {
	*run
	entries  map[*node]*Entry
	approved map[plan.Ref]*plan.Plan
}

// bounded returns a node's options with its own plan as the only approved one.
func (a *apply) bounded(n *node) plan.Options {
	o := a.options(n)
	switch {
	case o.Approved != nil:
		o.Approved = plan.NewSet(o.Approved.Owner, a.approved[n.ref])
	case n.plan.Busy == "": // what a busy resource needs is known only after the wait
		o.Approved = plan.NewSet(o.Owner, n.plan)
	}
	return o
}

// admit reports whether every plan has consent and approval.
func (a *apply) admit() bool {
	admitted := true
	for _, n := range a.nodes {
		if n.plan == nil || n.unsure() {
			continue
		}
		o, p := a.bounded(n), n.plan
		if p.Busy != "" && n.traits.Guards {
			// It checks again when it has settled, before its first write.
			known := *p
			known.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s plan.Step) bool {
				return len(s.Changes) > 0 && !slices.ContainsFunc(s.Changes, func(c plan.Change) bool { return !c.Unknown })
			})
			o.Approved, p = nil, &known
		}
		if err := o.Check(p); err != nil {
			a.entries[n].Outcome, a.entries[n].Err, admitted = Failed, err, false
		}
	}
	return admitted
}

func (a *apply) all(ctx context.Context) {
	last := func(n *node) bool { return n.pruned && !a.stack.destroy }
	a.some(ctx, slices.DeleteFunc(slices.Clone(a.nodes), last))
	if !slices.ContainsFunc(a.nodes, func(n *node) bool { return n.err != nil || !last(n) && !a.entries[n].Outcome.succeeded() }) {
		a.some(ctx, slices.DeleteFunc(slices.Clone(a.nodes), func(n *node) bool { return !last(n) }))
	}
}

// some applies nodes, each as soon as those that it waits for are done.
func (a *apply) some(ctx context.Context, nodes []*node) {
	done := make(map[*node]chan struct{}, len(nodes))
	for _, n := range nodes {
		done[n] = make(chan struct{})
	}
	var running sync.WaitGroup
	for _, n := range nodes {
		running.Go(func() {
			defer close(done[n])
			if n.err != nil {
				return
			}
			e, disturbed := a.entries[n], false
			for _, w := range n.waits {
				if done[w] == nil && w.pruned { // its turn comes last
					continue
				} else if done[w] != nil {
					<-done[w]
				}
				if outcome := a.entries[w].Outcome; outcome.succeeded() {
					disturbed = disturbed || outcome == Changed
				} else {
					if ctx.Err() == nil {
						e.Outcome, e.BlockedBy = Blocked, w.ref
					}
					return
				}
			}
			a.one(ctx, n, e, disturbed)
		})
	}
	running.Wait()
}

func (a *apply) one(ctx context.Context, n *node, e *Entry, disturbed bool) {
	resumed := slices.ContainsFunc(a.o.Resume, func(f plan.InFlight) bool { return f.Ref == n.ref })
	state, seen := a.survey.Unchanged(n.ref)
	if n.spared || seen && !disturbed && !resumed && len(n.plan.Scheduled) == 0 {
		e.Outcome, e.State = Unchanged, state
		return
	}
	held := a.slots.slot(n.ref.Scope)
	defer held.free()
	if held.take(ctx) != nil || ctx.Err() != nil {
		return
	}
	o := held.yielding(a.bounded(n))
	if !n.plan.Empty() && !n.traits.Guards {
		// Time has passed, and a caller's own kind may not check for itself.
		fresh, err := planOne(ctx, n, o)
		if err == nil {
			err = o.Check(fresh)
		}
		if err != nil {
			e.fail(ctx, err)
			return
		}
	}
	res, err := n.resource.Apply(ctx, o)
	if res != nil {
		e.Steps, e.InFlight, e.State, e.Warnings = res.Steps, res.InFlight, res.State, res.Warnings
		if err == nil || res.Action != plan.None && res.Action != "" {
			e.Action = res.Action
		}
	}
	switch {
	case n.unsure() && errors.Is(err, plan.ErrNotOwned):
		*e = Entry{Ref: n.ref, Outcome: Unchanged, Action: plan.None, Pruned: true}
	case err != nil:
		e.fail(ctx, named(n.ref, err))
	case res == nil:
		e.fail(ctx, named(n.ref, errors.New("its Apply method returned no Result")))
	case res.Action == plan.None || res.Action == "":
		e.Outcome, e.Action = Unchanged, plan.None
	default:
		e.Outcome = Changed
	}
}

func (e *Entry) fail(ctx context.Context, err error) {
	_, timeout := errors.AsType[*waiter.TimeoutError](err)
	switch stopped := ctx.Err() != nil && errors.Is(err, ctx.Err()); {
	case errors.Is(err, waiter.ErrPending) || len(e.InFlight) > 0 && (timeout || stopped):
		e.Outcome, e.Err = InFlight, err
	case stopped && !slices.ContainsFunc(e.Steps, func(s plan.StepResult) bool { return s.Status != plan.StepNotRun }):
		e.Outcome = NotRun
	default:
		e.Outcome, e.Err = Failed, err
	}
}
