package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/regionwise/regionwise/examples/fleet/manifest"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/stack"
	"github.com/regionwise/regionwise/validate"
)

// found is a live resource.
type found struct {
	spec  manifest.KindSpec
	owner string
	busy  bool // AWS did not show its tags, and so its owner
	part  bool // it belongs to another resource, as a node does to its group
}

// importAll prints a manifest of what the caller's account has in some regions.
func (a *app) importAll(ctx context.Context) error {
	// Planning nothing checks the owner's name.
	if _, err := new(stack.Stack).Plan(ctx, plan.Options{Owner: a.owner}); err != nil {
		return err
	}
	base, err := a.loadAWS(ctx, a.regions[0])
	if err != nil {
		return err
	}
	pool := regional.New(base, nil)
	var scopes []regional.Scope
	for _, region := range distinct(a.regions) {
		scope, err := pool.Home(ctx, region)
		if err != nil {
			return err
		}
		scopes = append(scopes, scope)
	}
	var specs []manifest.KindSpec
	seen := map[plan.Ref]bool{} // every region lists a global datastore
	for _, k := range kinds {
		all, err := k.listAll(ctx, pool, scopes)
		if err != nil && (!k.shared || ctx.Err() != nil) {
			return err
		} else if err != nil {
			a.warn("no %s is imported: %v", k.name, err)
		}
		for _, f := range all {
			if ref := f.spec.Ref(); !seen[ref] && a.wanted(k, f) {
				specs = append(specs, f.spec)
			}
			seen[f.spec.Ref()] = true
		}
	}
	if a.format == "json" {
		return manifest.WriteJSON(a.stdout, a.owner, specs)
	}
	return manifest.WriteYAML(a.stdout, a.owner, specs)
}

func (k kind) listAll(ctx context.Context, pool *regional.Pool, scopes []regional.Scope) ([]found, error) {
	if k.list == nil {
		return nil, nil
	}
	lists := make([][]found, len(scopes))
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range scopes {
		group.Go(func() (err error) {
			lists[i], err = k.list(ctx, pool, s)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b found) int { return a.spec.Ref().Compare(b.spec.Ref()) })
	return all, nil
}

// wanted reports whether apply -adopt could manage a resource, and warns if that
// is a surprise.
func (a *app) wanted(k kind, f found) bool {
	ref, err := f.spec.Ref(), f.spec.Validate()
	invalid, _ := errors.AsType[*validate.Error](err)
	switch {
	case f.part, invalid != nil && invalid.Has("name", validate.Unsupported): // the latter is AWS's own
	case k.shared && f.owner != a.owner:
		if f.busy {
			a.warn("%s is left out: it is busy, so its tags and owner are unknown", ref)
		}
	case f.owner != "" && f.owner != a.owner:
		a.warn("%s is left out: it belongs to %q", ref, f.owner)
	case err != nil:
		a.warn("%s is left out: %v", ref, err)
	default:
		if f.busy {
			a.warn("%s is busy, so its tags and owner are unknown; import again when it has settled", ref)
		}
		return true
	}
	return false
}

func (a *app) warn(format string, args ...any) {
	fmt.Fprintf(a.stderr, "fleet: warning: %s\n", printable(fmt.Sprintf(format, args...)))
}
