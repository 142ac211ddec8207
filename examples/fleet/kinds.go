package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/regionwise/regionwise/elasticache"
	"github.com/regionwise/regionwise/elasticache/cluster"
	"github.com/regionwise/regionwise/elasticache/globaldatastore"
	"github.com/regionwise/regionwise/elasticache/parametergroup"
	"github.com/regionwise/regionwise/elasticache/serverless"
	"github.com/regionwise/regionwise/elasticache/snapshot"
	"github.com/regionwise/regionwise/elasticache/subnetgroup"
	"github.com/regionwise/regionwise/elasticache/user"
	"github.com/regionwise/regionwise/elasticache/usergroup"
	"github.com/regionwise/regionwise/examples/fleet/manifest"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/statestore"
	"github.com/regionwise/regionwise/statestore/bucket"
	"github.com/regionwise/regionwise/statestore/locktable"
	"github.com/regionwise/regionwise/statestore/object"
)

// kinds is all that a manifest can hold, in the order of an import.
var kinds = []kind{
	regionalKind(subnetgroup.Kind, subnetgroup.New,
		func(s *subnetgroup.Spec) *regional.Scope { return &s.Scope },
		func(s *subnetgroup.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} }),
	regionalKind(parametergroup.Kind, parametergroup.New,
		func(s *parametergroup.Spec) *regional.Scope { return &s.Scope },
		func(s *parametergroup.State) found { return found{owner: s.Owner, busy: s.TagsUnknown, part: s.Global} }),
	regionalKind(user.Kind, user.New,
		func(s *user.Spec) *regional.Scope { return &s.Scope },
		func(s *user.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} }),
	regionalKind(usergroup.Kind, usergroup.New,
		func(s *usergroup.Spec) *regional.Scope { return &s.Scope },
		func(s *usergroup.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} }),
	regionalKind(elasticache.Kind, elasticache.New,
		func(s *elasticache.Spec) *regional.Scope { return &s.Scope },
		func(s *elasticache.State) found {
			return found{owner: s.Owner, busy: s.TagsUnknown, part: s.GlobalDatastore != ""}
		}),
	datastoreKind(),
	regionalKind(serverless.Kind, serverless.New,
		func(s *serverless.Spec) *regional.Scope { return &s.Scope },
		func(s *serverless.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} }),
	regionalKind(cluster.Kind, cluster.New,
		func(s *cluster.Spec) *regional.Scope { return &s.Scope },
		func(s *cluster.State) found {
			return found{owner: s.Owner, busy: s.TagsUnknown, part: s.ReplicationGroup != ""}
		}),
	regionalKind(snapshot.Kind, snapshot.New,
		func(s *snapshot.Spec) *regional.Scope { return &s.Scope },
		func(s *snapshot.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} }),
	regionalKind(bucket.Kind, bucket.New,
		func(s *bucket.Spec) *regional.Scope { return &s.Scope },
		func(s *bucket.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} }).ownedOnly(),
	regionalKind(locktable.Kind, locktable.New,
		func(s *locktable.Spec) *regional.Scope { return &s.Scope },
		func(s *locktable.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} }).ownedOnly(),
	regionalKind[object.Spec, *object.State](object.Kind, object.New,
		func(s *object.Spec) *regional.Scope { return &s.Scope }, nil),
	{name: "statestore/backend", decode: placed(func(b *builder, spec statestore.Spec, at regional.Scope) []plan.Resource {
		spec.Scope = at
		b.backends = append(b.backends, spec)
		return statestore.Resources(b.pool, spec)
	})},
}

// kind is what the commands need of a kind of resource, whatever its types.
type kind struct {
	name    plan.Kind
	decode  func(item manifest.Item, getenv func(string) string) (member, error)
	catalog func(*builder) plan.Catalog                                            // nil if it is not pruned
	list    func(context.Context, *regional.Pool, regional.Scope) ([]found, error) // nil if it is not imported
	// shared means that most of the kind in an account has other uses, so that
	// only what is the owner's already is imported.
	shared bool
}

func (k kind) ownedOnly() kind {
	k.shared = true
	return k
}

// member is an item of the manifest, decoded. Its resources come later, so that
// a mistake in the file is found without a call to AWS.
type member struct {
	scopes    []regional.Scope // with no Account for the caller's own
	resources func(*builder) []plan.Resource
}

