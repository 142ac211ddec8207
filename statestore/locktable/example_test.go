package locktable_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/statestore/bucket"
	"github.com/regionwise/regionwise/statestore/locktable"
)

func ExampleClient_Locker() {
	ctx, pool := context.Background(), regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	scope, options := regional.Scope{Account: "123456789012", Region: "eu-west-1"}, plan.Options{Owner: "platform"}
	tables := locktable.New(pool)
	if _, err := tables.Apply(ctx, locktable.Spec{Scope: scope, Name: "acme-locks"}, options); err != nil {
		log.Fatal(err)
	}

	// Appliers with this Locker now take turns at each resource, of any kind.
	options.Locker = tables.Locker(scope, "acme-locks", nil)
	result, err := bucket.New(pool).Apply(ctx, bucket.Spec{Scope: scope, Name: "acme-artifacts"}, options)
	fmt.Println(result.Action, err)
	// Output: create <nil>
}