// builder is what the members of one estate share.
type builder struct {
	pool     *regional.Pool
	home     string
	clients  map[plan.Kind]plan.Catalog
	backends []statestore.Spec
}

func (b *builder) scope(s regional.Scope) regional.Scope {
	return regional.Scope{Account: cmp.Or(s.Account, b.home), Region: s.Region}
}

// clientOf returns a kind's one Client, so that its resources share their polling.
func clientOf[C plan.Catalog](b *builder, name plan.Kind, newClient func(*regional.Pool) C) C {
	c, ok := b.clients[name].(C)
	if !ok {
		c = newClient(b.pool)
		b.clients[name] = c
	}
	return c
}

func decode(item manifest.Item, getenv func(string) string) (member, error) {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == item.Kind }); i >= 0 {
		return kinds[i].decode(item, getenv)
	}
	var names []plan.Kind
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return member{}, &manifest.Error{Line: item.Line, Message: fmt.Sprintf("unknown kind %q; the kinds are %s", item.Kind, names)}
}

// client and state are the names that every kind's package has.
type (
	client[S, T any] interface {
		plan.Catalog
		Resource(S) plan.Resource
		List(context.Context, regional.Scope) iter.Seq2[T, error]
	}
	state[S any] interface{ Spec() S }
)

// anyKind fills in all of a kind but decode. describe is nil if it is not imported.
func anyKind[S manifest.KindSpec, T state[S], C client[S, T]](name plan.Kind, newClient func(*regional.Pool) C, describe func(T) found) kind {
	k := kind{name: name, catalog: func(b *builder) plan.Catalog { return clientOf(b, name, newClient) }}
	if describe != nil {
		k.list = func(ctx context.Context, pool *regional.Pool, s regional.Scope) (all []found, _ error) {
			for live, err := range newClient(pool).List(ctx, s) {
				if err != nil {
					return nil, err
				}
				f := describe(live)
				f.spec = live.Spec()
				all = append(all, f)
			}
			return all, nil
		}
	}
	return k
}

// regionalKind is a kind whose Spec has a Scope, which "in" supplies.
func regionalKind[S manifest.KindSpec, T state[S], C client[S, T]](
	name plan.Kind, newClient func(*regional.Pool) C, scope func(*S) *regional.Scope, describe func(T) found,
) kind {
	k := anyKind[S](name, newClient, describe)
	k.decode = placed(func(b *builder, spec S, at regional.Scope) []plan.Resource {
		*scope(&spec) = at
		return []plan.Resource{clientOf(b, name, newClient).Resource(spec)}
	})
	return k
}

// placed returns the decode of a kind that needs "in".
func placed[S any](resources func(*builder, S, regional.Scope) []plan.Resource) func(manifest.Item, func(string) string) (member, error) {
	return func(item manifest.Item, getenv func(string) string) (member, error) {
		at := item.Scope
		spec, err := manifest.Spec[S](item, getenv)
		if err == nil && at.Region == "" {
			err = &manifest.Error{Line: item.Line, Message: `"in" is required, as in: [{region: eu-west-1}]`}
		}
		return member{[]regional.Scope{at}, func(b *builder) []plan.Resource { return resources(b, spec, b.scope(at)) }}, err
	}
}

// datastoreKind is the one kind that spans regions, and so names them in its spec.
func datastoreKind() kind {
	k := anyKind[globaldatastore.Spec](globaldatastore.Kind, globaldatastore.New,
		func(s *globaldatastore.State) found { return found{owner: s.Owner, busy: s.TagsUnknown} })
	k.decode = func(item manifest.Item, getenv func(string) string) (member, error) {
		if item.Scope.Region != "" {
			return member{}, &manifest.Error{Line: item.Line, Message: `a global datastore has no "in"; its spec has "account", "primary" and "members"`}
		}
		spec, err := manifest.Spec[globaldatastore.Spec](item, getenv)
		if err == nil && spec.Primary == "" {
			err = &manifest.Error{Line: item.Line, Message: `"primary" is required: it is a region`}
		}
		scopes := []regional.Scope{{Account: spec.Account, Region: spec.Primary}}
		for _, m := range spec.Members {
			scopes = append(scopes, regional.Scope{Account: spec.Account, Region: m.Region})
		}
		return member{scopes, func(b *builder) []plan.Resource {
			spec.Account = cmp.Or(spec.Account, b.home)
			return []plan.Resource{clientOf(b, k.name, globaldatastore.New).Resource(spec)}
		}}, err
	}
	return k
}
